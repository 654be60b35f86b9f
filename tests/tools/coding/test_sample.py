import json
import re
import stat
from collections import Counter

import pytest

import factionwatch
from factionwatch import InputError
from factionwatch.streams.sheets.reader import read_sheet
from factionwatch.streams.sheets.stamps import draw_order
from support.commands import invoke
from support.sheets import code, draw, posts_of, rows_of, save

SAME_IDS = [post | {"time": post["time"] + 1000} for post in posts_of(word="another")]


def test_the_accounts_and_posts_are_those_that_replay_counts(campaign_file):
    posts = [
        {"id": "1", "author": "kept", "text": "first #voteoak"},
        {"id": "1", "author": "kept", "text": "edited #voteoak", "version": 1},
        {"id": "1", "author": "kept", "text": "edited #voteoak", "version": 1},
        {"id": "2", "author": "kept", "text": "regretted"},
        {"kind": "delete", "id": "2", "author": "kept"},
        {"kind": "delete", "id": "3", "author": "deleted"},
        {"id": "3", "author": "deleted", "text": "gone"},
        {"id": "4", "author": "closed", "text": "gone"},
        {"kind": "close", "author": "closed"},
        {"id": "5", "author": "foreign", "text": "hola", "lang": "es"},
        {"id": "6", "author": "sharer", "text": "shared #voteelm", "repost_handle": "ann"},
    ]
    drawn = draw(campaign_file, posts)
    replayed = factionwatch.replay(posts, campaign_file, method="hashtags").accounts
    assert sorted(drawn.accounts) == sorted(replayed["account"]) == ["kept", "sharer"]
    assert {row["posts"] for row in rows_of(drawn.path)} == {
        "• edited #voteoak",
        "• RT @ann: shared #voteelm",
    }
    assert "every account" in str(drawn)


def test_the_draw_owes_nothing_to_the_order_of_posts_the_size_or_the_seeds(campaign_file, tmp_path):
    first = draw(campaign_file, posts_of(each=30), size=20)
    campaign_file.write_text(campaign_file.read_text().replace("#voteoak", "acorn"))
    second = draw(campaign_file, posts_of(each=30)[::-1], size=5, out=tmp_path / "b.csv")
    assert second.accounts == first.accounts[:5]
    shown = [[row["posts"] for row in rows_of(sheet.path)[:5]] for sheet in (first, second)]
    assert shown[0] == shown[1]
    assert [len(cell.splitlines()) for cell in shown[0]] == [20] * 5
    assert draw(campaign_file, size=5, draw=1, out=tmp_path / "c.csv").accounts != second.accounts


def test_every_account_is_as_likely_to_be_drawn():
    accounts, drawn = list(map(str, range(20))), Counter()
    for number in range(4000):
        drawn.update(sorted(accounts, key=lambda account: draw_order(number, account))[:5])
    assert len(drawn) == 20
    assert all(abs(count - 1000) < 100 for count in drawn.values())  # 3.6 standard errors.


def test_the_sheet_is_private_and_holds_no_formula_or_overlong_cell(campaign_file):
    texts = ["=1+1", "a;=cmd()", "b\n@SUM(1)", "\t-2+3", *(f"{n}" + "🌳" * 9000 for n in range(9))]
    posts = [{"author": "=evil()", "handle": "+x", "text": text} for text in texts]
    path = draw(campaign_file, posts).path
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    (row,) = rows_of(path)
    assert not [cell for cell in row.values() if re.search(r"(^|[;\t\n])\s*[-=+@]", cell)]
    assert len(row["posts"].encode("utf-16-le")) // 2 <= 32_767
    assert read_sheet(path).drawn[0].account == "=evil()"


