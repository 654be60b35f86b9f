"""The embedded runner: the workers' stages in one process, with no broker."""

import time
from collections.abc import Generator, Iterator, Sequence
from tempfile import SpooledTemporaryFile
from typing import TypeVar

import numpy as np

from ..models.campaign.schema import Campaign
from ..models.discovery.explain import Answer, explain
from ..models.features.featurizer import Featurizer
from ..models.methods import featurizer_of
from ..models.methods.sample import Sample
from .ingest.events import Event, Skip
from .ingest.packs import BATCH_ITEMS, Batch, Packer
from .ingest.pseudonyms import Pseudonyms
from .results.cluster_view import ClusterView
from .results.exports import AccountRow, Exports, PostRow
from .results.heartbeat import Heartbeat
from .results.input_ids import InputIds
from .results.shares import Series
from .results.summarise import summarise
from .results.summary import Summary
from .sheets.codebook import codebook_of
from .sheets.reader import Sheet
from .state.partition import Partition
from .training.model_version import ModelVersion, train
from .training.sampling import SamplePart, SampleRequest, assemble

# A replay's pseudonyms never leave its process. They decide the order in which sums are made,
# so a fixed key is what makes its figures repeat to the last digit.
_KEY = "replay"

Result = TypeVar("Result")


class Engine:
    """Runs a campaign over posts in this process: add them, retrain, and ask for the figures."""

    ready = True

    def __init__(
        self,
        campaign: Campaign,
        *,
        keep_names: bool = False,
        featurizer: Featurizer | None = None,
        sheets: Sequence[Sheet] = (),
    ) -> None:
        """`keep_names` remembers the input's ids, which the exports need."""
        self._pseudonyms = Pseudonyms(_KEY)
        self._sheets, self._codebook = sheets, codebook_of(sheets, self._pseudonyms)
        self._featurizer = featurizer or featurizer_of(campaign)
        self._featurizer.sources = {} if keep_names else None
        self._packer = Packer(campaign, self._pseudonyms)
        self._ids = InputIds() if keep_names else None
        self._stores = [_Spool() for _ in range(campaign.partitions)]
        self._waiting: list[Event | Skip] = []
        self._read = 0
        self._open(campaign)

    def add(self, items: Sequence[Event | Skip]) -> None:
        """Take in events. How they are divided between calls has no effect on the figures."""
        self._waiting += items
        full = len(self._waiting) - len(self._waiting) % BATCH_ITEMS
        for start in range(0, full, BATCH_ITEMS):
            self._ingest(self._waiting[start : start + BATCH_ITEMS])
        del self._waiting[:full]

    def retrain(self, campaign: Campaign | None = None) -> None:
        """Train a model. Given another campaign, first load the posts again as a restart would."""
        if campaign and campaign != self._view.campaign:
            self._open(campaign)
        request, parts = self._draw()
        view, names = self._view, self._featurizer.names
        previous = view.newest.version
        view.add_version(train(view.campaign, request, parts, names, previous, self._codebook))

    def check_sheets(self) -> None:
        """Raise InputError if a sheet was drawn from other posts than those added."""
        self._heartbeat()
        for sheet in self._sheets:
            found = (
                sheet.recognised(p.post_index.rows, self._pseudonyms) for p in self._partitions
            )
            sheet.refuse_another_archive(sum(int(rows.sum()) for rows in found))

    @property
    def version(self) -> ModelVersion:
        """The newest model, as it is stored."""
        return self._view.newest.version

    def sample(self) -> Sample:
        """Draw the accounts that a retraining would learn from."""
        request, parts = self._draw()
        return assemble(parts, request.thresholds, self._featurizer.names)

    def summary(self) -> Summary:
        """Give the figures for all the posts added, under the newest model."""
        return summarise(self._current(), time.time(), live=False)

    def series(self) -> Series:
        """Give the shares over time, under the newest model."""
        return self._current().trends.series

    def classify(self, text: str) -> Answer:
        """Give one text's faction and the reasons, under the newest model."""
        return explain(self._view.campaign, self._view.newest.model, text)

    def exports(self) -> Exports:
        """Give access to the verdict on each account and post. It needs `keep_names`."""
        assert self._ids, "needs keep_names"
        view = self._current()
        return Exports(
            view.campaign, view.newest, self._partitions, self._ids, self._featurizer.sources or {}
        )

    def accounts(self) -> Iterator[AccountRow]:
        """Yield the verdict on each account."""
        return self.exports().account_rows()

    def posts(self) -> Iterator[PostRow]:
        """Yield the verdict on each post."""
        return self.exports().post_rows()

    def _ingest(self, items: list[Event | Skip]) -> None:
        count, self._read = len(items), self._read + len(items)
        positions = np.arange(self._read - count, self._read)
        batch = Batch(items, np.zeros(count, np.int32), positions, np.full(count, time.time()))
        packs = list(self._packer.pack(batch))
        for number, pack in packs:
            ledger = self._partitions[number].ledger
            self._partitions[number].add(ledger.next_offset, pack)
            while ledger.writes:
                self._stores[number].put(*ledger.writes.pop(0))
        if self._ids and items:
            self._ids.remember(items, self._read - count, packs)

    def _open(self, campaign: Campaign) -> None:
        self._view = ClusterView(campaign, live=False)
        self._partitions = [
            Partition(number, campaign, self._pseudonyms, self._featurizer, store, self._codebook)
            for number, store in enumerate(self._stores)
        ]
        for partition, store in zip(self._partitions, self._stores, strict=True):
            finish(partition.load(list(store.places)))

    def _draw(self) -> tuple[SampleRequest, list[SamplePart]]:
        self._heartbeat()
        request = self._view.sample_request()
        return request, [part for p in self._partitions for part in finish(p.sample(request))]

    def _current(self) -> ClusterView:
        """Scoring waits until someone asks, so a replay scores each post once."""
        view, newest = self._view, self._view.newest
        for partition in self._partitions:
            if newest.version.id not in partition.scorings:
                partition.scorings.clear()
                finish(partition.rescore(newest.version.id, newest.model))
        self._heartbeat()
        if (request := view.aggregates_request()) != view.trends.request:
            for partition in self._partitions:
                view.add_aggregates(finish(partition.aggregate(request)))
            self._heartbeat()  # Slow aggregation would leave the reports looking stale.
        return view

    def _heartbeat(self) -> None:
        items, self._waiting = self._waiting, []
        self._ingest(items)
        reports, now = [partition.report() for partition in self._partitions], time.time()
        self._view.add_heartbeat(
            Heartbeat("", self._view.newest.version.fingerprint, now, reports), now
        )


def finish(job: Generator[None, None, Result] | Iterator[None]) -> Result:
    """Run one of a partition's jobs without pausing."""
    while True:
        try:
            next(job)
        except StopIteration as end:
            return end.value


class _Spool:
    """Stores ledger entries, in an unnamed temporary file once they outgrow memory."""

    def __init__(self) -> None:
        self.places: dict[bytes, tuple[int, int]] = {}
        self._file = SpooledTemporaryFile(16 * 2**20)  # noqa: SIM115

    def put(self, key: bytes, value: bytes | None) -> None:
        if value:
            self.places[key] = self._file.seek(0, 2), self._file.write(value)

    def get(self, key: bytes) -> bytes:
        start, size = self.places[key]
        self._file.seek(start)
        return self._file.read(size)

    def __del__(self) -> None:
        self._file.close()
