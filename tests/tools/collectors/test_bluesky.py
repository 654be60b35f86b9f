import asyncio
import json
import sqlite3
import time
from contextlib import closing
from itertools import pairwise

import pytest
from aiohttp import web
from click.testing import CliRunner

from factionwatch.models.campaign.file import load_campaign
from factionwatch.models.primitives.times import iso_time
from factionwatch.streams.ingest.formats import decode_record
from factionwatch.tools.collectors.bluesky import Bluesky
from factionwatch.tools.collectors.collector import Collector
from factionwatch.tools.collectors.outbox import open_state
from factionwatch.tools.collectors.sinks import FileSink
from factionwatch.tools.commands.collect import command
from support.jetstream import START, V1, V2, Jetstream
from support.records import (
    REPOSTS,
    account,
    commit,
    repost,
    uri,
)
from support.sources import Collecting, topic_records


def brief(events):
    return sorted(
        (e.get("kind", "post"), e.get("author", "")[8:], e.get("text", "")) for e in events
    )


@pytest.mark.parametrize("path", [V1, V2])
def test_what_concerns_forwarded_posts_follows_them_across_a_crash(campaign_file, path):
    server = Jetstream(
        repost("early", 1, uri("ann", 1)),
        commit("ann", 1, "#VoteOak"),
        commit("bob", 1, "#voteoakland"),
        commit("cy", 1, "#voteelm", embed="x" * 5 * 2**20),
        commit("di", 1, "#voteelm too"),
    )
    server.hang_up_at = 2
    with server:
        with Collecting(campaign_file, "bluesky", "--url", server.url + path) as first:
            first.until(lambda: len(first.events()) == 4)
            time.sleep(0.1)
        assert "ConsumerTooSlow" in first.log()
        server.add(
            repost("late", 1, uri("di", 1)),
            repost("late", 2, uri("bob", 1)),
            commit("cy", 1, "never mind", operation="update"),
            commit("bob", 1, operation="delete"),
            commit("ann", 1, operation="delete"),
            commit("early", 1, operation="delete", collection=REPOSTS),
            account("bob", "deleted"),
            account("cy", "deactivated"),
            account("di", "deleted"),
        )
        with Collecting(campaign_file, "bluesky", "--url", server.url + path) as second:
            second.until(lambda: any(event.get("kind") == "close" for event in second.events()))
            events = second.stop_after(9)
    assert sorted(set(brief(events))) == [
        ("close", "di", ""),
        ("delete", "ann", ""),
        ("delete", "early", ""),
        ("post", "ann", "#VoteOak"),
        ("post", "cy", "#voteelm"),
        ("post", "cy", "never mind"),
        ("post", "di", "#voteelm too"),
        ("post", "early", "#VoteOak"),
        ("post", "late", "#voteelm too"),
    ]
    assert server.cursors()[:2] == [None, "1" if path == V2 else f"{round(START) + 15}000000"]
    assert server.cursors()[2] is not None


@pytest.mark.parametrize("path", [V1, V2])
def test_events_that_aged_out_leave_a_gap(campaign_file, path):
    with Jetstream(commit("ann", 1, "#voteoak")) as server:
        with Collecting(campaign_file, "bluesky", "--url", server.url + path) as collecting:
            collecting.stop_after(1)
        server.add(commit("lost", 1, "#voteoak"), commit("bob", 1, "#voteoak"), pause=3600)
        server.floor = 2
        with Collecting(campaign_file, "bluesky", "--url", server.url + path) as collecting:
            first, after, gap = collecting.stop_after(3)
    assert (gap["kind"], gap["time"], gap["until"]) == ("gap", first["time"], after["time"])
    assert after["author"] == "did:plc:bob"


@pytest.mark.parametrize(("path", "floor"), [(V1, 0), (V2, 2)])
def test_it_starts_from_an_earlier_time_or_says_what_the_server_lacks(campaign_file, path, floor):
    with Jetstream() as server:
        server.add(*(commit(name, 1, "#voteoak") for name in ("ann", "bob", "cy")), pause=3600)
        server.floor, since = floor, iso_time(round(START) + 7190)
        arguments = "bluesky", "--url", server.url + path, "--since", since
        with Collecting(campaign_file, *arguments) as collecting:
            events = collecting.stop_after(2)
    assert [e.get("author") or e["time"] for e in events] == (
        ["did:plc:cy", since] if floor else ["did:plc:bob", "did:plc:cy"]
    )


@pytest.mark.parametrize("since", ["soon", "", "12", "2999-01-01", "99999d"])
def test_a_time_that_is_not_in_the_past_is_refused(since):
    done = CliRunner().invoke(command, ["bluesky", "--since", since, "--url", "ws://127.0.0.1:0"])
    assert (done.exit_code, "give a past time" in done.output) == (2, True)


