import asyncio
import csv
import gc
import gzip
import json
import os
import re
import subprocess
import sys
import urllib.request
from pathlib import Path

import nbformat
import pandas as pd
import polars as pl
import pytest
from nbclient import NotebookClient
from threadpoolctl import threadpool_info

import factionwatch
from factionwatch import Campaign, Faction, InputError
from factionwatch.tools.demo.simulation import CAMPAIGN_FILE
from support import ROOT, run
from support.commands import invoke

POSTS = [{"author": "ann", "text": "go #voteoak"}, {"author": "bob", "text": "#voteelm"}]


def figures(summary):
    """All but what the clock decides."""
    model = summary["model"] | {"trained": None}
    return summary | {"time": None, "model": model, "source": None, "stream": None}


def test_every_kind_of_input_gives_the_commands_figures(
    island, island_posts, island_file, tmp_path
):
    exports = ["--accounts", "accounts.csv", "--posts", "posts.csv", "--series", "series.csv"]
    done = run("replay", island_file, "--campaign", CAMPAIGN_FILE, "--json", *exports, cwd=tmp_path)
    expected = figures(json.loads(done.stdout))
    assert expected["posts"]["counted"] == 12_000
    assert figures(island.summary) == expected
    frame = pd.DataFrame(island_posts)
    for posts in (iter(island_posts), [frame[:7], frame[7:]], pl.DataFrame(island_posts)):
        assert figures(factionwatch.replay(posts, CAMPAIGN_FILE).summary) == expected
    for name in ("accounts", "posts", "series"):
        exported = pd.read_csv(tmp_path / f"{name}.csv")
        if "reasons" in exported:  # In a spreadsheet, an @ would begin a formula.
            exported["reasons"] = exported["reasons"].str.removeprefix("'")
        if "time" in exported:
            exported["time"] = pd.to_datetime(exported["time"])
        pd.testing.assert_frame_equal(getattr(island, name).to_pandas(), exported, check_exact=True)


def test_colorado_from_a_frame_gives_the_commands_figures(shared):
    archive = shared / "data/colorado-2016.jsonl.gz"
    campaign = shared / "campaigns/colorado-2016.toml"
    expected = json.loads(run("replay", archive, "--campaign", campaign, "--json").stdout)
    with gzip.open(archive) as lines:
        frame = pd.DataFrame(map(json.loads, lines))
    assert expected["posts"]["counted"] == 44_859
    assert figures(factionwatch.replay(frame, campaign).summary) == figures(expected)


def test_a_campaign_may_be_a_file_a_dict_or_built(trees, campaign_file):
    factions = {"Oak": Faction(seeds=("#voteoak",)), "Elm": Faction(seeds=("#voteelm",))}
    built = Campaign(name="Trees", languages=("en",), factions=factions)
    results = [factionwatch.replay(POSTS, c) for c in (campaign_file, trees, built)]
    assert [result.accounts["faction"] for result in results] == [["Oak", "Elm"]] * 3
    assert results[1].campaign == results[2].campaign == built
    assert factionwatch.replay(POSTS, campaign_file, method="emoji").summary["method"] == "emoji"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"windows_hours": 2}, "Did you mean window_hours"),
        ({"partitions": 0}, "partitions: cannot be 0"),
        ({"name": object()}, "object cannot be a setting"),
        ({"factions": {"Oak": Faction(("#a",)), "Elm": Faction(("#A",))}}, "also a seed of Oak"),
        ({"factions": {"Oak": Faction("#a"), "Elm": Faction(("#b",))}}, "Write a list"),
        ({"method": "supervised", "model": Path("absent.model")}, "cannot read absent.model"),
    ],
)
def test_a_campaign_in_code_meets_the_files_checks(trees, change, message):
    with pytest.raises(InputError, match=message):
        factionwatch.replay(POSTS, trees | change)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"posts": "absent.csv"}, "No such file"),
        ({"posts": []}, "no records at all"),
        ({"posts": 3}, "cannot read a int"),
        ({"posts": POSTS[0]}, "a dict for each post"),
        ({"posts": pd.DataFrame({"author": ["a"], "x": ["b"]})}, r'columns=\{"text": "NAME"\}'),
        ({"posts": [POSTS[0] | {"time": "01/02/2027"}]}, 'dates="day-first"'),
        ({"campaign": "absent.toml"}, "absent.toml: No such file"),
        ({"campaign": None}, "campaign: cannot be"),
        ({"method": "magic"}, "method: cannot be 'magic'"),
        ({"columns": {"body": "text"}}, "The fields are"),
        ({"dates": "iso"}, "day-first"),
        ({"encoding": "rot13"}, "name a text encoding"),
    ],
)
def test_a_wrong_argument_gets_its_remedy(trees, arguments, message):
    with pytest.raises(InputError, match=message):
        factionwatch.replay(**{"posts": POSTS, "campaign": trees} | arguments)


