"""Works out which records of the posts topic Kafka deleted before any worker had read them."""

from time import time_ns

from ..ingest.events import Event
from ..ingest.packs import Note, Pack
from ..kafka.topics import TEXT_RETENTION
from ..results.cluster_view import ClusterView

LOST_UNREAD = "Kafka deleted posts before a worker read them"
LOST_SINCE_BACKUP = "Kafka was restored from a back-up, and any later posts are lost"
OWN_ORIGIN = 2**31  # From here on, origins are for workers' own notes.
POSITION_BITS = 24  # A position is a record's offset, then an item's place in the record.
_ORIGIN_BITS = 32


def origin_of(posts_epoch: int, partition: int) -> int:
    """Number a partition of the posts topic, apart from those of any topic that it replaced."""
    return posts_epoch << _ORIGIN_BITS | partition


def partition_of(origin: int) -> int:
    """Return the partition of the posts topic that an origin stands for."""
    return origin % 2**_ORIGIN_BITS


def lost_period(last_arrival: float, until: float) -> tuple[float, float]:
    """Date a loss from the last post before it or, failing that, by how long Kafka keeps posts."""
    return last_arrival if 0 < last_arrival <= until else until - TEXT_RETENTION / 1000, until


def restored_gap(last_written: float, now: float) -> Pack:
    """Return the pack that marks the time between a ledger's end in a back-up and its restore."""
    period = lost_period(last_written, now)
    return Pack.of_notes([Note(OWN_ORIGIN + 2, time_ns(), LOST_SINCE_BACKUP, period)])


def unread_gap(view: ClusterView, origin: int, oldest: int, until: float) -> Event | None:
    """Return a gap, unless the ledgers show that every record before `oldest` was read.

    Kafka forgets a group's offsets after a week without workers, and the ledgers do not.
    """
    marks = [report.progress.positions for report in view.reports.values()]
    last = max((mark.get(key, -1) for mark in marks for key in (origin, ~origin)), default=-1)
    if (last >> POSITION_BITS) + 1 >= oldest:
        return None
    start, end = lost_period(view.last_arrival, until)
    return Event(kind="gap", text=LOST_UNREAD, time=start, until=end)