def test_a_sequence_number_is_not_taken_to_another_server(campaign_file):
    frames = [commit("ann", number, "#voteoak") for number in range(3)]
    for count in (2, 3):
        with (
            Jetstream(*frames[:count]) as server,
            Collecting(campaign_file, "bluesky", "--url", server.url + V2) as collecting,
        ):
            assert len(collecting.stop_after(count)) == count
    assert int(server.cursors()[0]) > 1e15


def test_it_backs_off_and_waits_as_long_as_it_is_told(campaign_file):
    with Jetstream(commit("ann", 1, "#voteoak")) as server:
        server.refusals = [web.Response(status=429, headers={"Retry-After": "1"})]
        server.refusals += [web.Response(status=503), web.Response(status=503)]
        with Collecting(campaign_file, "bluesky", "--url", server.url) as collecting:
            collecting.stop_after(1)
    waits = [later - earlier for earlier, later in pairwise(server.times)]
    assert all(wait >= least for wait, least in zip(waits, [1, 0.4, 0.8], strict=True))


def test_a_silent_connection_is_replaced(campaign_file, tmp_path, capsys):
    async def collect(server):
        source, stop = Bluesky(server.url), asyncio.Event()
        source.idle_seconds = 0.5
        with (
            closing(open_state(tmp_path / "state")) as state,
            closing(FileSink(tmp_path / "out")) as sink,
        ):
            task = asyncio.create_task(
                Collector(source, load_campaign(campaign_file), state, sink).run(stop)
            )
            while len(server.requests) < 2 and not task.done():
                await asyncio.sleep(0.05)
            stop.set()
            await task

    with Jetstream(commit("ann", 1, "#voteoak")) as server:
        asyncio.run(collect(server))
    assert "silent for 0.5 s" in capsys.readouterr().err


def test_two_collectors_cannot_share_a_state(campaign_file):
    with (
        Jetstream(commit("ann", 1, "#voteoak")) as server,
        Collecting(campaign_file, "bluesky", "--url", server.url) as first,
    ):
        first.until(first.events)
        with Collecting(campaign_file, "bluesky", "--url", server.url) as second:
            assert second.process.wait(30) == 2
            assert "another collector" in second.log()


def test_nothing_is_lost_to_a_kafka_outage_and_a_crash_within_it(campaign_file, start_broker):
    broker = start_broker()

    def delivered():
        return {
            e.text for r in topic_records(broker, campaign_file) for e in decode_record(r.value)
        }

    with Jetstream(commit("ann", 1, "#voteoak before")) as server:
        arguments = campaign_file, "bluesky", "--url", server.url + V2
        with Collecting(*arguments, broker=broker.address) as collecting:
            collecting.until(lambda: "Connected" in collecting.log() and delivered())
            broker.kill()
            server.add(commit("bob", 1, "#voteoak during"))
            collecting.until(lambda: "wait on disk" in collecting.log())
        (state,) = (campaign_file.parent / "state").glob("*.sqlite")
        with closing(sqlite3.connect(state)) as database:
            ((position,),) = database.execute("SELECT position FROM acknowledged")
        assert json.loads(position)["sequence"] == 0
        broker.start()
        server.add(commit("cy", 1, "#voteoak after"))
        with Collecting(*arguments, broker=broker.address) as collecting:
            collecting.until(lambda: len(delivered()) == 3)
    broker.kill()
    assert server.cursors()[-1] == "0"


def test_a_new_output_file_is_private_and_an_old_one_keeps_its_mode(tmp_path):
    new, old = tmp_path / "new.jsonl", tmp_path / "old.jsonl"
    old.touch()
    old.chmod(0o640)
    for path in (new, old):
        FileSink(path).close()
    assert [path.stat().st_mode & 0o777 for path in (new, old)] == [0o600, 0o640]


@pytest.mark.parametrize(
    ("neutral", "oak", "refused"),
    [
        ([], ["@oak.example"], "@oak.example"),
        (["@news.example"], ["@did:plc:oak"], "@news.example"),
        ([], ["@oak.example", "@did:plc:oak", "@oak@social.example"], None),
    ],
)
def test_an_account_needs_its_permanent_id(campaign_file, neutral, oak, refused):
    factions = f"factions.Oak.seeds = {json.dumps(oak)}\nfactions.Elm.seeds = ['#voteelm']"
    campaign_file.write_text(f"name = 'Trees'\nneutral = {json.dumps(neutral)}\n{factions}")
    with (
        Jetstream(commit("oak", 1, "Good morning")) as server,
        Collecting(campaign_file, "bluesky", "--url", server.url) as running,
    ):
        if refused:
            assert running.process.wait(30) == 2
            assert f"no post would match {refused}" in running.log()
        else:
            assert [event["author"] for event in running.stop_after(1)] == ["did:plc:oak"]