def test_it_prints_nothing_and_leaves_the_process_as_it_was(trees, tmp_path, capfd, monkeypatch):
    def settings():
        threads = {pool["filepath"]: pool["num_threads"] for pool in threadpool_info()}
        return threads, csv.field_size_limit(), gc.get_threshold(), dict(os.environ)

    monkeypatch.delenv("OPENBLAS_NUM_THREADS", raising=False)
    (tmp_path / "posts.csv").write_text("author,time,text\nann,,#voteoak\nbob,never,#voteelm\n")
    factionwatch.replay(POSTS, trees)
    before = settings()
    result = factionwatch.replay(tmp_path / "posts.csv", trees)
    assert len(result.accounts) == 1
    assert settings() == before
    assert capfd.readouterr() == ("", "")
    assert "posts.csv:3: bad_time" in result.log[0]


def test_classify_answers_as_the_command_does(island, island_file):
    text = "tolls and debt #savetheferry"
    done = invoke("classify", text, island_file, "--campaign", CAMPAIGN_FILE, "--json")
    assert island.classify(text) == json.loads(done.stdout)
    assert island.classify(text)["faction"] == "Ferry"


def test_a_notebook_shows_names_only_as_text(trees):
    trees["factions"]["<script>"] = trees["factions"].pop("Oak")
    result = factionwatch.replay([*POSTS, {"author": "<img>", "text": "hello"}], trees)
    shown = result._repr_html_() + result.accounts._repr_html_()
    assert "&lt;script&gt;" in shown
    assert "<script>" not in shown
    assert "<img>" not in shown
    assert "Accounts: 3 seen" in repr(result)


def test_importing_the_package_loads_nothing():
    program = "import sys, factionwatch; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0


def test_the_example_notebook_runs(tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "ipython"))
    notebook = nbformat.read(ROOT / "examples/first-replay.ipynb", as_version=4)
    NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    assert any("Share (95% interval)" in o.get("data", {}).get("text/html", "") for o in outputs)
    assert [output.text for output in outputs if output.get("name") == "stderr"] == []


def test_the_manuals_examples_run(campaign_file, monkeypatch):
    monkeypatch.chdir(campaign_file.parent)
    rows = [
        f"{tree}{n},#vote{tree} #{tree}{(n + post) % 9} #{tree}s on day {n * post}"
        for tree in ("oak", "elm")
        for n in range(150)
        for post in range(4)
    ]
    Path("posts.csv").write_text("\n".join(["author,text", *rows]))
    names = {}
    for block in re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.S):
        exec(block, names)
    assert names["result"].summary["accounts"]["seen"] == 300
    assert factionwatch.replay(POSTS, names["as_dict"]).campaign == names["built"]


def test_the_dashboard_can_be_served_from_a_notebooks_running_loop(campaign_file):
    async def cell():
        with factionwatch.replay(POSTS, campaign_file).serve() as address:
            return json.load(urllib.request.urlopen(f"{address.rstrip('/')}/api/summary"))

    summary = asyncio.run(cell())
    assert (summary["accounts"]["seen"], summary["stream"]["playing"]) == (2, False)


def test_a_command_run_within_a_program_does_not_claim_to_have_limited_blas(monkeypatch):
    """The library would believe it, and its sums would then differ from the command's."""
    monkeypatch.delenv("OPENBLAS_NUM_THREADS", raising=False)
    assert invoke("init", "--help").exit_code == 0
    assert "OPENBLAS_NUM_THREADS" not in os.environ
