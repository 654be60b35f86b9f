"""Chooses the ticks of an axis of time. Every date names its own month."""

from datetime import datetime, timedelta, tzinfo
from itertools import count, takewhile

from ..formats import DAY, HOUR

MOST_TICKS = 7
_MONTH = 30.5 * DAY
_STEPS = (
    *(minutes * 60 for minutes in (1, 2, 5, 10, 15, 30)),
    *(hours * HOUR for hours in (1, 2, 3, 6, 12)),
    *(days * DAY for days in (1, 2, 4, 7, 14)),
)


def time_ticks(start: float, end: float, zone: tzinfo) -> dict[float, str]:
    """Return round local times between two others, with their labels."""
    least = (end - start) / MOST_TICKS
    first = datetime.fromtimestamp(start, zone).replace(hour=0, minute=0, second=0, microsecond=0)
    if step := next((step for step in _STEPS if step >= least), None):
        times = (first + timedelta(seconds=step * n) for n in count())
    else:
        months = next((m for m in (1, 2, 3, 6) if m * _MONTH >= least), 0)
        months = months or 12 * int(least / _MONTH / 12 + 1)
        times = (
            first.replace(year=first.year + month // 12, month=month % 12 + 1, day=1)
            for month in count(0, months)
        )
    within = takewhile(lambda time: time.timestamp() <= end, times)
    return {t.timestamp(): _label(t, step is None) for t in within if t.timestamp() >= start}


def _label(time: datetime, by_month: bool) -> str:
    if by_month:
        return f"{time:%b %Y}"
    return f"{time:%H:%M}" if time.hour or time.minute else f"{time.day} {time:%b}"
