"""Copies of one post may differ in any field, and the same one must always win."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from factionwatch.models.campaign.file import parse_campaign
from factionwatch.models.features.featurizer import Featurizer
from factionwatch.streams.engine import finish
from factionwatch.streams.ingest.events import Event
from factionwatch.streams.ingest.packs import Batch, Packer
from factionwatch.streams.ingest.pseudonyms import Pseudonyms
from factionwatch.streams.state.partition import Partition
from factionwatch.streams.training.model_version import untrained
from factionwatch.streams.training.sampling import ACCOUNT_HASHES, SampleRequest

CAMPAIGN = parse_campaign("""
name = "Trees"
method = "hashtags"
partitions = 1
languages = ["en", "es"]
factions.Oak.seeds = ["#voteoak", "@oakparty"]
factions.Elm.seeds = ["#voteelm", "@elmparty"]
regions.North.places = []
regions.South.places = []
""")
POST = Event(id="1", author="ann", text="voting", time=10.0)
COPIES = st.builds(
    Event,
    id=st.just("1"),
    author=st.just("ann"),
    text=st.sampled_from(["votaría voting"] * 4 + ["#voteoak"]),
    time=st.sampled_from([10.0] * 6 + [20.0, None]),
    lang=st.sampled_from(["", "", "en", "es"]),
    location=st.sampled_from(["", "", "", "North", "South"]),
    version=st.sampled_from([0] * 6 + [1]),
    handle=st.sampled_from(["", "annie", "oakparty", "elmparty"]),
    repost_of=st.sampled_from(["", "9"]),
    repost_handle=st.sampled_from(["", "", "", "oakparty", "elmparty"]),
)


def holding(copies, key="key", restart=False):
    """Return a partition that got each copy in a pack of its own."""
    pseudonyms, store = Pseudonyms(key), {}

    def opened():
        partition = Partition(0, CAMPAIGN, pseudonyms, Featurizer(CAMPAIGN), store)
        partition.adopt(1, untrained(CAMPAIGN).model(CAMPAIGN))
        finish(partition.load(list(store)))
        return partition

    partition = opened()
    for offset, copy in enumerate(copies):
        batch = Batch([copy], np.zeros(1, int), np.full(1, offset), np.full(1, 100.0))
        ((_, pack),) = Packer(CAMPAIGN, pseudonyms).pack(batch)
        partition.add(offset, pack)
        store.update(partition.ledger.writes)
    return opened() if restart else partition


def winner(partition):
    (part,) = finish(partition.sample(SampleRequest(0, 0, 0, (ACCOUNT_HASHES,) * 3)))
    row = part.rows[["version", "time", "region"]].tolist()
    return row, part.term_sets.terms.tolist(), partition.report().totals[1].tolist()


@settings(max_examples=150)
@given(st.lists(COPIES, min_size=2, max_size=4), st.randoms(), st.booleans())
def test_the_winner_owes_nothing_to_the_order_or_the_key(copies, chance, restart):
    shuffled = chance.sample(copies, len(copies))
    expected = winner(holding(copies))
    assert winner(holding(copies[::-1], restart=restart)) == expected
    assert winner(holding(shuffled, "another key")) == expected


def test_a_copy_with_a_location_beats_one_without():
    located = replace(POST, location="South", repost_handle="elmparty")
    for copies in ([POST, located], [located, POST]):
        assert holding(copies).post_index.rows["region"][0] == 1


def test_an_edit_of_any_field_that_counts_unsettles_the_figures():
    changes = {"location": "North", "handle": "oakparty", "repost_handle": "oakparty", "lang": "es"}
    edits = [replace(POST, version=1, **{name: value}) for name, value in changes.items()]
    digests = {holding([POST, edit]).report().digest for edit in [POST, *edits]}
    assert len(digests) == 5
