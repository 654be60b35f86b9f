"""A partition against a plain dictionary that follows the contract's rules."""

from collections import Counter
from itertools import islice
from unittest.mock import patch

import msgspec
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from xxhash import xxh32_intdigest

from factionwatch.models.campaign.file import parse_campaign
from factionwatch.models.features.featurizer import Featurizer
from factionwatch.models.primitives import codec
from factionwatch.models.primitives.hash_index import HashIndex
from factionwatch.streams.engine import finish
from factionwatch.streams.ingest.events import Event, Skip
from factionwatch.streams.ingest.packs import Batch, Packer
from factionwatch.streams.ingest.pseudonyms import Pseudonyms
from factionwatch.streams.ingest.rows import RowKind
from factionwatch.streams.state import ledger, post_index
from factionwatch.streams.state.ledger import Entry
from factionwatch.streams.state.partition import Partition
from factionwatch.streams.training.model_version import untrained
from support import TREES

CAMPAIGN = parse_campaign('method = "hashtags"\npartitions = 1' + TREES)
MODEL = untrained(CAMPAIGN).model(CAMPAIGN)
EVENTS = st.builds(
    Event,
    kind=st.sampled_from(["post"] * 12 + ["delete"] * 2 + ["close"]),
    id=st.sampled_from("1234"),
    author=st.sampled_from(["ann", "bob", "cy"]),
    text=st.sampled_from(["#voteoak", "#voteelm", "neither"]),
    time=st.sampled_from([None, 10.0, 20.0]),
    version=st.integers(0, 1),
)


class Rig:
    """Drives a partition as a worker does, over a dictionary, and can crash at any write."""

    def __init__(self, key="key"):
        self.pseudonyms, self.store, self.packs, self.read = Pseudonyms(key), {}, [], 0
        self.restart()

    def restart(self):
        self.partition = Partition(0, CAMPAIGN, self.pseudonyms, Featurizer(CAMPAIGN), self.store)
        self.partition.adopt(1, MODEL)
        finish(self.partition.load(list(self.store)))
        self.flush()
        self.catch_up()

    def flush(self, limit=None):
        for key, value in self.partition.ledger.writes[:limit]:
            self.store.pop(key) if value is None else self.store.update({key: value})
        self.partition.ledger.writes.clear()

    def catch_up(self):
        while (offset := self.partition.ledger.next_offset) < len(self.packs):
            self.partition.add(offset, self.packs[offset])
            self.flush()

    def send(self, items, arrived=100.0, again=False):
        count = len(items)
        self.read += 0 if again else count
        positions = np.arange(self.read - count, self.read)
        batch = Batch(items, np.zeros(count, int), positions, np.full(count, arrived))
        self.packs += [pack for _, pack in Packer(CAMPAIGN, self.pseudonyms).pack(batch)]
        self.catch_up()

    def tidy(self):
        for job in (self.partition.eraser.sweep(), self.partition.eraser.merge_small_entries()):
            for _ in job:
                self.flush()

    def stored_posts(self):
        entries = [codec.decode(value, Entry) for value in self.store.values()]
        return sum(int((entry.rows["kind"] == RowKind.POST).sum()) for entry in entries)

    def figures(self):
        report = self.partition.report()
        posts = report.totals[1][2:4].tolist()
        return report.counted, report.duplicate, report.census[:3].sum(), posts


def by_the_rules(events):
    closed = {event.author for event in events if event.kind == "close"}
    deleted = {(event.author, event.id) for event in events if event.kind == "delete"}
    posts = [
        e
        for e in events
        if e.kind == "post" and e.author not in closed and (e.author, e.id) not in deleted
    ]
    posts.sort(key=lambda e: (-e.version, e.time or np.inf, xxh32_intdigest(e.text.encode())))
    held = {(event.author, event.id): event.text for event in reversed(posts)}
    texts = Counter(held.values())
    accounts = len({author for author, _ in held})
    return len(held), len(posts) - len(held), accounts, [texts["#voteoak"], texts["#voteelm"]]


