"""The agents' stage: one partition's posts, from a pack to the sums that it reports.

Long jobs are generators, which pause every few milliseconds. Packs may be added during a pause,
but only one job may be under way.
"""

from collections.abc import Generator, Iterator

import numpy as np

from ...models.arrays import Indices
from ...models.bags import Bags
from ...models.campaign import Campaign
from ...models.featurizer import Featurizer
from ...models.keywords import Keywords, keyword_term
from ...models.methods.base import Model
from ..packs import Pack
from ..pseudonyms import Pseudonyms
from ..reports import Progress, Report, SamplePart, SampleRequest, Survey, SurveyRequest
from .erasure import Eraser, trimmed
from .holdings import Holdings, Merged
from .ledger import Entry, Ledger, Store
from .progress import advance
from .rows import RowKind
from .sampling import Strata, in_parts
from .scoring import Scoring
from .survey import survey


class Partition:
    def __init__(
        self,
        number: int,
        campaign: Campaign,
        pseudonyms: Pseudonyms,
        featurizer: Featurizer,
        store: Store,
    ) -> None:
        self.number = number
        self.ledger = Ledger(store)
        self.holdings = Holdings()
        self.eraser = Eraser(self.ledger, self.holdings)
        self.scorings: dict[int, Scoring] = {}  # By release id. Two while the model changes.
        self._campaign = campaign
        self._featurizer = featurizer
        self._progress = Progress()
        self._seeds = Keywords.seeds(campaign)
        self._strata = Strata(self.holdings, len(campaign.factions))
        seeds = [seed.strip() for faction in campaign.factions.values() for seed in faction.seeds]
        names = [seed for seed in seeds if seed.startswith("@")]
        self._writers = dict(zip(pseudonyms.handles(names), map(keyword_term, names), strict=True))

    def adopt(self, release: int, model: Model) -> None:
        """Choose a model before loading, which saves a second pass over the ledger."""
        self.scorings[release] = Scoring(model, self.holdings)
        self.scorings[release].complete = True

    def load(self, keys: list[bytes]) -> Iterator[None]:
        for entry in self.ledger.open(keys):
            self._merge(entry)
            self.eraser.expired += entry.expired
            yield
        self.eraser.needed = True  # A crash may have cut an erasure short.

    def add(self, offset: int, pack: Pack) -> None:
        progress, first_time = advance(self._progress, pack)
        rows = pack.rows.copy()
        rows["copies"] *= first_time
        entry = Entry(
            rows, self._featurizer.bags(pack.texts, pack.languages, pack.sources), progress
        )
        merged = self._merge(entry)
        self.ledger.append(offset, trimmed(entry, self.holdings, merged.won))

    def expire(self, cutoff: float) -> None:
        slots, keys = self.holdings.expire(cutoff)
        self._vacate(slots)
        self.eraser.note_expired(keys)

    def rescore(self, release: int, model: Model) -> Iterator[None]:
        """Judge every post again. Other scorings go on reporting meanwhile."""
        scoring = self.scorings[release] = Scoring(model, self.holdings)
        for entry in self._entries():
            scoring.score(*self._posts(entry, np.arange(len(entry.rows))))
            yield
        scoring.tallies.total()
        scoring.complete = True

    def sample(self, request: SampleRequest) -> Generator[None, None, list[SamplePart]]:
        drawn, found = self._strata.draw(request.thresholds), []
        for entry in self._entries():
            # Looking up only the drawn keys spares a search for every post held.
            slots, rows, bags = self._posts(
                entry, np.flatnonzero(drawn.find(entry.rows["key"]) >= 0)
            )
            drawn.release(drawn.find(rows["key"]))
            found.append((rows, bags, self._strata.of(slots)))
            yield
        return in_parts(request, self.number, found)

    def survey(self, request: SurveyRequest) -> Generator[None, None, Survey]:
        scoring = self.scorings[request.release]
        sums = yield from survey(self._campaign, self.holdings, scoring, request.end)
        return Survey(request, self.number, *sums)

    def report(self) -> Report:
        holdings = self.holdings
        return Report(
            partition=self.number,
            packs=self.ledger.next_offset,
            progress=self._progress,
            counted=holdings.counted,
            duplicate=holdings.duplicate,
            expired=self.eraser.expired,
            digest=holdings.digest,
            dated=holdings.dated,
            latest=holdings.latest,
            census=self._strata.tallies.total(),
            totals={
                release: scoring.tallies.total()
                for release, scoring in self.scorings.items()
                if scoring.complete
            },
        )

    def _merge(self, entry: Entry) -> Merged:
        self._progress = entry.progress
        merged = self.holdings.merge(entry.rows)
        self._vacate(merged.vacated)
        slots, rows, bags = self._select(entry, merged.won, merged.slots)
        self._strata.note(slots, self._seeds.labels(bags))
        for scoring in self.scorings.values():
            scoring.score(slots, rows, bags)
        return merged

    def _vacate(self, slots: Indices) -> None:
        self.eraser.needed |= len(slots) > 0
        for view in (self._strata, *self.scorings.values()):
            view.tallies.set(slots, None)

    def _entries(self) -> Iterator[Entry]:
        return map(self.ledger.read, self.ledger.batches())

    def _posts(self, entry: Entry, among: Indices) -> tuple[Indices, np.ndarray, Bags]:
        """Those of the entry's rows that are posts now held."""
        positions, slots = self.holdings.current(entry.rows.take(among))
        # A post that was evicted and then came again is in the ledger twice.
        slots, first = np.unique(slots, return_index=True)
        return self._select(entry, among[positions[first]], slots)

    def _select(
        self, entry: Entry, positions: Indices, slots: Indices
    ) -> tuple[Indices, np.ndarray, Bags]:
        """The posts among these rows, as models see them."""
        order = np.argsort(positions)
        order = order[entry.rows["kind"][positions[order]] == RowKind.POST]
        rows, bags = entry.rows, entry.bags
        if len(order) < len(rows):
            rows, bags = rows.take(positions[order]), bags.take(positions[order])
        return slots[order], rows, self._with_writers(rows, bags)

    def _with_writers(self, rows: np.ndarray, bags: Bags) -> Bags:
        """Writing as a seed account counts as reposting it does."""
        if not self._writers:
            return bags
        written = np.flatnonzero(np.isin(rows["handle"], list(self._writers)))
        if not len(written):
            return bags
        terms = np.array([self._writers[handle] for handle in rows["handle"][written]], np.uint32)
        return Bags.from_pairs(
            np.append(bags.rows(), written), np.append(bags.terms, terms), len(bags)
        )
