"""Looks after this worker's partitions: loads them, feeds them packs and runs their jobs."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress

import faust
from faust.types import TP, Message

from ...models import codec
from ..board import Board
from ..metrics import Counters
from ..packs import Note, Pack
from ..reports import Report
from ..state.ledger import Store
from ..state.partition import Partition
from ..topics import Topics
from .bus import Bus
from .faust_internals import TablePartition
from .intake import LOST_UNREAD
from .sender import Sender
from .shard import RevokedError, Shard

TICK_SECONDS = 0.05
SCRUB_SECONDS = 3600
_OWN_ORIGIN = 2**31  # Notes made here have an origin that no partition of the posts topic has.


class Keeper:
    def __init__(
        self,
        app: faust.App,
        topics: Topics,
        board: Board,
        bus: Bus,
        sender: Sender,
        counters: Counters,
        new_partition: Callable[[int, Store], Partition],
    ) -> None:
        self.shards: dict[int, Shard] = {}
        self.recovered = False
        self._app, self._topics, self._board, self._bus = app, topics, board, bus
        self._sender, self._counters, self._new_partition = sender, counters, new_partition
        self._next_scrub = time.monotonic() + SCRUB_SECONDS
        self._generation: int | None = None
        self._answered: dict[tuple[Shard, type], object] = {}

    @property
    def stable(self) -> bool:
        """Whether the shards are those that Kafka has assigned, and their tables recovered."""
        return self._generation == self._app.consumer_generation_id and not self._app.rebalancing

    @property
    def lag(self) -> int:
        lag = 0
        for number, shard in self.shards.items():
            with suppress(AssertionError):  # A rebalance has just taken the partition.
                end = self._app.consumer.highwater(TP(self._topics.packs, number)) or 0
                lag += max(end - shard.partition.ledger.next_offset, 0) + (not shard.stored)
        return lag

    def reports(self) -> list[Report]:
        """A partition speaks once it has a model's sums, so a takeover shows no empty figures."""
        reports = [shard.partition.report() for shard in self.shards.values() if shard.loaded]
        return [report for report in reports if report.totals]

    def release_unassigned(self, assigned: set[TP]) -> None:
        for number in list(self.shards):
            if TP(self._topics.packs, number) not in assigned:
                self.shards.pop(number).revoked = True

    async def take(self, message: Message) -> None:
        """The packs agent's work. The ledger decides what comes next, not Kafka's commits."""
        while not self.stable:
            await asyncio.sleep(TICK_SECONDS)
        if not (shard := self.shards.get(message.partition)):
            return
        expected = shard.partition.ledger.next_offset
        if message.offset < expected:
            return
        try:
            pack = codec.decode(message.value or b"", Pack)
        except codec.DamagedDataError:
            pack = Pack.of_notes([Note(_OWN_ORIGIN, message.offset, "damaged_pack")])
        if message.offset > expected:
            oldest = await self._app.consumer.earliest_offsets(message.tp)
            if oldest[message.tp] < message.offset:
                await self._seek(shard, max(expected, oldest[message.tp]))
                return
            lost = message.timestamp, message.timestamp
            pack.notes.append(Note(_OWN_ORIGIN + 1, message.offset, LOST_UNREAD, lost))
        await shard.add(message.offset, pack)
        self._counters.events.inc(len(pack.rows))

    async def run(self) -> None:
        """One job at a time, as a partition requires."""
        while True:
            await asyncio.sleep(TICK_SECONDS)
            with suppress(RevokedError):
                if self._app.rebalancing or not self._app.tables.actives_ready:
                    continue
                if not self.stable:
                    await self._take_over()
                for job in (self._survey, self._tidy):
                    for shard in list(self.shards.values()):
                        await self._urgent_jobs()
                        if self.stable:
                            await job(shard)
                self.recovered |= self.stable
                if time.monotonic() > self._next_scrub:
                    await self._scrub()

    async def _urgent_jobs(self) -> None:
        for job in (self._rescore, self._sample):
            for shard in list(self.shards.values()):
                if self.stable:
                    await job(shard)
            self.recovered |= self.stable

    async def _take_over(self) -> None:
        generation = self._app.consumer_generation_id
        assigned = self._app.assignor.assigned_actives()
        self.release_unassigned(assigned)
        for number in sorted(tp.partition for tp in assigned if tp.topic == self._topics.packs):
            if old := self.shards.get(number):
                if old.loaded and await old.matches_table():
                    continue
                old.revoked = True
            if generation != self._app.consumer_generation_id:
                return
            ledger, tallies = self._tables(number)
            shard = Shard(self._new_partition(number, ledger), ledger, tallies, self._sender)
            self.shards[number] = shard
            shard.partition.adopt(self._board.newest.release.id, self._board.newest.model)
            await shard.load()
        self._answered.clear()
        for shard in list(self.shards.values()):
            await self._seek(shard, shard.partition.ledger.next_offset)
        self._generation = generation

    async def _seek(self, shard: Shard, offset: int) -> None:
        if not self._app.rebalancing and not shard.revoked:
            await self._app.consumer.seek(TP(self._topics.packs, shard.partition.number), offset)

    async def _rescore(self, shard: Shard) -> None:
        board, scorings = self._board, shard.partition.scorings
        for release in scorings.keys() - {board.shown().release.id, board.newest.release.id}:
            if board.newest.release.id in scorings:
                del scorings[release]
        if board.newest.release.id not in scorings:
            await shard.run(shard.partition.rescore(board.newest.release.id, board.newest.model))

    async def _sample(self, shard: Shard) -> None:
        request, campaign = self._bus.sample_request, self._board.newest.release.campaign
        if request and request.campaign == campaign and self._is_new(shard, request):
            for part in await shard.run(shard.partition.sample(request)):
                await self._sender.send(self._topics.samples, codec.encode(part))

    async def _survey(self, shard: Shard) -> None:
        request, partition = self._bus.survey_request, shard.partition
        if request and request.release in partition.scorings and self._is_new(shard, request):
            await self._bus.tell(await shard.run(partition.survey(request)))

    async def _tidy(self, shard: Shard) -> None:
        if (release := self._board.newest.release.id) in shard.partition.scorings:
            await shard.tidy(release, time.time() - self._board.campaign.expire_days * 86400)

    async def _scrub(self) -> None:
        """Erased posts linger in RocksDB's old files, and in partitions that have moved away."""
        self._next_scrub = time.monotonic() + SCRUB_SECONDS
        for number in range(self._board.campaign.partitions):
            for table in self._tables(number):
                if number in self.shards:
                    await asyncio.to_thread(table.compact)
                elif self.stable:
                    table.discard()

    def _tables(self, number: int) -> list[TablePartition]:
        return [TablePartition(self._app.tables[name], number) for name in ("ledger", "tallies")]

    def _is_new(self, shard: Shard, request: object) -> bool:
        new = self._answered.get((shard, type(request))) is not request
        self._answered[shard, type(request)] = request
        return new
