"""A collector goes on from the state of every release. That of `1-collector` is 0.1.0's own."""

import json
import shutil
import subprocess
from contextlib import closing

import pytest

from factionwatch.models.campaign.file import load_campaign
from factionwatch.tools.collectors.forgetting import Requests
from factionwatch.tools.collectors.memory import account_key
from factionwatch.tools.collectors.outbox import Outbox, open_state
from factionwatch.tools.collectors.source import Backlog, Position
from support import FACTIONWATCH, ROOT
from support.jetstream import V2, Jetstream
from support.records import commit, repost, uri
from support.stories import START

FROZEN, STATE = ROOT / "tests" / "frozen", "collector/brindle.bluesky.stdout.sqlite"


@pytest.mark.parametrize("name", ["1-collector", "1-additions"])
def test_a_collector_delivers_what_waited_and_remembers_what_it_forwarded(name, tmp_path):
    folder, server = shutil.copytree(FROZEN / name, tmp_path / name), Jetstream()
    server.frames = json.loads((folder / "jetstream.json").read_text())
    delivered, waiting = (frame["time_us"] / 1e6 for frame in server.frames[-2:])
    with closing(open_state(folder / STATE)) as database:
        acknowledged, written = Outbox(database).acknowledged(), Outbox(database).written()
    assert (acknowledged.time, acknowledged.sequence) == (delivered, 8)
    assert (written.time, written.sequence) == (waiting, 9)
    later = name != "1-collector"
    assert list(written.resyncs) == [account_key("did:plc:hal")] * later
    server.add(
        commit("bob", 1, "#votebridge for jobs"),  # Already forwarded.
        commit("cy", 1, "#voteferry, regretted"),  # Deleted.
        commit("di", 2, "#voteferry, back again"),  # Of a closed account.
        commit("ida", 1, "#voteferry"),  # Forgotten, which 0.1.0 could not do.
        repost("late", 1, uri("ann", 1)),
        commit("fay", 1, "#voteferry, reposted early"),
        commit("bob", 1, operation="delete"),
    )
    with server:
        command = [FACTIONWATCH, "collect", "bluesky", "--url", server.url + V2, "--output", "-"]
        command += ["--state", "collector"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, cwd=folder) as process:
            events = []
            try:
                while not events or events[-1].get("kind") != "delete":
                    events.append(json.loads(process.stdout.readline()))
            finally:
                process.kill()
    assert server.cursors() == [str(round((delivered - 5) * 1e6))]
    assert sorted((event["author"][8:], event.get("text")) for event in events) == [
        ("bob", None),
        ("early", "#voteferry, reposted early"),
        ("eve", "#voteferry waiting"),
        ("fay", "#voteferry, reposted early"),
        *[("ida", "#voteferry")] * (not later),
        ("late", "#voteferry for the puffins"),
    ]


def test_a_request_to_forget_still_names_its_account():
    folder = FROZEN / "1-additions"
    accounts, _ = Requests(folder / STATE, load_campaign(folder / "campaign.toml"), None).poll()
    assert accounts == {account_key("did:plc:jo")}


def test_a_search_for_earlier_posts_keeps_its_place(tmp_path):
    shutil.copy(FROZEN / "1-additions" / "backlog.sqlite", tmp_path)
    backlog = Backlog(START - 3600, START, ("#voteferry", "#votebridge"), "page-2")
    with closing(open_state(tmp_path / "backlog.sqlite")) as database:
        assert Outbox(database).written() == Position(START, backlog=backlog)
