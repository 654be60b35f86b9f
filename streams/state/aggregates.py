"""A partition's ballots over time and by region, by the posts' own times."""

from collections.abc import Generator

import numpy as np
from msgspec import Struct

from ...models.analysis.timeline import Timeline
from ...models.campaign.schema import Campaign
from ...models.methods.base import Model
from ...models.places.regions import NOWHERE
from ...models.primitives.arrays import Floats, Indices, distinct, run_heads, run_starts
from ..ingest.rows import effective_times, is_dated
from .post_index import PostIndex
from .scoring import Scoring
from .tallies import CHUNK, without_dust

# A moment is one number that holds an account's slot and, in its low bits, a point in time.
_POINT_BITS = 32
_POINT = 2**_POINT_BITS - 1
_WINDOW_BEFORE, _LAST_WINDOW, _UNDATED = 1, 2, 3


class AggregatesRequest(Struct, tag=True, frozen=True):
    """Asks every partition for its sums over time and by region, on the same grid."""

    version_id: int
    timeline: Timeline
    digest: int


class Aggregates(Struct, tag=True):
    """Each row is a count of accounts, then their ballots.

    Times run up to the request's end. After the campaign's regions comes one of all accounts.
    """

    request: AggregatesRequest
    partition: int
    cumulative: np.ndarray
    window: np.ndarray
    regions: np.ndarray  # By period (all time, the window, the one before), then by region.
    posts: np.ndarray  # How many fall between each point and the one before.


def aggregate(
    campaign: Campaign, post_index: PostIndex, scoring: Scoring, request: AggregatesRequest
) -> Generator[None, None, tuple[Floats, Floats, Floats, Indices]]:
    """Return the arrays of `Aggregates`, pausing after each group of accounts."""
    timeline, model = request.timeline, scoring.model
    times, end, span = timeline.points, timeline.end, timeline.window
    width = 1 + model.judge(scoring.tallies.evidence(np.empty(0, np.intp))).ballots.shape[1]
    cumulative, window = np.zeros((2, len(times), width))
    regions = np.zeros((3, len(campaign.regions) + 1, width))
    posts, never = np.zeros(len(times), np.intp), len(times)
    for slots in _by_account(post_index):
        rows = post_index.rows.take(slots)
        accounts = post_index.account_slots.take(slots).astype(np.intp) << _POINT_BITS
        posted = np.minimum(effective_times(rows), end)
        dated = is_dated(rows) | timeline.by_arrival
        # A window holds a post from the point at which it enters until that at which it leaves.
        enters = np.where(dated, np.searchsorted(times, posted), never)
        leaves = np.where(dated, np.searchsorted(times, posted + span), never)
        period = np.where(dated, (end - posted < 2 * span) * 1 + (end - posted < span), _UNDATED)
        posts += np.bincount(enters, minlength=never + 1)[:never]
        # All three rise with time, so in this order each tally is that of a run of posts.
        order = np.argsort(accounts + enters + leaves + period)
        runs = _Runs(model, scoring.tallies.evidence(slots.take(order)))
        enters, leaves, period = (accounts + mark.take(order) for mark in (enters, leaves, period))

        counted = np.minimum(enters, accounts + never - 1)
        starts = run_starts(counted)
        firsts, ends = run_heads(accounts).take(starts), np.append(starts, len(slots))[1:]
        cumulative += runs.changes(counted.take(starts), firsts, ends, never)
        moments = distinct(np.append(enters, leaves))
        firsts, ends = (marks.searchsorted(moments, "right") for marks in (leaves, enters))
        window += runs.changes(moments, firsts, ends, never)

        homes = _homes(accounts, rows["region"], posted)
        for sums, wanted in zip(regions, (None, _LAST_WINDOW, _WINDOW_BEFORE), strict=True):
            starts = run_starts(accounts if wanted is None else period)
            ends = np.append(starts, len(slots))[1:]
            if wanted is not None:
                chosen = period.take(starts) & _POINT == wanted
                starts, ends = starts[chosen], ends[chosen]
            ballots, places = runs.ballots(starts, ends), homes.take(starts)
            by_place = _sum_by(
                np.where(places == NOWHERE, len(sums) - 1, places), ballots, len(sums)
            )
            sums[:-1] += by_place[:-1]
            sums[-1] += by_place.sum(axis=0)
        yield
    cumulative, window = (without_dust(sums.cumsum(axis=0)) for sums in (cumulative, window))
    empty = int((cumulative[:, 0] == 0).sum())
    return cumulative[empty:], window[empty:], regions, posts


class _Runs:
    """Judges runs of neighbouring posts as accounts. NumPy is fastest with whole columns."""

    def __init__(self, model: Model, evidence: Floats) -> None:
        self._model, self._running = model, np.zeros((evidence.shape[1], len(evidence) + 1))
        np.cumsum(evidence.T, axis=1, out=self._running[:, 1:])

    def ballots(self, firsts: Indices, ends: Indices) -> Floats:
        """Return columns by runs."""
        tallies = self._running.take(ends, axis=1) - self._running.take(firsts, axis=1)
        return np.ascontiguousarray(self._model.judge(tallies.T).ballots.T)

    def changes(self, moments: Indices, firsts: Indices, ends: Indices, never: int) -> Floats:
        """Return how the sums change at each point, as each run holds until its account's next."""
        points = moments & _POINT
        untils = np.full(len(moments), never)
        np.copyto(untils[:-1], points[1:], where=np.diff(moments >> _POINT_BITS) == 0)
        held = np.flatnonzero((ends > firsts) & (points < never))
        ballots = self.ballots(firsts.take(held), ends.take(held))
        gained, lost = (_sum_by(at.take(held), ballots, never + 1) for at in (points, untils))
        return (gained - lost)[:never]


def _by_account(post_index: PostIndex) -> list[Indices]:
    slots = post_index.post_slots()
    pairs = np.sort(post_index.account_slots[slots].astype(np.intp) << 32 | slots)
    cuts = np.searchsorted(pairs, pairs[CHUNK::CHUNK] >> 32 << 32)
    return np.split(pairs & 0xFFFFFFFF, cuts)


def _homes(account_slots: Indices, regions: np.ndarray, posted: Floats) -> np.ndarray:
    """For each post, the region of its author's newest post that has one."""
    if (regions == NOWHERE).all():
        return regions
    order = np.lexsort((regions, -posted, regions == NOWHERE, account_slots))
    homes = np.empty_like(regions)
    homes[order] = regions[order[run_heads(account_slots[order])]]
    return homes


def _sum_by(groups: np.ndarray, ballots: Floats, size: int) -> np.ndarray:
    """For each group: how many accounts it has, and then the sum of their ballots."""
    return np.column_stack([np.bincount(groups, column, size) for column in (None, *ballots)])
