"""What moved in a window: the terms that surged, and whether accounts or minds changed."""

from dataclasses import dataclass

import numpy as np

from ..primitives.arrays import Floats, Indices, distinct, numbered, places_in_runs
from ..text.terms import Kind, Vocabulary, kinds, of_kind, sorted_terms
from .observed import FEWEST_ACCOUNTS, Observed, moment
from .shapes import Split, Story, Surge
from .timeline import Timeline

KINDS = {Kind.HASHTAG: "hashtag", Kind.STEM: "term", Kind.REPOST: "repost"}
SURGE_RATIO = 2.5  # Times the users that the window before would lead one to expect.
SURGE_ERRORS = 4  # Standard errors. Thousands of terms are tested.
EACH_KIND, MOST_SURGES = 3, 18
SMALLEST_WINDOW = 2 * FEWEST_ACCOUNTS
NOT_ALIKE = (
    "The window before is empty, or one of the two is cut by a gap or the start of the data."
)


@dataclass(frozen=True)
class Active:
    """The accounts that posted in one window."""

    accounts: Indices
    ballots: Floats  # By their posts in the window alone, times the accounts' weights.
    sizes: Floats  # How many are in each group: the undecided first, then the factions.
    cells: Indices  # The pairs of a group and a term that occur, in order,
    users: Floats  # how many accounts of the stream each stands for,
    witnesses: Indices  # and how many of the sample.


class Stories:
    """Tells the story of any window from a sample."""

    def __init__(self, observed: Observed, timeline: Timeline) -> None:
        self._observed, self._timeline, sample = observed, timeline, observed.sample
        self._posts = observed.in_order(np.arange(len(observed.times)))
        self._times, self._windows = observed.times[self._posts], {}
        named = sorted_terms(sample.names)
        self._terms = named[of_kind(named, *KINDS)]
        uses = sample.term_sets.columns(Vocabulary(self._terms)).take(self._posts)
        # The words of a much-reposted post would only repeat the surge of its source.
        reposted = np.repeat(observed.is_repost[self._posts], uses.sizes)
        self._uses = uses.keep(~(reposted & of_kind(self._terms, Kind.STEM)[uses.terms]))
        self._starts = np.append(0, self._uses.sizes.cumsum())

    def ending(self, end: float) -> Story | None:
        """Return the story of the window that ends then, or None if too few accounts posted."""
        start = end - self._timeline.window
        if not (now := self._active(end)):
            return None
        before = self._active(start)
        alike = before and self._timeline.comparable(self._times, end)
        return Story(
            start=moment(start),
            end=moment(end),
            accounts=round(now.sizes.sum()),
            surges=self._surges(now, before or self._others(start, end), shown=bool(alike)),
            splits=self._splits(now, before) if before and alike else {},
            reason=None if alike else NOT_ALIKE,
        )

    def _active(self, end: float) -> Active | None:
        if end not in self._windows:
            span = self._times.searchsorted([end - self._timeline.window, end], "right")
            self._windows[end] = self._gathered(*span)
        return self._windows[end]

    def _others(self, start: float, end: float) -> Active | None:
        """With no window just before, the baseline is as many posts again from before or after."""
        first, last = self._times.searchsorted([start, end], "right")
        size = last - first
        return self._gathered(max(first - size, 0), first) or self._gathered(last, last + size)

    def _gathered(self, first: int, last: int) -> Active | None:
        observed, sample = self._observed, self._observed.sample
        accounts, tallies = observed.by_author(np.sort(self._posts[first:last]))
        if len(accounts) < SMALLEST_WINDOW:
            return None
        weight, group = sample.weight[accounts], observed.verdicts[accounts] + 1
        last = min(last, len(self._posts))
        columns = self._uses.terms[self._starts[first] : self._starts[last]]
        pairs = distinct(
            np.repeat(sample.account[self._posts[first:last]] << 32, self._uses.sizes[first:last])
            | columns
        )
        users, size = pairs >> 32, len(self._terms)
        cells, cell = numbered(
            (observed.verdicts.take(users) + 1) * size + (pairs & 0xFFFFFFFF),
            (len(observed.campaign.factions) + 1) * size,
        )
        return Active(
            accounts=accounts,
            ballots=observed.model.judge(tallies).ballots * weight[:, None],
            sizes=np.bincount(group, weight, len(observed.campaign.factions) + 1) * 1.0,
            cells=cells,
            users=np.bincount(cell, sample.weight[users], len(cells)) * 1.0,
            witnesses=np.bincount(cell),
        )

    def _surges(self, now: Active, before: Active | None, *, shown: bool) -> list[Surge]:
        common = np.flatnonzero(now.witnesses >= FEWEST_ACCOUNTS)
        if not before or not len(common):
            return []
        cells, users = now.cells[common], now.users[common]
        group, column = np.divmod(cells, len(self._terms))
        at = before.cells.searchsorted(cells)
        earlier = np.append(before.users, 0)[at] * (np.append(before.cells, -1)[at] == cells)
        scale, each = (now.sizes / (before.sizes + 1))[group], users / now.witnesses[common]
        expected = (earlier + each / 2) * scale
        errors = (users - expected) / np.sqrt((users + expected * scale) * each)
        found = np.flatnonzero((users > SURGE_RATIO * expected) & (errors > SURGE_ERRORS))
        kind = kinds(self._terms[column])
        lists = group * 8 + kind
        found = found[np.lexsort((-errors[found], lists[found]))]
        found = found[places_in_runs(lists[found]) < EACH_KIND]
        return [
            Surge(
                term=self._observed.sample.names[int(self._terms[column[n]])],
                kind=KINDS[Kind(kind[n])],  # pyright: ignore[reportArgumentType]
                faction=self._observed.named(int(group[n]) - 1),
                accounts=round(float(users[n])),
                before=round(earlier[n]) if shown else None,
            )
            for n in found[np.argsort(-errors[found], kind="stable")][:MOST_SURGES]
        ]

    def _splits(self, now: Active, before: Active) -> dict[str, Split]:
        stayed = [np.isin(a.accounts, b.accounts) for a, b in ((before, now), (now, before))]
        sums = [active.ballots.sum(axis=0) for active in (before, now)]
        sums += [
            active.ballots[rows].sum(axis=0)
            for active, rows in zip((before, now), stayed, strict=True)
        ]
        shares = self._observed.model.estimate(np.array(sums)).share
        if np.isnan(shares[:2]).any():
            return {}
        staying = self._observed.sample.weight[now.accounts[stayed[1]]].sum()
        part = staying * (1 / before.sizes.sum() + 1 / now.sizes.sum()) / 2
        # A handful of accounts that stayed could be told apart by their change.
        part *= stayed[1].sum() >= FEWEST_ACCOUNTS
        change, conversion = shares[1] - shares[0], np.nan_to_num(part * (shares[3] - shares[2]))
        rows = np.column_stack([change, change - conversion, conversion]).round(4).tolist()
        return {
            name: Split(*row)
            for name, row in zip(self._observed.campaign.factions, rows, strict=True)
        }
