"""Runs the README's commands, and follows the manual's links."""

import os
import re
import shlex
import subprocess
import urllib.request
from contextlib import ExitStack

import pytest

from factionwatch.models.campaign.file import load_campaign
from factionwatch.tools.kafka.local_broker import free_port
from support import FACTIONWATCH, ROOT, eventually, run
from support.sheets import code, rows_of

BLOCKS = [
    [shlex.split(line, comments=True) for line in block.splitlines()]
    for block in re.findall(r"```sh\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)
]
POSTS = """author,time,text
ann,2027-01-01,go #voteoak
bob,2027-01-02,#voteelm
cy,2027-01-02,#oakforever
"""


def test_the_make_targets_exist():
    plans = [
        subprocess.check_output([*command, "--dry-run"], cwd=ROOT, text=True)
        for command in BLOCKS[0]
    ]
    assert "factionwatch demo" in plans[0]
    assert "pytest" in plans[1]


def test_a_campaign_of_ones_own(tmp_path):
    rows = [
        f"{tree}{n},2027-01-0{post + 1},#vote{tree} #{tree}{(n + post) % 9} #{tree}s day {n * post}"
        for tree, size in (("oak", 200), ("elm", 100))
        for n in range(size)
        for post in range(4)
    ]
    (tmp_path / "posts.csv").write_text("\n".join(["author,time,text", *rows]))
    *first, label, last = (command[1:] for command in BLOCKS[1])
    done = [run(*command, cwd=tmp_path) for command in first]
    assert [step.returncode for step in done] == [0] * 3, [step.stderr for step in done]
    assert re.search(r"6[67]\.\d%", done[1].stdout)

    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen([FACTIONWATCH, *label], cwd=tmp_path, **pipes) as page:
        assert any("http://127.0.0.1" in line for line in page.stdout)
        page.terminate()
    factions = load_campaign(tmp_path / "campaign.toml").factions
    names = {
        faction.seeds[0].removeprefix("#").removeprefix("vote")[:3]: n
        for n, faction in factions.items()
    }
    sheet = tmp_path / "sheet.csv"
    code(sheet, [names[row["account"][:3]] for row in rows_of(sheet)])

    coded = run(*last, cwd=tmp_path)
    assert "100 coded accounts" in coded.stdout, coded.stderr
    assert f"share_{names['oak']}" in (tmp_path / "trend.csv").read_text()
    assert "100 coded accounts" in (tmp_path / "report.html").read_text()


@pytest.mark.usefixtures("broker")
def test_the_same_live(tmp_path):
    (tmp_path / "posts.csv").write_text(POSTS)
    run("init", cwd=tmp_path)
    broker, worker, feed, collect, watch = (command[1:] for command in BLOCKS[2])
    kafka, web = free_port(), free_port()
    settings = {"FACTIONWATCH_BROKER": f"127.0.0.1:{kafka}", "FACTIONWATCH_KEY": "a test key"}
    where = {"cwd": tmp_path, "env": os.environ | settings}
    with ExitStack() as stack:

        def start(*arguments):
            command = [FACTIONWATCH, *map(str, arguments)]
            process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **where)
            stack.enter_context(process)
            stack.callback(process.terminate)
            return process

        assert start(*broker, "--port", kafka).stdout.readline() == "ready\n"
        start(*worker, "--port", web)
        assert run(*feed, **where).returncode == 0
        eventually(lambda: "66.7%" in run(*watch, "--once", **where).stdout)
        assert b"<title>" in urllib.request.urlopen(f"http://127.0.0.1:{web}/").read()
    # This one would reach the real Bluesky, so only its arguments are checked.
    assert "Jetstream" in run(*collect, "--help").stdout


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))], ids=lambda p: p.name
)
def test_links_and_paths_lead_somewhere(page):
    text = page.read_text()
    for path, heading in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / path if path else page
        assert target.exists(), path
        if heading:
            titles = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE)
            assert heading in [re.sub(r"[^\w -]", "", title).replace(" ", "-") for title in titles]
    paths = re.findall(r"`((?:models|streams|tools|tests|deploy|examples)/[\w./-]*)`", text)
    assert [path for path in paths if not (ROOT / path).exists()] == []
