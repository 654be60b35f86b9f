"""A campaign's figures, as one reader has chosen to see them."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, tzinfo
from functools import cached_property
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from ..results.shares import Point, Series
from ..results.summary import Summary
from ..results.trends import SMALLEST_REGION
from .colours import Colour, colours_of
from .formats import DAY, date, seconds, stretch

THIN = 0.01  # The main period starts once this part of the accounts has posted.
PERIODS = ("main", "all", "30", "7", "1")


@dataclass(frozen=True)
class Choices:
    """What a reader may choose, by the names that the page's address gives them."""

    views: tuple[str, ...] = ("cumulative", "window")
    period: str = "main"
    zone: str = "UTC"
    at: str = ""  # The time that was picked on a trend.
    can_pick: bool = False  # Whether the page is one on which to pick.

    @classmethod
    def of(cls, query: Mapping[str, str]) -> Choices:
        """Read the choices in an address. The dashboard shows one view at a time."""
        view = "window" if query.get("view") == "window" else "cumulative"
        period = query["period"] if query.get("period") in PERIODS else "main"
        return cls((view,), period, query.get("zone") or "UTC", query.get("at", ""), True)


@dataclass(frozen=True)
class View:
    """What every section is written from."""

    summary: Summary
    series: Series
    choices: Choices = Choices()

    @cached_property
    def colours(self) -> dict[str, Colour]:
        """Each faction's colour."""
        return colours_of({name: score.colour for name, score in self.summary.factions.items()})

    @cached_property
    def known_zone(self) -> tzinfo | None:
        """The time zone that was asked for, if there is one by that name."""
        with suppress(ZoneInfoNotFoundError, ValueError, OSError):
            return ZoneInfo(self.choices.zone)
        return None

    @property
    def zone(self) -> tzinfo:
        """The time zone in which times are given."""
        return self.known_zone or UTC

    @property
    def is_replay(self) -> bool:
        """Whether the posts come from an archive."""
        return self.summary.stream.expire_days is None

    @cached_property
    def catching_up(self) -> bool:
        """Whether the sums by time and region, which come later, still lack most accounts."""
        summed = self.series.points[-1].cumulative.accounts if self.series.points else 0
        seen = self.summary.accounts.seen
        return seen >= SMALLEST_REGION and 2 * (summed or 0) < seen

    @cached_property
    def points(self) -> list[Point]:
        """The points of the chosen period."""
        return [] if self.catching_up else points_in(self.series, self.choices.period)

    @cached_property
    def period(self) -> str:
        """Says when the posts were made, if they tell."""
        if not (period := self.summary.period):
            return ""
        start, end = seconds(period.start), seconds(period.end)
        if end - start < DAY:
            return f"Posts from {stretch(start, end, self.zone)}"
        return f"Posts from {date(start, self.zone)} to {date(end, self.zone)}"


def points_in(series: Series, period: str) -> list[Point]:
    """Choose a period's points. "main" drops a thin start, such as one misdated post gives."""
    if period == "all" or not series.points:
        return series.points
    last = series.points[-1]
    if period == "main":
        least = THIN * (last.cumulative.accounts or 0)
        return [point for point in series.points if (point.cumulative.accounts or 0) >= least]
    start = seconds(last.time) - int(period) * DAY
    return [point for point in series.points if seconds(point.time) >= start]
