"""Turns the partitions' aggregates into shares over time and by region."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...models.analysis.timeline import window_hours
from ...models.campaign.schema import Campaign
from ...models.correction.model import basis_of
from ...models.methods.base import Discerning, Model
from ...models.primitives.arrays import Floats
from ...models.primitives.times import iso_time
from ..state.aggregates import Aggregates, AggregatesRequest
from ..training.model_version import LoadedModel
from .polarization import with_analysis
from .shares import Group, Move, Point, Series, Share, no_share

# In accounts. The shares of fewer would say too much about each.
SMALLEST_REGION = 20
SMALLEST_POINT = 5
SMALLEST_MOVE = 0.005  # Less would be shown as no change.


@dataclass(frozen=True)
class Trends:
    """Turns one whole set of the partitions' aggregates into figures, each when first asked for."""

    campaign: Campaign
    loaded: LoadedModel
    request: AggregatesRequest | None
    parts: list[Aggregates]

    @cached_property
    def series(self) -> Series:
        """The shares at every point in time."""
        series = series_of(self.campaign, self.loaded.model, self.parts)
        return with_analysis(series, self.loaded.version.analysis)

    @cached_property
    def last(self) -> Series:
        """The shares at the last point alone, which cost far less than the series."""
        return series_of(self.campaign, self.loaded.model, self.parts, only_last=True)

    @cached_property
    def regions(self) -> dict[str, Group]:
        """The shares in each region."""
        return regions_of(self.campaign, self.loaded.model, self.parts)

    @cached_property
    def moves(self) -> list[Move]:
        """How the shares have changed since the window before."""
        return moves_of(self.campaign, self.loaded.model, self.parts)


def shares_of(campaign: Campaign, model: Model, ballots: Floats) -> list[dict[str, Share]]:
    """Return one table of shares for each row of summed ballots."""
    rows = model.estimate(ballots).published()
    return [dict(zip(campaign.factions, row, strict=True)) for row in rows]


def unaligned_of(model: Model, ballots: Floats) -> list[Share]:
    """Return the part that backs no faction for each row of summed ballots."""
    if isinstance(model, Discerning):
        return [share for (share,) in model.unaligned(ballots).published()]
    return [no_share() for _ in ballots]


def series_of(
    campaign: Campaign, model: Model, parts: list[Aggregates], only_last: bool = False
) -> Series:
    """Return the shares at every point in time, or at the last one alone."""
    points, hours = [], window_hours(campaign)
    if longest := max((len(part.cumulative) for part in parts), default=0):
        length = 1 if only_last else longest
        timeline = parts[0].request.timeline
        times = timeline.points[-length:].tolist()
        hours = campaign.window_hours or round(timeline.window / 3600, 6)
        everyone = sum(part.cumulative[-1:, 0].sum() for part in parts)
        # With only a handful of accounts in all, the headline tells as much as any point.
        smallest = SMALLEST_POINT if everyone >= SMALLEST_REGION else 0
        cumulative, window = (
            _groups(campaign, model, _sum_tails(sums, length), smallest)
            for sums in ([p.cumulative for p in parts], [p.window for p in parts])
        )
        points = list(map(Point, map(iso_time, times), cumulative, window, strict=True))
    return Series(window_hours=hours, points=points, basis=basis_of(model))


def regions_of(campaign: Campaign, model: Model, parts: list[Aggregates]) -> dict[str, Group]:
    """Return the shares in each of the campaign's regions."""
    if not parts or not campaign.regions:
        return {}
    sums = np.sum([part.regions[0, :-1] for part in parts], axis=0)
    return dict(zip(campaign.regions, _groups(campaign, model, sums, SMALLEST_REGION), strict=True))


def moves_of(campaign: Campaign, model: Model, parts: list[Aggregates]) -> list[Move]:
    """Find who gained most: overall, then in each region that has enough in both windows."""
    if not parts:
        return []
    timeline, busy = parts[0].request.timeline, np.sum([part.posts for part in parts], axis=0) > 0
    if not timeline.comparable(timeline.points[busy], timeline.end):
        return []
    _, *sums = np.sum([np.roll(part.regions, 1, axis=1) for part in parts], axis=0)
    now, then = (_groups(campaign, model, period, SMALLEST_REGION) for period in sums)
    moves = []
    for region, before, after in zip([None, *campaign.regions], then, now, strict=True):
        gains = {
            name: new.share - old
            for name, new in after.factions.items()
            if new.share is not None and (old := before.factions[name].share) is not None
        }
        if gains and max(gains.values()) >= SMALLEST_MOVE:
            faction = max(gains, key=gains.__getitem__)
            old, new = before.factions[faction], after.factions[faction]
            moves.append(Move(region, faction, old, new, (new.low or 0) > (old.high or 0)))
    return moves


def _groups(campaign: Campaign, model: Model, sums: Floats, smallest: int) -> list[Group]:
    withheld = Group(accounts=None, factions={name: no_share() for name in campaign.factions})
    counts, ballots = np.rint(sums[:, 0]).astype(int).tolist(), sums[:, 1:]
    rows = zip(
        counts, shares_of(campaign, model, ballots), unaligned_of(model, ballots), strict=True
    )
    return [
        withheld if 0 < count < smallest else Group(accounts=count, factions=shares, unaligned=rest)
        for count, shares, rest in rows
    ]


def _sum_tails(parts: list[Floats], length: int) -> Floats:
    """Each partition's series starts at its own first post, and all end together."""
    total = np.zeros((length, parts[0].shape[1]))
    for part in parts:
        tail = part[-length:]
        total[length - len(tail) :] += tail
    return total
