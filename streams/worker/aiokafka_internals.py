"""Every use of what aiokafka does not offer to applications. A test fails if any of it changes."""

import math
import time
from collections import OrderedDict
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import Any, NamedTuple

from aiokafka import AIOKafkaConsumer, TopicPartition
from aiokafka.consumer.fetcher import FetchResult

BRIEF_FETCH_SECONDS, USUAL_FETCH_SECONDS, IDLE_FETCH_SECONDS = 0.1, 0.5, 2
CALM_SECONDS = 3
SETTLING_SECONDS = 3  # For this long after a new assignment, a consumer is likely to seek.
RUNS_AT_ONCE = 64
_BROKER_TIME = 1  # The timestamp type that Kafka calls LogAppendTime.


class Run(NamedTuple):
    """Holds the records that a producer wrote to one partition together."""

    place: TopicPartition
    offsets: Sequence[int]
    values: list[bytes]
    stored: float  # When, by the broker's clock. Infinite if the producer set the time.
    opens_fetch: bool  # Only between two fetches can retention have deleted records unread.


class BulkConsumer(AIOKafkaConsumer):
    """Reads runs of records, since aiokafka's Python for each record costs as much as decoding it.

    aiokafka sees each of Kafka's record batches as one record. So it still checks their CRCs,
    passes over aborted transactions, keeps the positions and follows rebalances.
    """

    async def start(self) -> None:
        """Connect and join the group."""
        await super().start()
        fetcher: Any = self._fetcher
        fetcher._records = _Results(fetcher._records)

    async def runs(self, seconds: float) -> list[Run]:
        """Return some of the runs that have been fetched, waiting this long if there are none."""
        fetched: Any = await self.getmany(timeout_ms=int(1000 * seconds), max_records=RUNS_AT_ONCE)
        return [run for runs in fetched.values() for run in runs]


class _Results(OrderedDict):
    """Takes each partition's part of a fetch, and has it unpacked by the batch."""

    def __setitem__(self, place: TopicPartition, result: Any) -> None:
        if type(result) is FetchResult:
            unpacker: Any = result._partition_records
            batches = _Batches(unpacker._records, unpacker.next_fetch_offset)
            unpacker._records, unpacker._consumer_record = batches, batches.run_of
        super().__setitem__(place, result)


class _Batches:
    """Stands in for aiokafka's `MemoryRecords`."""

    def __init__(self, batches: Any, position: int) -> None:
        self.has_next, self._next, self._position = batches.has_next, batches.next_batch, position
        self._first = True

    def next_batch(self) -> Any:
        """Return the next batch. One that ends a transaction is left for aiokafka to read."""
        batch = self._next()
        return batch if batch.is_control_batch else _Whole(batch, self._position)

    def run_of(self, place: TopicPartition, whole: _Whole) -> Run:
        """Return a batch's records, once aiokafka has accepted it."""
        records, first = whole.records, whole.records[0]
        offsets: Sequence[int] = range(first.offset, whole.offset + 1)
        if len(offsets) != len(records):  # Compaction has taken some.
            offsets = [record.offset for record in records]
        stored = first.timestamp / 1000 if first.timestamp_type == _BROKER_TIME else math.inf
        opens_fetch, self._first = self._first, False
        return Run(place, offsets, [record.value or b"" for record in records], stored, opens_fetch)


class _Whole:
    """Stands in for a batch, and for its one record, which holds all of the real ones."""

    def __init__(self, batch: Any, position: int) -> None:
        self._batch, self._position = batch, position

    def __getattr__(self, name: str) -> Any:
        return getattr(self._batch, name)

    def __iter__(self) -> Iterator[_Whole]:
        self.records = list(self._batch)
        if self.records and self.records[0].offset < self._position:
            self.records = [record for record in self.records if record.offset >= self._position]
        if self.records:
            self.offset = self.records[-1].offset
            yield self


def pace_fetches(
    consumer: Any,
    topics: Collection[str],
    idle_seconds: float = IDLE_FETCH_SECONDS,
    calm_seconds: float = CALM_SECONDS,
    busy: Callable[[], bool] = lambda: False,
) -> None:
    """Let a started consumer's fetches wait at the broker for long only while it is idle.

    A waiting fetch holds up every other request, and any partition that it left out because its
    records were unread. Idle means not `busy`, and no record of `topics` for `calm_seconds`.
    """
    fetcher, latest, settled, calm = consumer._fetcher, None, 0.0, 0.0
    plan = type(fetcher)._get_actions_per_node

    def paced(assignment: Any) -> Any:
        nonlocal latest, settled, calm
        now = time.monotonic()
        if assignment is not latest or busy():
            latest, settled = assignment, now + SETTLING_SECONDS
        if unread := any(place.topic in topics for place in fetcher._records):
            calm = now + calm_seconds
        wait = USUAL_FETCH_SECONDS if now < calm else idle_seconds
        wait = BRIEF_FETCH_SECONDS if unread or now < settled else wait
        fetcher._fetch_max_wait_ms, fetcher._fetcher_timeout = int(1000 * wait), 2 * wait
        return plan(fetcher, assignment)

    fetcher._get_actions_per_node = paced