@settings(max_examples=120)
@given(
    st.booleans(),
    st.lists(
        st.tuples(
            st.lists(EVENTS, min_size=1, max_size=4),
            st.sampled_from(
                ["none", "none", "resend", "restart", "tidy", "crash in tidy", "lose write"]
            ),
            st.integers(0, 3),
        ),
        max_size=20,
    ),
)
def test_any_order_and_any_crash_give_the_contracts_counts(in_parts, steps):
    with patch.object(ledger, "PART_BYTES", 100 if in_parts else ledger.PART_BYTES):
        strike(steps)


def strike(steps):
    rig, events = Rig(), []
    for batch, fault, point in steps:
        rig.send(batch)
        events += batch
        if fault == "resend":
            rig.send(batch, again=True)
        elif fault == "tidy":
            rig.tidy()
        elif fault == "crash in tidy":
            eraser = rig.partition.eraser
            for _ in islice(eraser.merge_small_entries() if point % 2 else eraser.sweep(), point):
                rig.flush(limit=point)
        elif fault == "lose write":
            del rig.store[max(rig.store)[:16]]  # Part 0, which is the last to be written.
        if fault in ("restart", "crash in tidy", "lose write"):
            rig.restart()
        assert rig.figures() == by_the_rules(events)
    rig.tidy()
    assert rig.stored_posts() == rig.figures()[0]
    rig.restart()
    finish(rig.partition.rescore(1, MODEL))
    assert rig.figures() == by_the_rules(events)
    assert rig.partition.report().progress.received == sum(e.kind == "post" for e in events)


def posts(author, numbers):
    return [
        Event(id=str(n), author=author, text=f"#vote{'oak' if n % 3 else 'elm'}") for n in numbers
    ]


def test_a_flood_is_capped_by_hash_whatever_the_order_or_key():
    flood, rigs = posts("bot", range(25_000)), [Rig("one key"), Rig("another")]
    for rig, order in zip(rigs, [flood, flood[::-1]], strict=True):
        for start in range(0, len(order), 5000):
            rig.send(order[start : start + 5000])
        rig.send(posts("ann", range(5)))
        rig.tidy()
        assert rig.figures()[0] == rig.stored_posts() == post_index.ACCOUNT_CAP + 5 == 10_005
        assert rig.partition.post_index.posts.size <= 15_005
    assert rigs[0].figures()[3] == pytest.approx(rigs[1].figures()[3], abs=2)


def test_a_trickle_and_its_copies_leave_few_entries():
    rig = Rig()
    for _ in range(300):
        rig.send([*posts("ann", [1]), Skip("bad_json")])
    rig.tidy()
    assert len(rig.store) < 15
    rig.restart()
    assert rig.figures()[:2] == (1, 299)
    assert rig.partition.report().progress.skipped == {"bad_json": 300}


def test_expiry_goes_by_the_first_arrival_and_spares_closes():
    rig = Rig()
    rig.send([*posts("ann", [1, 2]), Event(kind="close", author="bob")], arrived=100)
    rig.send(
        [msgspec.structs.replace(posts("ann", [2])[0], version=1), *posts("cy", [3])], arrived=200
    )
    rig.partition.expire(150)
    rig.tidy()
    rig.restart()
    rig.send(posts("bob", [4]), arrived=300)
    assert rig.figures() == (1, 0, 1, [0, 1])
    assert (rig.partition.report().expired, rig.stored_posts()) == (2, 1)


def test_a_hole_in_the_ledger_is_noticed():
    rig = Rig()
    for number in range(3):
        rig.send(posts("ann", [number]))
    del rig.store[sorted(rig.store)[1]]
    with pytest.raises(codec.DamagedDataError, match="lacks offset 1"):
        rig.restart()


def test_slots_agree_with_a_dictionary():
    chance, slots, known = np.random.default_rng(0), HashIndex(), {}
    for _ in range(40):
        keys = chance.integers(1, 20_000, 1500).astype(np.uint64)
        for key, slot in zip(keys.tolist(), slots.assign(keys).tolist(), strict=True):
            assert known.setdefault(key, slot) == slot
        gone = chance.choice(list(known), 700, replace=False).astype(np.uint64)
        slots.free(slots.find(gone))
        known = {key: known[key] for key in known.keys() - set(gone.tolist())}
    assert len(set(known.values())) == len(known) > slots.size / 1.2
    everything = slots.find(np.arange(1, 20_000, dtype=np.uint64))
    assert everything.tolist() == [known.get(key, -1) for key in range(1, 20_000)]
