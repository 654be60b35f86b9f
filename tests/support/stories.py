"""Made-up streams with every kind of event, and what `replay` makes of them."""

import json
import random
import threading
import uuid

import pytest

from factionwatch.streams.ingest.formats import encode_event
from factionwatch.tools.demo.simulation import CAMPAIGN_FILE, Simulation
from support import run

START = 1_700_000_000


def brindle(folder, **settings):
    """Write the demo's campaign, with a topic of its own and these settings, as TOML values."""
    settings = {"topic": f'"t{uuid.uuid4().hex[:8]}"', "retrain_seconds": 1} | settings
    lines = CAMPAIGN_FILE.read_text().splitlines(keepends=True)
    path = folder / "campaign.toml"
    head = [f"{key} = {value}\n" for key, value in settings.items()]
    path.write_text("".join(head + [x for x in lines if x.split(" =")[0] not in settings]))
    return path


def posts(count, seed=0, bridge_share=0.6):
    return Simulation(seed).posts(count, START, START + 3 * 86400, bridge_share)


def story(count, seed=0):
    """Records in random order: posts, copies, edits, deletes, closes, foreign and broken ones."""
    chance = random.Random(seed)
    plain = [json.loads(encode_event(post)) for post in posts(count, seed)]

    def some(share):
        return chance.sample(plain, int(count * share))

    events = plain + some(0.05)
    events += [p | {"version": 1, "text": chance.choice(plain)["text"]} for p in some(0.03)]
    events += [{"kind": "delete", "id": p["id"], "author": p["author"]} for p in some(0.03)]
    events += [{"kind": "close", "author": p["author"]} for p in some(0.005)]
    events += [p | {"id": f"fr{p['id']}", "lang": "fr"} for p in some(0.01)]
    records = [json.dumps(event).encode() for event in events] + [b'{"id": "1", "auth'] * 3
    chance.shuffle(records)
    return records


def replayed(records, campaign_file, *options):
    archive = campaign_file.with_name("archive.jsonl")
    archive.write_bytes(b"\n".join(records) + b"\n")
    done = run("replay", archive, "--campaign", campaign_file, "--json", *options)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def assert_settles_on(worker, expected, seconds=120):
    """Counts must be exact, and shares within half a point."""
    live = worker.wait_for(
        lambda s: s["model"]["settled"] and _received(s) >= _received(expected), seconds
    )
    assert live["posts"] == expected["posts"]
    assert live["accounts"] == expected["accounts"]
    # Posts with no times go by their arrival when live, and are in no window in a replay.
    assert expected["window"]["accounts"] in (live["window"]["accounts"], 0)
    for name, faction in expected["factions"].items():
        assert live["factions"][name] == pytest.approx(faction, abs=0.005)
    return live


def _received(summary):
    posts = summary["posts"]
    return posts["counted"] + posts["duplicate"] + posts["removed"] + sum(posts["skipped"].values())


class Trickle:
    """Keeps records flowing in the background, and sends the rest when the block ends."""

    def __init__(self, fleet, records, per_second=150):
        self._hurry = threading.Event()
        self.sent = 0
        self._thread = threading.Thread(
            target=fleet.produce, args=[self._pace(records, per_second)]
        )

    def _pace(self, records, per_second):
        for record in records:
            # The last tenth waits for the end, so that every fault strikes mid-stream.
            self._hurry.wait(None if self.sent > 0.9 * len(records) else 1 / per_second)
            self.sent += 1
            yield record

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._hurry.set()
        self._thread.join()
