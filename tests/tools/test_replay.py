import csv
import json
import re
import subprocess
import urllib.request

import pytest

from factionwatch.models.campaign.file import load_campaign
from factionwatch.streams.engine import Engine
from factionwatch.tools.demo.simulation import CAMPAIGN_FILE, Simulation
from factionwatch.tools.library.playback import Playback
from support import FACTIONWATCH, eventually, run

POSTS = """id,author,time,text
1,ann,2027-01-01T10:00:00Z,go #voteoak
2,=bob(),2027-01-01T11:00:00Z,#voteelm
3,cy,2027-01-01T12:00:00Z,undecided
1,ann,2027-01-01T10:00:00Z,go #voteoak
"""


@pytest.fixture
def replay(tmp_path, campaign_file):
    (tmp_path / "posts.csv").write_text(POSTS)
    return lambda *options: run("replay", "posts.csv", *options, cwd=tmp_path)


def rows(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_the_summary_and_the_exports(replay, tmp_path):
    exports = ["--accounts", "a.csv", "--posts", "p.csv", "--series", "s.csv"]
    summary = json.loads(replay("--json", "--method", "hashtags", *exports).stdout)
    assert (summary["schema"], summary["model"]["settled"]) == (1, True)
    assert summary["factions"]["Oak"]["share"] == 0.5
    assert summary["posts"] == {
        "counted": 3,
        "classified": 2,
        "duplicate": 1,
        "removed": 0,
        "skipped": {},
    }
    accounts = [(row["account"], row["faction"], row["posts"]) for row in rows(tmp_path / "a.csv")]
    assert accounts == [("ann", "Oak", "1"), ("'=bob()", "Elm", "1"), ("cy", "", "1")]
    posts = [(row["id"], row["faction"], row["iteration"]) for row in rows(tmp_path / "p.csv")]
    assert posts == [("1", "Oak", "0"), ("2", "Elm", "0"), ("3", "", "")]
    assert [float(row["cumulative_share_Oak"]) for row in rows(tmp_path / "s.csv")] == [1, 0.5, 0.5]


def test_names_in_the_table_are_only_text(replay, campaign_file):
    text = campaign_file.read_text().replace("Oak]", '"[red]Oak\\u001b[2J"]')
    campaign_file.write_text(text)
    table = replay().stdout
    assert "[red]Oak" in table
    assert "\x1b" not in table
    assert "Too close to call" in table


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["absent.csv"], "absent.csv"),
        (["--campaign", "absent.toml"], "absent.toml: No such file"),
        (["--accounts", "posts.csv"], "would be overwritten"),
        (["--posts", "campaign.toml"], "would be overwritten"),
        (["--accounts", "absent/a.csv"], "does not exist"),
    ],
)
def test_bad_arguments_get_a_message_and_lose_nothing(replay, tmp_path, options, message):
    done = replay(*options)
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr
    assert "Traceback" not in done.stderr
    assert (tmp_path / "posts.csv").read_text() == POSTS


@pytest.mark.usefixtures("replay")
def test_serving_plays_the_archive_in_its_own_time_order(tmp_path):
    header, *lines = POSTS.splitlines(keepends=True)
    (tmp_path / "posts.csv").write_text("".join([header, *lines[2::-1]]))
    command = [FACTIONWATCH, "replay", "posts.csv", "--serve", "--port", "0", "--speed", "1800"]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as process:
        try:
            address, seen = re.search(r"http\S+", process.stderr.readline())[0], []

            def finished():
                try:
                    summary = json.load(urllib.request.urlopen(f"{address}/api/summary"))
                except OSError:
                    return False
                seen.append([summary["factions"][name]["accounts"] for name in ("Oak", "Elm")])
                return summary["posts"]["counted"] == 3

            eventually(finished)
            assert [1, 0] in seen
            assert [0, 1] not in seen
            assert any("Still serving" in line for line in process.stderr)
        finally:
            process.terminate()
    assert process.returncode == 0


def test_the_demo_ends_by_itself_near_its_truth():
    done = run("demo", "--seconds", "0")
    assert done.returncode == 0, done.stderr
    assert "fictional" in done.stdout
    last = [line for line in done.stdout.splitlines() if line.startswith(" Bridge")][-1]
    share, window, truth, recent_truth = map(float, re.findall(r"([\d.]+)%", last))
    assert share == pytest.approx(truth, abs=5)
    assert window == pytest.approx(recent_truth, abs=6)
    low, high = map(float, re.findall(r"Unaligned: .*?\(([\d.]+)-([\d.]+)\)", done.stdout)[-1])
    assert low < float(re.findall(r"Truth: (\d+)%", done.stdout)[-1]) < high
    copying = re.findall(r"copied text: ([\d,]+)", done.stdout)[-1]
    assert 1500 <= int(copying.replace(",", "")) < 1600


def test_a_playback_says_that_it_is_playing_until_its_last_post():
    playback = Playback(Engine(load_campaign(CAMPAIGN_FILE)))
    batches = [Simulation().posts(50, 1.7e9, 1.7e9 + 60, 0.5)]
    assert [playback.summary().stream.playing for _ in playback.play(batches, 30)] == [True, False]


def test_classify_gives_the_reasons(campaign_file):
    answer = json.loads(
        run("classify", "go #VoteOak", "--campaign", campaign_file, "--json").stdout
    )
    assert (answer["faction"], answer["reasons"][0]["term"]) == ("Oak", "#VoteOak")


def test_colorado(shared):
    archive, campaigns = shared / "data/colorado-2016.jsonl.gz", shared / "campaigns"
    summaries = [
        json.loads(run("replay", archive, "--campaign", campaigns / name, "--json").stdout)
        for name in ("colorado-2016.toml", "colorado-2016-authors.toml")
    ]
    assert (summaries[0]["posts"]["counted"], summaries[0]["accounts"]["seen"]) == (44_859, 19_915)
    assert summaries[0]["accounts"]["decided"] > 0.8 * 19_915
    # The IOM-NN authors' own program gives 55.5% on the distinct posts.
    assert summaries[1]["factions"]["Clinton"]["share"] == pytest.approx(0.555, abs=0.03)