def test_a_top_up_continues_the_draw_and_keeps_all_the_work(campaign_file, tmp_path):
    whole = draw(campaign_file, size=8, draw=4, out=tmp_path / "whole.csv")
    path = draw(campaign_file, size=4, draw=4).path
    rows = [row | {"notes": "sure"} for row in code(path, ["oak", "", "none", "Elm"])]
    added = [
        {"account": "@party", "label": "Oak"},
        {"account": "@" + rows_of(whole.path)[5]["handle"].lower(), "label": "Elm"},
        {"notes": "ask a colleague"},
    ]
    save(path, [row | {"account": "1.3165E+18"} for row in reversed(rows)] + added)
    topped = draw(campaign_file, size=8, top_up=True)
    assert (topped.accounts, topped.blank) == (whole.accounts, 4)
    rows = rows_of(path)
    assert [row["account"] for row in rows] == [*whole.accounts, "'@party", ""]
    assert [row["label"] for row in rows] == [
        "Oak",
        "",
        "none",
        "Elm",
        "",
        "Elm",
        "",
        "",
        "Oak",
        "",
    ]
    assert [row["notes"] for row in rows] == ["sure"] * 4 + [""] * 5 + ["ask a colleague"]


def test_a_sheet_knows_its_archive_under_other_languages(campaign_file):
    authors = ["@Bob", "@bob", "id:5", "'q", "a;=b\n-c", "account", "1316500000000000000"]
    posts = [{"author": a, "text": "hola", "lang": "en", "repost_handle": "ann"} for a in authors]
    code(draw(campaign_file, posts).path, ["Oak"] * 7)
    campaign_file.write_text(campaign_file.read_text().replace('["en"]', '["es", "en"]'))
    topped = draw(campaign_file, posts, top_up=True)
    assert (sorted(topped.accounts), topped.blank) == (sorted(authors), 0)


def test_a_top_up_from_a_grown_archive_is_a_sample_of_that_archive(campaign_file, tmp_path):
    first = draw(campaign_file)
    code(first.path, ["Oak"] * 10)
    grown = [*posts_of(600), {"kind": "close", "author": first.accounts[0]}]
    topped = draw(campaign_file, grown, size=12, top_up=True)
    assert topped.accounts == draw(campaign_file, grown, size=12, out=tmp_path / "b.csv").accounts
    sheet = read_sheet(first.path)
    assert sheet.added
    coded = {row.account for row in sheet.drawn + sheet.added if row.label == "Oak"}
    assert coded == set(first.accounts[1:])
    assert first.accounts[0] not in first.path.read_text()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "already exists.*top_up=True"),
        ({"top_up": True, "size": 5}, "ask for 15"),
        ({"top_up": True, "draw": 2}, "is draw 0"),
        ({"top_up": True, "posts": SAME_IDS}, "another archive: only 0 of its 10"),
        ({"top_up": True, "size": 0}, "size: write a whole number"),
        ({"top_up": True, "size": 20.5}, "size: write a whole number"),
    ],
)
def test_a_refusal_leaves_the_coded_sheet_as_it_was(campaign_file, options, message):
    code(path := draw(campaign_file).path, ["Oak"])
    before = path.read_bytes()
    with pytest.raises(InputError, match=message):
        draw(campaign_file, **options)
    assert path.read_bytes() == before


def test_the_command_writes_the_same_sheet_and_says_what_it_buys(campaign_file, tmp_path):
    posts, archive = posts_of(1000, 1), tmp_path / "posts.jsonl"
    archive.write_text("\n".join(map(json.dumps, posts)))
    done = invoke("sample", archive, "--campaign", campaign_file, "--out", tmp_path / "a.csv")
    assert "100 of 1,000 accounts" in done.stdout
    assert "within 9.1 points" in done.stdout  # Wilson's, at 100 * 999 / 900.
    assert (tmp_path / "a.csv").read_bytes() == draw(
        campaign_file, posts, size=100
    ).path.read_bytes()
    done = invoke("sample", archive, "--campaign", campaign_file, "--out", archive, "--top-up")
    assert (done.exit_code, "is read as the input" in done.stderr) == (2, True)
