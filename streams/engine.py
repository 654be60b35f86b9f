"""The embedded runner: the workers' stages in one process, with no broker."""

import time
from collections.abc import Callable, Generator, Iterator, Sequence
from functools import partial
from itertools import chain

from ..models.campaign.schema import Campaign
from ..models.discovery.explain import Answer, explain
from ..models.features.featurizer import Featurizer
from ..models.methods import featurizer_of
from ..models.methods.sample import Sample
from ..models.primitives.cores import in_threads
from .ingest.events import Event, Skip
from .ingest.packs import BATCH_ITEMS
from .ingest.prepared import Names, Prepared, Preparer
from .ingest.pseudonyms import ReplayPseudonyms
from .ingest.runs import Delivery, Runs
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
from .state.spooled_store import SpooledStore
from .training.model_version import LoadedModel, ModelVersion, train
from .training.sampling import SamplePart, SampleRequest, assemble
from .training.term_names import names_among

type Job[Result] = Generator[None, None, Result] | Iterator[None]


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
        self._pseudonyms = ReplayPseudonyms()
        self._sheets, self._codebook = sheets, codebook_of(sheets, self._pseudonyms)
        self._featurizer = featurizer or featurizer_of(campaign)
        self._preparer = Preparer(campaign, self._featurizer, keep_names)
        self._ids = InputIds(campaign.partitions) if keep_names else None
        self._names: list[Names] = []
        self._sources: dict[int, str] = {}
        self._stores = [SpooledStore() for _ in range(campaign.partitions)]
        self._waiting: list[Event | Skip] = []
        self._runs = Runs(campaign.partitions)
        self._open(campaign)

    def add(self, batch: Sequence[Event | Skip] | Prepared) -> None:
        """Take in events. How they are divided between calls has no effect on the figures."""
        if not isinstance(batch, Prepared):
            self._waiting += batch
            if len(self._waiting) >= BATCH_ITEMS // 2:
                self._prepare_waiting()
            return
        self._prepare_waiting()
        if len(batch.names.terms):
            self._names.append(batch.names)
        self._sources |= batch.sources
        if self._ids and batch.ids:
            self._ids.remember(batch.rows, batch.ids)
        self._merge(self._runs.add(batch))

    def retrain(self, campaign: Campaign | None = None, *, analysed: bool = True) -> None:
        """Train a model. Given another campaign, first load the posts again as a restart would."""
        if campaign and campaign != self._view.campaign:
            self._open(campaign)
        request, parts = self._draw()
        view, naming = self._view, partial(names_among, self._names)
        previous = view.newest.version
        given = view.campaign, request, parts, naming, previous, self._codebook
        view.add_version(train(*given, analysed=analysed, meanwhile=self._score))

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
        return assemble(parts, request.thresholds, partial(names_among, self._names))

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
        return Exports(view.campaign, view.newest, self._partitions, self._ids, self._sources)

    def accounts(self) -> Iterator[AccountRow]:
        """Yield the verdict on each account."""
        return self.exports().account_rows()

    def posts(self) -> Iterator[PostRow]:
        """Yield the verdict on each post."""
        return self.exports().post_rows()

    def _merge(self, deliveries: Iterator[Delivery]) -> None:
        for number, pack, term_sets in deliveries:
            ledger = self._partitions[number].ledger
            self._partitions[number].add(ledger.next_offset, pack, term_sets)
            while ledger.writes:
                self._stores[number].put(*ledger.writes.pop(0))

    def _prepare_waiting(self) -> None:
        items, self._waiting = self._waiting, []
        for start in range(0, len(items), BATCH_ITEMS):
            self.add(self._preparer.prepare(items[start : start + BATCH_ITEMS]))

    def _each[Result](self, job: Callable[[Partition], Job[Result]]) -> list[Result]:
        """Threads only get in each other's way where there is little to do."""
        spread = in_threads if self._runs.many else map
        return list(spread(finish, map(job, self._partitions)))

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
        return request, list(chain.from_iterable(self._each(lambda p: p.sample(request))))

    def _current(self) -> ClusterView:
        """Scoring waits for a training or a question, so a replay scores each post once."""
        view = self._view
        self._score(view.newest)
        self._heartbeat()
        if (request := view.aggregates_request()) != view.trends.request:
            for aggregates in self._each(lambda p: p.aggregate(request)):
                view.add_aggregates(aggregates)
            self._heartbeat()  # Slow aggregation would leave the reports looking stale.
        return view

    def _score(self, loaded: LoadedModel) -> None:
        if loaded.version.id not in self._partitions[0].scorings:
            for partition in self._partitions:
                partition.scorings.clear()
            self._each(lambda p: p.rescore(loaded.version.id, loaded.model))

    def _heartbeat(self) -> None:
        self._prepare_waiting()
        self._merge(self._runs.flush())
        reports, now = [partition.report() for partition in self._partitions], time.time()
        self._view.add_heartbeat(
            Heartbeat("", self._view.newest.version.fingerprint, now, reports), now
        )


def finish[Result](job: Job[Result]) -> Result:
    """Run one of a partition's jobs without pausing."""
    while True:
        try:
            next(job)
        except StopIteration as end:
            return end.value
