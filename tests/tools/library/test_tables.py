import csv
import sys
from datetime import UTC, datetime

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import factionwatch
from factionwatch.models.methods import featurizer_of
from factionwatch.models.primitives.strings import Strings
from factionwatch.streams.results.export_columns import TEXT, Column
from factionwatch.tools.library import table_csv
from factionwatch.tools.library.table_csv import write_columns
from factionwatch.tools.terminal.spreadsheet import inert

BIG = "1316500000000000001"


def post(id, author, text, **more):
    return {"id": str(id), "author": author, "text": text, **more}


def test_the_columns_of_accounts_and_posts(trees):
    posts = [
        post(BIG, BIG, "#voteoak", handle="Newer", time="2026-01-02T10:00:00.9Z"),
        post(2, BIG, "#voteoak", handle="older", time="2026-01-01T10:00:00Z"),
        post(3, BIG, "#voteoak", time="2026-01-03T10:00:00Z"),
        post(4, "gone", "#voteelm"),
        post(5, "cy", "hello"),
        post(5, "cy", "hello"),
        {"kind": "delete", "id": "4", "author": "gone"},
    ]
    result = factionwatch.replay(posts, trees, method="hashtags")
    assert result.accounts.columns == [
        *("account", "faction", "confidence", "posts"),
        *("handle", "probability_Oak", "probability_Elm", "reasons", "position"),
    ]
    assert result.posts.columns == ["id", "author", "faction", "confidence", "iteration", "time"]
    assert [
        (a["account"], a["handle"], a["faction"], a["posts"], a["reasons"]) for a in result.accounts
    ] == [(BIG, "Newer", "Oak", 3, "#voteoak"), ("cy", "cy", None, 1, None)]
    assert result.posts["id"] == [BIG, "2", "3", "5"]
    assert result.posts["time"][::3] == [datetime(2026, 1, 2, 10, tzinfo=UTC), None]
    for table in (result.accounts, result.posts, result.series):
        assert table.to_arrow().to_pylist() == table.to_polars().to_dicts() == list(table)


def test_reasons_come_from_the_posts_as_they_now_stand(trees):
    trees["factions"]["Oak"]["seeds"] += ["#oakforever", "#oakagain", "@OakParty", "acorns"]
    posts = [
        post(1, "ann", "#oakforever"),
        post(1, "ann", "#voteoak", version=1),
        post(2, "ann", "#oakagain"),
        {"kind": "delete", "id": "2", "author": "ann"},
        post(3, "bob", "RT @oakparty: hello"),
        post(4, "oakparty", "hello"),
        post(5, "cy", "acorns"),
    ]
    reasons = factionwatch.replay(posts, trees, method="hashtags").accounts["reasons"]
    assert reasons == ["#voteoak", "RT @oakparty", "seed account", "acorns"]


def test_reasons_are_an_accounts_own_terms_and_probabilities_agree(island, island_posts):
    texts = {}
    for record in island_posts:
        texts.setdefault(record["author"], []).append(record["text"])
    decided = [row for row in island.accounts if row["faction"]]
    assert sum(bool(row["reasons"]) for row in decided) > 0.9 * len(decided) > 1000
    featurizer = featurizer_of(island.campaign)
    for row in decided[::10]:
        assert row[f"probability_{row['faction']}"] == pytest.approx(row["confidence"], abs=1e-3)
        own = set(featurizer.term_sets(texts[row["account"]]).terms.tolist())
        reasons = row["reasons"].split(", ") if row["reasons"] else []
        assert len({reason.removeprefix("RT ") for reason in reasons}) == len(reasons) <= 3
        assert all(own & set(featurizer.term_sets([reason]).terms.tolist()) for reason in reasons)
    others = {"Bridge": "#voteferry", "Ferry": "#votebridge"}
    assert not any(others[row["faction"]] in (row["reasons"] or "") for row in decided)


@pytest.mark.parametrize("method", ["accounts", "iom-nn", "sentiment", "adaptive", "emoji"])
@pytest.mark.parametrize("language", ["en", "fr"])
def test_every_method_gives_tables_even_with_no_post_counted(trees, method, language):
    result = factionwatch.replay([post(1, "ann", "#voteoak", lang=language)], trees, method=method)
    assert len(result.accounts.to_pandas()) == len(result.posts.to_pandas()) == (language == "en")
    assert result.series.to_pandas().columns[0] == "time"


@given(st.lists(st.text('a1.-=@＝ ,;"\t\r\n\0\xa0', max_size=4), max_size=3))
def test_csv_is_written_as_the_csv_module_would_with_no_formulas(tmp_path_factory, cells):
    ours, theirs = (tmp_path_factory.getbasetemp() / name for name in ("ours.csv", "theirs.csv"))
    numbers = np.array([0.5, np.nan, 1.0])[: len(cells)]
    columns = {
        "=text": Column(np.array(cells, TEXT)),
        "a,b": Column(numbers),
        "bytes": Column(Strings.join([Strings.of(["=", "x"]), Strings.of(cells)])[2:]),
        "chance": Column.of_probabilities(numbers / 3, 4),
        "coded": Column(np.array(cells, object), np.arange(len(cells)) - 1),
    }
    write_columns(ours, columns)
    with theirs.open("w", encoding="utf-8", newline="") as file:
        rows = [columns, *zip(*(c.cells() for c in columns.values()), strict=True)]
        csv.writer(file).writerows(map(inert, row) for row in rows)
    assert ours.read_bytes() == theirs.read_bytes()


def test_new_files_that_name_people_are_for_their_owner_alone(island, tmp_path):
    (shared := tmp_path / "shared").touch()
    shared.chmod(0o644)
    island.accounts.to_csv(shared)
    island.accounts.to_csv(tmp_path / "accounts")
    island.posts.to_csv(tmp_path / "posts")
    island.graph(tmp_path / "graph")
    modes = {path.name: path.stat().st_mode & 0o777 for path in tmp_path.iterdir()}
    assert modes == {"shared": 0o644, "accounts": 0o600, "posts": 0o600, "graph": 0o600}


def test_csv_keeps_its_rows_in_order_across_batches(tmp_path, monkeypatch):
    monkeypatch.setattr(table_csv, "_BATCH_ROWS", 7)
    random = np.random.default_rng(0)
    ids = ["é" * size + str(row) for row, size in enumerate(random.integers(200, size=300))]
    times = random.integers(-(10**9), 4 * 10**9, 300).astype("datetime64[s]")
    times[::11] = np.datetime64("NaT", "s")
    write_columns(tmp_path / "t.csv", {"id": Column(Strings.of(ids)), "time": Column(times)})
    written = [f"{time}Z".replace("NaTZ", "") for time in times]
    lines = (tmp_path / "t.csv").read_text(encoding="utf-8").splitlines()
    assert lines == ["id,time", *map(",".join, zip(ids, written, strict=True))]


def test_without_pandas_the_remedy_is_named(island, monkeypatch):
    monkeypatch.setitem(sys.modules, "pandas", None)
    with pytest.raises(factionwatch.FactionwatchError, match="pip install pandas"):
        island.series.to_pandas()
