import numpy as np

from factionwatch.models.campaign_file import parse_campaign
from factionwatch.streams.board import Board
from factionwatch.streams.model_topic import CHUNK_BYTES, ReleaseReader, chunked
from factionwatch.streams.release import untrained
from factionwatch.streams.reports import Progress, Pulse, Report
from factionwatch.streams.summarise import summarise
from support import TREES

CAMPAIGN = parse_campaign('method = "hashtags"\npartitions = 2' + TREES)
FIRST = untrained(CAMPAIGN).id


def tell(board, partition, votes, now=100, packs=1, campaign=FIRST):
    """`votes` gives, for each release, the accounts for Oak and for Elm."""
    totals = {release: np.tile(np.array(pair, float), 3) for release, pair in votes.items()}
    report = Report(partition, packs, Progress(), packs, 0, 0, 0, 0, 0, np.zeros(6), totals)
    board.add_pulse(Pulse("worker", campaign, 0, [report]), now)
    return summarise(board, now, live=True)


def release(number, **fields):
    made = untrained(CAMPAIGN)
    made.id = made.version = number
    for name, value in fields.items():
        setattr(made, name, value)
    return made


def test_shares_change_model_only_when_every_partition_has():
    board = Board(CAMPAIGN)
    tell(board, 1, {FIRST: (1, 1)})
    board.add_release(release(7))
    halfway = tell(board, 0, {FIRST: (1, 1), 7: (2, 0)})
    assert (halfway.model.version, halfway.factions["Oak"].share) == (0, 0.5)
    done = tell(board, 1, {FIRST: (1, 1), 7: (1, 1)})
    assert (done.model.version, done.factions["Oak"].share) == (7, 0.75)


def test_a_summary_that_lacks_a_partition_says_so():
    board = Board(CAMPAIGN)
    assert tell(board, 0, {FIRST: (1, 0)}).stream.missing == [1]
    assert tell(board, 1, {FIRST: (0, 1)}, campaign=FIRST + 1).stream.missing == [1]
    assert tell(board, 1, {FIRST: (0, 1)}).stream.missing == []
    later = tell(board, 0, {FIRST: (1, 0)}, now=200)
    assert (later.stream.missing, later.factions["Oak"].share) == ([1], 0.5)
    assert later.notes[0].startswith("Incomplete")


def test_a_former_owner_does_not_turn_the_counts_back():
    board = Board(CAMPAIGN)
    tell(board, 0, {FIRST: (5, 0)}, packs=5)
    assert tell(board, 0, {FIRST: (3, 0)}, packs=3).posts.counted == 5


def test_a_large_model_arrives_whole_after_a_half_written_one():
    large, reader = release(2, learned=bytes(2 * CHUNK_BYTES)), ReleaseReader()
    broken_off = list(chunked(release(1, learned=b"x" * 3 * CHUNK_BYTES)))[:-1]
    results = [reader.add(value) for _, value in [*broken_off, *chunked(large)]]
    assert results == [None] * 5 + [large]
