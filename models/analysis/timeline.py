"""The times at which the series has points, and the length of the window behind each."""

import math

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from ..campaign.schema import Campaign

HOUR, DAY = 3600, 86400
# Spacing in steps, and points: with a day's window, hours for a week, then days, then months.
TIERS = ((1, 168), (24, 400), (720, 240))
# For an event: the longest period, and the window and step that suit it.
EVENTS = ((168 * 60, 600, 60), (14 * HOUR, HOUR, 300), (DAY, 3 * HOUR, 900))
EVENT_POSTS = 2000  # With fewer, short windows would be mostly empty.


class Timeline(Struct, frozen=True):
    """A series' grid, in seconds. `end` is a multiple of `step`."""

    end: float
    window: float
    step: int
    by_arrival: bool = False  # Whether a post with no time of its own goes by its arrival.

    @property
    def points(self) -> NDArray[np.float64]:
        """The times of the points, in order."""
        times = np.array([self.end])
        for steps, count in TIERS:
            spacing = steps * self.step
            latest = (times[0] - 1) // spacing * spacing
            times = np.concatenate([latest - spacing * np.arange(count)[::-1], times])
        return times

    def comparable(self, times: np.ndarray, end: float) -> bool:
        """Tell whether posts cover the window that ends then, and the one before, about alike.

        `times` are in order. The start of the data, or a gap, leaves one window with empty steps.
        """
        steps = max(round(self.window / self.step), 1)
        edges = end - self.window / steps * np.arange(2 * steps + 1)[::-1]
        busy = np.diff(times.searchsorted(edges, "right")) > 0
        fewer, more = sorted([busy[:steps].sum(), busy[steps:].sum()])
        begun = bool(len(times)) and times[0] <= edges[1]
        return bool(fewer and more - fewer <= steps * (0.3 if begun else 0.1))


def window_hours(campaign: Campaign) -> float:
    """Return the campaign's window, or else a day."""
    return campaign.window_hours or DAY / HOUR


def timeline_of(
    campaign: Campaign, earliest: float, latest: float, posts: int, *, by_arrival: bool = False
) -> Timeline:
    """Choose the grid for posts that run between two times.

    The window is the campaign's. If it sets none, it is a day, or less for a short, busy event.
    """
    window = window_hours(campaign) * HOUR
    step = max(1, round(window / 24))
    if campaign.window_hours is None and posts >= EVENT_POSTS:
        suited = [grid for longest, *grid in EVENTS if 600 < latest - earliest < longest]
        window, step = suited[0] if suited else (window, step)
    return Timeline(math.ceil(latest / step) * step, window, step, by_arrival)
