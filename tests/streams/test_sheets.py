import pytest
from hypothesis import given
from hypothesis import strategies as st

from factionwatch import InputError
from factionwatch.streams.sheets.codes import Choices, Code
from factionwatch.streams.sheets.ids import could_show
from factionwatch.streams.sheets.reader import read_sheet
from factionwatch.streams.sheets.stamps import Design, Key
from support.sheets import code, draw, rows_of, save

WRITTEN = ["Oak", "Elm", "none", "can't tell", "", "Oak"]
READ = ["Oak", "Elm", Code.NONE, Code.CANT_TELL, Code.BLANK, "Oak"]
# As the first release with sheets wrote them. Every later one must read this.
FORMAT_1 = """account,label,posts,post_count,handle,choices,number,key,design
7,Elm,• go,1,,,1,n=1&id=007&post=0000002a,\
format=1&draw=3&size=2&population=9&faction=Oak&faction=Elm&topic=trees&since=10&until=20
"""


@pytest.fixture
def path(campaign_file):
    path = draw(campaign_file, size=6).path
    code(path, WRITTEN)
    return path


def test_a_sheet_gives_typed_rows_and_its_design(path):
    sheet = read_sheet(path)
    assert [row.label for row in sheet.drawn] == READ
    assert [row.account for row in sheet.drawn] == [row["account"] for row in rows_of(path)]
    assert (sheet.design, sheet.blank, sheet.added) == (Design(0, 6, 60, ("Oak", "Elm")), 1, [])


def test_format_1_opens(tmp_path):
    (tmp_path / "old.csv").write_text(FORMAT_1, encoding="utf-8")
    sheet = read_sheet(tmp_path / "old.csv")
    assert sheet.design == Design(3, 2, 9, ("Oak", "Elm"), "trees", (10, 20))
    assert [(row.key, row.label) for row in sheet.drawn] == [(Key("007", 1, 42), "Elm")]
    assert sheet.blank == 1  # The second row was deleted.


@pytest.mark.parametrize(
    ("encoding", "separator"), [("utf-8-sig", ";"), ("cp1252", ";"), ("utf-16", "\t")]
)
@pytest.mark.parametrize(
    "rounded",
    [
        lambda id: f"{int(id):.5E}",
        lambda id: f"{int(id):.2E}".replace(".", ","),
        lambda id: id[:15] + "0000",
        lambda id: f"{int(id[:15] + '0000'):,}.00",
    ],
)
def test_a_sheet_that_excel_saved_again_reads_the_same(path, encoding, separator, rounded):
    before = [(row.account, row.label) for row in read_sheet(path).drawn]
    rows = [
        row | {"account": rounded(row["account"]), "label": f" {row['label'].upper()}"}
        for row in reversed(rows_of(path))
    ]
    rows = [{name.title(): row[name] for name in reversed(row)} for row in rows]
    save(path, [*rows, dict.fromkeys(rows[0], "")], encoding, delimiter=separator)
    path.write_text("My codes\n\n" + path.read_text(encoding), encoding)
    assert [(row.account, row.label) for row in read_sheet(path).drawn] == before


def test_added_rows_name_an_id_or_a_handle_and_are_no_part_of_the_sample(path):
    rows = rows_of(path)
    added = [
        {"account": "@OakParty", "label": "oak"},
        {"account": "id:1316500000000000000", "label": "Elm", "design": rows[0]["design"]},
        {"account": "1.3165E+18", "handle": "news", "label": "None"},
        {"account": "'@oakparty"},
        {"account": rows[4]["account"], "label": "Elm"},
    ]
    save(path, rows + added)
    sheet = read_sheet(path)
    assert [(row.account, row.label, row.drawn) for row in sheet.added] == [
        ("@OakParty", "Oak", False),
        ("1316500000000000000", "Elm", False),
        ("@news", Code.NONE, False),
    ]
    assert (len(sheet.drawn), sheet.drawn[4].label) == (6, "Elm")


def test_a_list_that_a_user_typed_is_a_sheet_with_no_sample(tmp_path):
    (path := tmp_path / "pins.csv").write_text("Account;Label\n@oakparty;oak\n")
    sheet = read_sheet(path, ["Oak", "Elm"])
    assert (sheet.design, sheet.drawn, sheet.added[0].label) == (None, [], "Oak")


def changed(number, **cells):
    return lambda rows: [row | cells if at == number - 2 else row for at, row in enumerate(rows)]


def without(*names):
    return lambda rows: [{k: v for k, v in row.items() if k not in names} for row in rows]


OTHER = Design(1, 6, 60, ("Oak", "Elm")).cell()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (changed(4, label="Ash"), "row 4: unknown label 'Ash'. .*: Oak, Elm, none, can't tell"),
        (changed(3, account="@bbc"), "row 3: the account is '@bbc', but '1316"),
        (changed(3, key="n=2"), "row 3: the key cell was changed"),
        (changed(3, design=""), "row 3: the design cell was changed"),
        (changed(5, design=OTHER), "row 5: it is from another draw than row 2"),
        (changed(2, design="format=2"), "a newer factionwatch"),
        (without("key", "design"), "the column key is gone"),
        (without("label"), "no row names the columns account and label"),
        (lambda rows: [*rows, rows[0] | {"label": "Elm"}], "row 8: row 2 gives the same account"),
        (lambda rows: [*rows, {"account": "1.3E+18", "label": "Elm"}], "row 8: .* rounded"),
        (lambda rows: [*rows, {"label": "Elm"}], "row 8: it has a label and no account"),
    ],
)
def test_a_fault_gets_its_row_and_remedy(path, change, message):
    save(path, change(rows_of(path)))
    with pytest.raises(InputError, match=message):
        read_sheet(path)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"PK\x03\x04", "a workbook"),
        (b"", "no row names"),
        (b'account,label\na,"Oak\nb,Elm\n', "row 2: not CSV"),
        (b"account,label\na,\xc9lm\n", "row 2: the label is not UTF-8"),
        (b"account,label,Label\n", "two columns are named label"),
    ],
)
def test_a_file_that_is_no_sheet_is_refused(tmp_path, data, message):
    (tmp_path / "sheet.csv").write_bytes(data)
    with pytest.raises(InputError, match=message):
        read_sheet(tmp_path / "sheet.csv", ["Oak", "Élm"])


def test_labels_are_read_loosely_unless_that_would_confuse_two_factions():
    choices = Choices(["+Europa", "Más País", "ab", "AB"])
    cells = ["'+europa", "MAS PAIS", "AB", "Ab", "Can’t Tell", "?"]
    expected = ["+Europa", "Más País", "AB", None, Code.CANT_TELL, Code.CANT_TELL]
    assert list(map(choices.read, cells)) == expected
    with pytest.raises(InputError, match="Rename it"):
        Choices(["Oak", "None"])


@pytest.mark.parametrize(
    ("cell", "account"), [("7", "007"), ("1-Mar", "mar1"), ("TRUE", "true"), ("1.20E+06", "12e5")]
)
def test_ids_that_a_spreadsheet_takes_for_something_else_are_known(cell, account):
    assert could_show(cell, account)
    assert not could_show("8", "007")


@given(st.text(min_size=1), st.lists(st.text(min_size=1), min_size=1, max_size=3))
def test_stamps_hold_any_name_in_plain_ascii(account, factions):
    key, design = Key(account, 1, 2), Design(0, 1, 1, tuple(factions))
    assert (Key.of_cell(key.cell()), Design.of_cell(design.cell())) == (key, design)
    cells = key.cell() + design.cell()
    assert cells.isascii()
    assert not set(cells) & set(',;"\t\n ')
