"""Hands each partition the packs that it lacks, in order, and accounts for those that are gone."""

from collections.abc import Callable

from ...models.primitives import codec
from ..ingest.packs import Note, Pack
from ..kafka.identity_topic import EPOCH_BITS, Deployment
from ..kafka.messages import Receipt
from ..kafka.survey import Extent
from .agents import Record
from .clock import Clock
from .control_channel import ControlChannel
from .counters import Counters
from .faust_internals import Assignment
from .losses import LOST_UNREAD, OWN_ORIGIN, POSITION_BITS, lost_period, partition_of
from .partition_task import PartitionTask


class PackReader:
    """Follows the packs topic for a worker's partitions. The ledger says which pack is next."""

    def __init__(
        self,
        assignment: Assignment,
        deployment: Deployment,
        extent: Callable[[int], Extent],
        control: ControlChannel,
        counters: Counters,
        clock: Clock,
    ) -> None:
        self.whole_from = deployment.ledger_epoch << EPOCH_BITS  # See `Ledger.open`.
        self._base = deployment.epoch << EPOCH_BITS
        self._assignment, self._extent = assignment, extent
        self._control, self._counters, self._clock = control, counters, clock

    def next_offset(self, task: PartitionTask) -> int:
        """Return the offset in Kafka of the first pack that a partition has not merged."""
        return max(task.partition.ledger.next_offset - self._base, 0)

    def lag(self, task: PartitionTask) -> int:
        """Return how many of a partition's packs wait to be merged."""
        number = task.partition.number
        end = max(self._assignment.known_end(number), self._extent(number).end)
        return max(end - self.next_offset(task), 0) if task.loaded else 0

    async def take(self, task: PartitionTask, record: Record) -> None:
        """Merge a record if it is the partition's next pack, or else ask for the one that is."""
        expected = self.next_offset(task)
        if record.offset < expected:
            return
        if record.offset > expected:
            oldest = await self._assignment.oldest(record.partition)
            if oldest < record.offset:
                await self._assignment.seek(record.partition, max(expected, oldest))
                return
            await self._pass_over(task, record.offset, record.timestamp)
        try:
            pack = codec.decode(record.value, Pack)
        except codec.DamagedDataError:
            pack = Pack.of_notes([Note(OWN_ORIGIN, self._base + record.offset, "damaged_pack")])
        erased = await task.add(self._base + record.offset, pack)
        self._counters.events.inc(len(pack.rows))
        if erased:
            await task.until_stored()
            await self._control.send(_receipt(pack, erased))

    async def pass_over_deleted(self, task: PartitionTask) -> None:
        """Report packs that Kafka has deleted, where no newer pack has come to show it."""
        oldest, end = self._extent(task.partition.number)
        if oldest == end > self.next_offset(task):
            await self._pass_over(task, oldest, self._clock.time())

    async def _pass_over(self, task: PartitionTask, oldest: int, until: float) -> None:
        last = self._base + oldest - 1
        period = lost_period(task.partition.report().progress.last_arrival, until)
        # A new epoch reads the topic again from its start, and has its own record of what is lost.
        again = task.partition.ledger.next_offset < self._base
        notes = [] if again else [Note(OWN_ORIGIN + 1, last, LOST_UNREAD, period)]
        await task.add(last, Pack.of_notes(notes))


def _receipt(pack: Pack, erased: dict[int, int]) -> Receipt:
    origins, offsets = pack.origins.tolist(), (pack.positions >> POSITION_BITS).tolist()
    return Receipt([(partition_of(origins[row]), offsets[row], n) for row, n in erased.items()])
