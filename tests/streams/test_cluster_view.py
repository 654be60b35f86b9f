import numpy as np

from factionwatch.models.campaign.file import parse_campaign
from factionwatch.streams.kafka.model_topic import CHUNK_BYTES, ModelReader, chunked
from factionwatch.streams.results.cluster_view import ClusterView
from factionwatch.streams.results.heartbeat import Heartbeat
from factionwatch.streams.results.summarise import summarise
from factionwatch.streams.state.progress import Progress
from factionwatch.streams.state.report import PartitionReport
from factionwatch.streams.training.model_version import untrained
from support import TREES

CAMPAIGN = parse_campaign('method = "hashtags"\npartitions = 2' + TREES)
FIRST = untrained(CAMPAIGN).id


def tell(view, partition, votes, now=100, packs=1, campaign=FIRST):
    """`votes` gives, for each model version, the accounts for Oak and for Elm."""
    totals = {version: np.tile(np.array(pair, float), 3) for version, pair in votes.items()}
    report = PartitionReport(
        partition, packs, Progress(), packs, 0, 0, 0, 0, 0, np.zeros(6), totals
    )
    view.add_heartbeat(Heartbeat("worker", campaign, 0, [report]), now)
    return summarise(view, now, live=True)


def version(number, **fields):
    made = untrained(CAMPAIGN)
    made.id = made.number = number
    for name, value in fields.items():
        setattr(made, name, value)
    return made


def test_shares_change_model_only_when_every_partition_has():
    view = ClusterView(CAMPAIGN)
    tell(view, 1, {FIRST: (1, 1)})
    view.add_version(version(7))
    halfway = tell(view, 0, {FIRST: (1, 1), 7: (2, 0)})
    assert (halfway.model.version, halfway.factions["Oak"].share) == (0, 0.5)
    done = tell(view, 1, {FIRST: (1, 1), 7: (1, 1)})
    assert (done.model.version, done.factions["Oak"].share) == (7, 0.75)


def test_a_summary_that_lacks_a_partition_says_so():
    view = ClusterView(CAMPAIGN)
    assert tell(view, 0, {FIRST: (1, 0)}).stream.missing == [1]
    assert tell(view, 1, {FIRST: (0, 1)}, campaign=FIRST + 1).stream.missing == [1]
    assert tell(view, 1, {FIRST: (0, 1)}).stream.missing == []
    later = tell(view, 0, {FIRST: (1, 0)}, now=200)
    assert (later.stream.missing, later.factions["Oak"].share) == ([1], 0.5)
    assert later.notes[0].startswith("Incomplete")


def test_a_former_owner_does_not_turn_the_counts_back():
    view = ClusterView(CAMPAIGN)
    tell(view, 0, {FIRST: (5, 0)}, packs=5)
    assert tell(view, 0, {FIRST: (3, 0)}, packs=3).posts.counted == 5


def test_a_large_model_arrives_whole_after_a_half_written_one():
    large, reader = version(2, learned=bytes(2 * CHUNK_BYTES)), ModelReader()
    broken_off = list(chunked(version(1, learned=b"x" * 3 * CHUNK_BYTES)))[:-1]
    results = [reader.add(value) for _, value in [*broken_off, *chunked(large)]]
    assert results == [None] * 5 + [large]
