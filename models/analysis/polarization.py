"""How far apart the factions are, in their words and in whom they repost.

Sides come from seeds alone, and only posts with no seed are read. Sides that were inferred from
words would always differ in words.
"""

import numpy as np

from ..measures.intervals import Z
from ..measures.verdicts import UNDECIDED
from ..primitives.arrays import Indices, distinct
from ..text.terms import Kind, Vocabulary, of_kind
from .observed import FEWEST_ACCOUNTS, Observed
from .separation import Giveaways, audiences, giveaways, separations
from .shapes import Measure, Pair, Polarization, Positions, Reposting, Separation

MEASURES = {"language": (Kind.STEM, Kind.HASHTAG, Kind.EMOJI), "reposts": (Kind.REPOST,)}
NOUNS = {"language": "words", "reposts": "reposts"}
CLEAR = 2.24  # Standard errors. Two measures are tested, and 5% is shared between them.
POSITION_BINS = 25


class Sides:
    """Measures polarization among the seeded accounts' other posts."""

    def __init__(self, observed: Observed) -> None:
        self._observed, sample = observed, observed.sample
        seeded = observed.sides[sample.account] != UNDECIDED
        read = seeded & ~observed.seeds.any(axis=1) & (observed.burst < 0)
        posts = observed.by_time[read[observed.by_time]]
        term_sets = sample.term_sets.take(posts)
        self._uses = {}
        for name, wanted in MEASURES.items():
            kept = term_sets.keep(of_kind(term_sets.terms, *wanted))
            used = posts[kept.rows()]
            terms = Vocabulary(distinct(kept.terms)).columns(kept.terms)
            self._uses[name] = observed.times[used], sample.account[used], terms

    def overall(self) -> Polarization:
        """Measure over all the posts, with pairs, the trend, positions and who reposts whom."""
        names = self._observed.campaign.faction_names
        uses = {name: self._giveaways(name, slice(None)) for name in MEASURES}
        found = {name: separations(use) for name, use in uses.items()}
        pairs = [
            Pair(
                factions=(names[a], names[b]),
                **{name: found[name][1].get((a, b)) or self._lacking(name) for name in MEASURES},
            )
            for a, b in sorted({pair for _, pairs in found.values() for pair in pairs})
        ]
        return Polarization(
            language=found["language"][0] or self._lacking("language"),
            reposts=found["reposts"][0] or self._lacking("reposts"),
            pairs=pairs if len(names) > 2 else [],
            trend=self._trend(),
            positions=self._positions(),
            reposting=self._reposting(uses["reposts"]),
        )

    def between(self, start: float, end: float) -> Separation:
        """Measure over the posts after one time, up to another."""
        measures = {}
        for name, (times, _, _) in self._uses.items():
            span = slice(*times.searchsorted([start, end], "right"))
            measures[name] = self._measured(name, span) or self._lacking(name)
        return Separation(**measures)

    def _giveaways(self, name: str, span: slice) -> Giveaways:
        _, account, terms = self._uses[name]
        factions = len(self._observed.campaign.factions)
        return giveaways(account[span], terms[span], self._observed.sides, factions)

    def _measured(self, name: str, span: slice) -> Measure | None:
        if span.stop - span.start < 2 * FEWEST_ACCOUNTS:
            return None
        return separations(self._giveaways(name, span))[0]

    def _lacking(self, name: str) -> Measure:
        if name == "reposts" and not self._observed.is_repost.any():
            return Measure(reason="No post is a repost.")
        what = "reposted what others did" if name == "reposts" else "also posted without a seed"
        return Measure(
            reason=f"It takes two factions with {FEWEST_ACCOUNTS} seeded accounts that {what}."
        )

    def _trend(self) -> str | None:
        """Say which measures clearly rose, and which clearly fell."""
        changes: dict[str, list[str]] = {}
        for name, noun in NOUNS.items():
            if change := self._clear_change(name):
                word = "rose" if change[1] > change[0] else "fell"
                changes.setdefault(word, []).append(
                    f"in {noun} from {change[0]:.2f} to {change[1]:.2f}"
                )
        sentences = (
            f"Polarization {word} between the earlier and the later half of the posts: "
            f"{', and '.join(parts)}."
            for word, parts in changes.items()
        )
        return " ".join(sentences) or None

    def _clear_change(self, name: str) -> list[float] | None:
        """A measure in the two halves of the dated posts, if they clearly differ."""
        times = self._uses[name][0]
        if not (dated := int(np.isfinite(times).sum())):
            return None
        middle = int(times.searchsorted(times[dated // 2]))
        halves = self._measured(name, slice(0, middle)), self._measured(name, slice(middle, dated))
        if not all(halves):
            return None
        value, low, high = np.array([(m.value, m.low, m.high) for m in halves if m]).T
        errors = np.maximum(high - value, value - low) / Z
        return value.tolist() if abs(value[1] - value[0]) > CLEAR * np.linalg.norm(errors) else None

    def _reposting(self, uses: Giveaways) -> dict[str, Reposting]:
        names = self._observed.campaign.faction_names
        sizes: Indices = np.bincount(uses.side, minlength=len(names))
        return {
            name: Reposting(dict(zip(names, row, strict=False)), row[-1])
            for name, size, row in zip(names, sizes, audiences(uses).round(4).tolist(), strict=True)
            if size >= FEWEST_ACCOUNTS and any(row) and (sizes >= FEWEST_ACCOUNTS).sum() > 1
        }

    def _positions(self) -> Positions | None:
        observed = self._observed
        if not observed.placing:
            return None
        positions, typical = observed.placing.positions(observed.own(observed.tallies))
        placed = np.isfinite(positions)
        if placed.sum() < 2 * FEWEST_ACCOUNTS:
            return None
        # Outer bins that held much of what lies beyond them would look like humps.
        reach = max(np.ceil(np.quantile(np.abs(positions[placed]), 0.995)), 2)
        edges = np.linspace(-reach, reach, POSITION_BINS + 1)
        counts = np.histogram(
            positions[placed].clip(-reach, reach), edges, weights=observed.sample.weight[placed]
        )[0]
        return Positions(
            edges=edges.round(2).tolist(),
            parts=(counts / counts.sum()).round(4).tolist(),
            factions=dict(
                zip(
                    observed.campaign.factions, typical.astype(float).round(2).tolist(), strict=True
                )
            ),
        )
