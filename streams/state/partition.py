"""The agents' stage: one partition's posts, from a pack to the sums that it reports.

Long jobs are generators, which pause every few milliseconds. Packs may be added during a pause,
but only one job may be under way.
"""

from collections.abc import Generator, Iterator

import numpy as np

from ...models.campaign.schema import Campaign
from ...models.features.featurizer import Featurizer
from ...models.features.keywords import NEUTRAL_AUTHOR, Keywords, keyword_term
from ...models.methods.base import Model
from ...models.primitives.arrays import Indices, distinct
from ...models.text.term_sets import TermSets
from ..ingest.packs import Pack
from ..ingest.pseudonyms import Pseudonyms
from ..ingest.rows import RowKind, join_rows
from ..sheets.codebook import Codebook
from ..training.sampling import SamplePart, SampleRequest, in_parts
from .aggregates import Aggregates, AggregatesRequest, aggregate
from .erasure import Eraser, trimmed
from .ledger import Entry, Ledger, Store
from .post_index import Merged, PostIndex
from .progress import Progress, advance
from .report import PartitionReport
from .scoring import Scoring
from .strata import Strata


class Partition:
    """Holds the posts of one share of the accounts, and keeps their sums under each model."""

    def __init__(
        self,
        number: int,
        campaign: Campaign,
        pseudonyms: Pseudonyms,
        featurizer: Featurizer,
        store: Store,
        codebook: Codebook | None = None,
    ) -> None:
        self.number = number
        self.ledger = Ledger(store)
        seeds = [seed.strip() for faction in campaign.factions.values() for seed in faction.seeds]
        marks = {seed: keyword_term(seed) for seed in seeds if seed.startswith("@")}
        marks |= {n: NEUTRAL_AUTHOR for n in map(str.strip, campaign.neutral) if n.startswith("@")}
        handles = pseudonyms.handles(marks).tolist()
        self._writers = dict(zip(handles, marks.values(), strict=True))
        self.post_index = PostIndex(handles)
        self.eraser = Eraser(self.ledger, self.post_index)
        self.scorings: dict[int, Scoring] = {}  # By model version id. Two while the model changes.
        self._campaign = campaign
        self._featurizer = featurizer
        self._codebook = codebook
        self._progress = Progress()
        self._seeds = Keywords.seeds(campaign)
        self._strata = Strata(self.post_index, len(campaign.factions))

    def adopt(self, version: int, model: Model) -> None:
        """Choose a model before loading, which saves a second pass over the ledger."""
        self.scorings[version] = Scoring(model, self.post_index, self._codebook)
        self.scorings[version].complete = True

    def load(self, keys: list[bytes], whole_from: int = 0) -> Iterator[None]:
        """Index the stored entries that have these keys, pausing after each."""
        for entry in self.ledger.open(keys, whole_from):
            self._merge(entry)
            self.eraser.expired += entry.expired
            yield
        self.eraser.needed = True  # A crash may have cut an erasure short.

    def add(self, offset: int, pack: Pack, term_sets: TermSets | None = None) -> None:
        """Merge the pack at this offset, and queue its entry for the ledger.

        `term_sets` stands in for the pack's texts, if they have been through a featurizer already.
        """
        if term_sets is None:
            term_sets = self._featurizer.term_sets(pack.texts, pack.languages, pack.sources)
        progress, first_time = advance(self._progress, pack)
        rows = join_rows([pack.rows])
        rows["copies"] *= first_time
        entry = Entry(rows, term_sets, progress)
        parts = [trimmed(p, self.post_index, self._merge(p).won) for p in entry.in_parts()]
        self.ledger.append(offset, parts)

    def expire(self, cutoff: float) -> None:
        """Let go of the posts that arrived before the cutoff."""
        slots, keys = self.post_index.expire(cutoff)
        self._vacate(slots)
        self.eraser.note_expired(keys)

    def rescore(self, version: int, model: Model) -> Iterator[None]:
        """Judge every post again. Other scorings go on reporting meanwhile."""
        scoring = self.scorings[version] = Scoring(model, self.post_index, self._codebook)
        for entry in self._entries():
            scoring.score(*self._posts(entry))
            yield
        scoring.tallies.total()
        scoring.complete = True

    def sample(self, request: SampleRequest) -> Generator[None, None, list[SamplePart]]:
        """Draw this partition's part of a training sample."""
        drawn, found = self._strata.draw(request.thresholds, self._codebook), []
        sighting = self._strata.sighting(self._codebook) if self._codebook else None
        for entry in self._entries():
            # Looking up only the drawn keys spares a search for every post held.
            slots, rows, term_sets = self._posts(
                entry, np.flatnonzero(drawn.find(entry.rows["key"]) >= 0)
            )
            drawn.free(drawn.find(rows["key"]))
            found.append((rows, term_sets, self._strata.of(slots)))
            yield
        return in_parts(request, self.number, found, sighting)

    def aggregate(self, request: AggregatesRequest) -> Generator[None, None, Aggregates]:
        """Sum this partition's accounts over time and by region."""
        scoring = self.scorings[request.version_id]
        sums = yield from aggregate(self._campaign, self.post_index, scoring, request)
        return Aggregates(request, self.number, *sums)

    def report(self) -> PartitionReport:
        """Return the partition's counts, and its totals under each model that it has applied."""
        post_index = self.post_index
        # Other sheets call for a new model just as other posts do.
        codes = self._codebook.digest if self._codebook and post_index.counted else 0
        return PartitionReport(
            partition=self.number,
            packs=self.ledger.next_offset,
            progress=self._progress,
            counted=post_index.counted,
            duplicate=post_index.duplicate,
            expired=self.eraser.expired,
            digest=(post_index.digest + codes) % 2**64,
            dated=post_index.dated,
            earliest=post_index.earliest,
            latest=post_index.latest,
            census=self._strata.tallies.total(),
            totals={
                version: scoring.tallies.total()
                for version, scoring in self.scorings.items()
                if scoring.complete
            },
        )

    def _merge(self, entry: Entry) -> Merged:
        self._progress = entry.progress
        merged = self.post_index.merge(entry.rows)
        self._vacate(merged.vacated)
        slots, rows, term_sets = self._select(entry, merged.won, merged.slots)
        self._strata.note(slots, self._seeds.labels(term_sets))
        for scoring in self.scorings.values():
            scoring.score(slots, rows, term_sets)
        return merged

    def _vacate(self, slots: Indices) -> None:
        self.eraser.needed |= len(slots) > 0
        for view in (self._strata, *self.scorings.values()):
            view.tallies.set(slots, None)

    def _entries(self) -> Iterator[Entry]:
        return map(self.ledger.read, self.ledger.batches())

    def _posts(
        self, entry: Entry, among: Indices | None = None
    ) -> tuple[Indices, np.ndarray, TermSets]:
        """Those of the entry's rows, or of some of them, that are posts now held."""
        positions, slots = self.post_index.current(
            entry.rows if among is None else entry.rows.take(among)
        )
        if len(distinct(slots)) < len(slots):  # A post was evicted, and then came again.
            slots, first = np.unique(slots, return_index=True)
            positions = positions[first]
        return self._select(entry, positions if among is None else among[positions], slots)

    def _select(
        self, entry: Entry, positions: Indices, slots: Indices
    ) -> tuple[Indices, np.ndarray, TermSets]:
        """The posts among these rows, as models see them."""
        order = np.argsort(positions)
        order = order[entry.rows["kind"][positions[order]] == RowKind.POST]
        rows, term_sets = entry.rows, entry.term_sets
        if len(order) < len(rows):
            rows, term_sets = rows.take(positions[order]), term_sets.take(positions[order])
        return slots[order], rows, self._with_writers(rows, term_sets)

    def _with_writers(self, rows: np.ndarray, term_sets: TermSets) -> TermSets:
        """Writing as a seed account counts as reposting it does. Neutral authors get a mark."""
        if not self._writers:
            return term_sets
        written = np.flatnonzero(np.isin(rows["handle"], list(self._writers)))
        if not len(written):
            return term_sets
        terms = np.array([self._writers[handle] for handle in rows["handle"][written]], np.uint32)
        return TermSets.from_pairs(
            np.append(term_sets.rows(), written), np.append(term_sets.terms, terms), len(term_sets)
        )
