"""What happens to a whole Bluesky account: a resync, a takedown and its reversal."""

import json
import sqlite3
from contextlib import closing
from datetime import datetime

import pytest

from factionwatch.models.primitives.times import iso_time
from factionwatch.tools.collectors.bluesky import Bluesky
from factionwatch.tools.collectors.memory import Memory
from support.jetstream import START, V1, V2, Jetstream
from support.records import TIME, account, as_v2, commit, repost, uri
from support.sources import Collecting

BEGIN = round(START)


def tid(time):
    number = round(time * 1e6) << 10
    return "".join("234567abcdefghijklmnopqrstuvwxyz"[number >> n & 31] for n in range(60, -1, -5))


def test_posts_that_a_resync_sends_keep_their_age_even_across_a_restart(campaign_file):
    sync = {"did": "did:plc:ann", "kind": "sync", "sync": {"rev": tid(BEGIN)}}
    long_ago = BEGIN - 90 * 86400
    with Jetstream(commit("ann", 1, "#voteoak seen"), sync, commit("cy", 1, "#voteoak")) as server:
        with Collecting(campaign_file, "bluesky", "--url", server.url + V2) as collecting:
            collecting.stop_after(2)
        server.add(
            commit("ann", 1, "#voteoak seen", createdAt=iso_time(BEGIN + 10)),
            commit("ann", 2, "#voteoak old", createdAt=iso_time(long_ago)),
            commit("ann", tid(long_ago), "#voteoak old, and dated 2099"),
            repost("ann", tid(long_ago), uri("cy", 1)),
            commit("ann", tid(BEGIN - 7200), "#voteoak missed"),
            commit("ann", tid(BEGIN + 85), "#voteoak new"),
            commit("bob", 1, "#voteoak backdated", createdAt=iso_time(long_ago)),
        )
        with Collecting(campaign_file, "bluesky", "--url", server.url + V2) as collecting:
            events = collecting.stop_after(5)
    ages = [(e["text"][9:], datetime.fromisoformat(e["time"]).timestamp() - BEGIN) for e in events]
    assert ages == [("seen", 10), ("", 30), ("missed", -7200), ("new", 90), ("backdated", 100)]
    assert "resent 3" in collecting.log()


@pytest.mark.parametrize("path", [V1, V2])
@pytest.mark.parametrize("size", [1, 2, 6])
def test_an_account_counts_again_once_its_takedown_is_reversed(path, size):
    frames = [
        commit("bob", 1, "a"),
        commit("ann", 1, "b"),
        repost("ann", 2, uri("bob", 1)),
        account("ann", "takendown", TIME + 1),
        account("ann", None, TIME + 2) | {"account": {"active": True}},
        commit("ann", 3, "c", at=TIME + 3),
    ]
    wire = [json.dumps(as_v2(frame) if path == V2 else frame).encode() for frame in frames]
    source = Bluesky("127.0.0.1" + path)
    with closing(sqlite3.connect("")) as database:
        memory = Memory(database, lambda _: True, keep_text=True)
        batches = [wire[start : start + size] for start in range(0, 6, size)]
        events = [e for batch in batches for e in memory.select(source.read(batch, 0), 0)]
        assert memory.select(source.read(wire, 0), 0) == []  # As after a reconnection.
    assert sorted((e.kind, e.author[8:] + e.id[-1]) for e in events) == [
        *(("delete", name) for name in ("ann1", "ann2")),
        *(("post", name) for name in ("ann1", "ann2", "ann3", "bob1")),
    ]
