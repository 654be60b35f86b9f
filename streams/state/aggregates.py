"""A partition's ballots over time and by region, by the posts' own times."""

from collections.abc import Generator

import numpy as np
from msgspec import Struct

from ...models.analysis.timeline import Timeline
from ...models.campaign.schema import Campaign
from ...models.methods.base import Model
from ...models.places.regions import NOWHERE
from ...models.primitives.arrays import Floats, Indices, run_heads, run_starts
from ..ingest.rows import effective_times, is_dated
from .post_index import PostIndex
from .scoring import Scoring
from .tallies import CHUNK, without_dust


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
    nobody = _ballots(model, _counted(scoring.tallies.evidence(np.empty(0, np.intp))))
    cumulative, window = np.zeros((2, len(times), nobody.shape[1]))
    regions = np.zeros((3, len(campaign.regions) + 1, nobody.shape[1]))
    posts = np.zeros(len(times), np.intp)
    for slots in _by_account(post_index):
        rows, account_slots = (
            post_index.rows.take(slots),
            post_index.account_slots[slots].astype(np.intp),
        )
        evidence = _counted(scoring.tallies.evidence(slots))
        posted = np.minimum(effective_times(rows), end)
        dated = is_dated(rows) | timeline.by_arrival
        enters = np.where(dated, np.searchsorted(times, posted), len(times) - 1)
        leaves = np.searchsorted(times, posted + span) * dated
        posts += np.bincount(enters[dated], minlength=len(times))
        cumulative += _changes(model, account_slots, enters, evidence, len(times))
        # A window holds a post from one point until another, at which it is taken back.
        shown = np.flatnonzero(enters < leaves)
        gone = shown[leaves[shown] < len(times)]
        window += _changes(
            model,
            np.concatenate([account_slots[shown], account_slots[gone]]),
            np.concatenate([enters[shown], leaves[gone]]),
            np.concatenate([evidence[shown], -evidence[gone]]),
            len(times),
        )
        homes = _homes(account_slots, rows["region"], posted)
        windows_ago = np.where(dated, (end - posted) // span, 2)
        for period, within in enumerate((windows_ago >= 0, windows_ago == 0, windows_ago == 1)):
            starts = run_starts(account_slots[within])
            ballots = _ballots(model, np.add.reduceat(evidence[within], starts))
            places = homes[within][starts]
            regions[period, -1] += ballots.sum(axis=0)
            located = places != NOWHERE
            regions[period, :-1] += _sum_by(
                places[located], ballots[located], len(campaign.regions)
            )
        yield
    cumulative, window = (without_dust(sums.cumsum(axis=0)) for sums in (cumulative, window))
    empty = int((cumulative[:, 0] == 0).sum())
    return cumulative[empty:], window[empty:], regions, posts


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


def _counted(evidence: Floats) -> Floats:
    return np.hstack([np.ones((len(evidence), 1)), evidence])


def _ballots(model: Model, counted: Floats) -> Floats:
    return np.hstack([np.minimum(counted[:, :1], 1), model.judge(counted[:, 1:]).ballots])


def _changes(
    model: Model, account_slots: Indices, points: Indices, evidence: Floats, size: int
) -> Floats:
    """How the sum of the ballots changes at each point, as evidence joins its account's tally."""
    moments = account_slots * size + points
    order = np.argsort(moments)
    starts = run_starts(moments[order])
    account_slots, points = np.divmod(moments[order[starts]], size)
    running = np.zeros((len(order) + 1, evidence.shape[1]))
    np.cumsum(evidence.take(order, axis=0), axis=0, out=running[1:])
    heads = run_heads(account_slots)
    ends = np.append(starts, len(order))[1:]
    ballots = _ballots(model, running.take(ends, axis=0) - running.take(starts[heads], axis=0))
    later = np.flatnonzero(heads != np.arange(len(heads)))
    ballots[later] -= ballots[later - 1]
    return _sum_by(points, ballots, size)


def _sum_by(groups: np.ndarray, rows: Floats, size: int) -> np.ndarray:
    return np.column_stack([np.bincount(groups, column, size) for column in rows.T])
