"""Numbers and times as a reader sees them. A missing figure is a dash, never a zero."""

from datetime import datetime, tzinfo

from ..results.shares import Share

DASH = "-"
HOUR, DAY = 3600, 86_400


def number(value: float | None, style: str = ",") -> str:
    """Write a number in one of Python's formats."""
    return DASH if value is None else format(value, style)


def counted(count: int, noun: str) -> str:
    """Write a count with its noun, as in "1 post" and "2,000 posts"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def percent(fraction: float | None) -> str:
    """Write a fraction as a percentage."""
    return number(fraction, ".1%")


def points(fraction: float | None) -> str:
    """Write a difference between shares in percentage points."""
    return DASH if fraction is None else f"{100 * fraction:.1f} points"


def interval(share: Share) -> str:
    """Write a share with its interval, as in "56.0% (54.0-58.0)"."""
    if share.share is None or share.low is None or share.high is None:
        return DASH
    return f"{share.share:.1%} ({100 * share.low:.1f}-{100 * share.high:.1f})"


def measure(value: Share) -> str:
    """Write a figure that is no percentage, as in "0.48 (0.45 to 0.51)"."""
    if value.share is None or value.low is None:
        return DASH
    return f"{value.share:z.2f} ({value.low:z.2f} to {value.high:z.2f})"


def bounds(share: Share) -> str:
    """Write an interval alone, as in "54.0% to 58.0%"."""
    return "" if share.low is None else f"{percent(share.low)} to {percent(share.high)}"


def seconds(iso_time: str) -> float:
    """Read a published time as seconds since 1970."""
    return datetime.fromisoformat(iso_time).timestamp()


def span(hours: float) -> str:
    """Write the length of a window."""
    if hours > 48 and hours % 24 == 0:
        return f"{hours / 24:g} days"
    return f"{round(hours, 1):g} h" if hours >= 1 else f"{round(60 * hours, 1):g} min"


def ago(iso_time: str | None, now: str) -> str:
    """Write how long before `now` something happened."""
    if iso_time is None:
        return DASH
    length = max(0, seconds(now) - seconds(iso_time))
    units = ((DAY, "days"), (HOUR, "h"), (60, "min"))
    size, name = next((unit for unit in units if length >= 2 * unit[0]), (1, "s"))
    return f"{length // size:.0f} {name} ago"


def date(time: float, zone: tzinfo) -> str:
    """Write a date, as in "7 Nov 2016"."""
    local = datetime.fromtimestamp(time, zone)
    return f"{local.day} {local:%b %Y}"


def moment(time: float, zone: tzinfo) -> str:
    """Write a date and a time, as in "7 Nov 2016, 18:00 UTC"."""
    return f"{date(time, zone)}, {datetime.fromtimestamp(time, zone):%H:%M %Z}"


def stretch(start: float, end: float, zone: tzinfo) -> str:
    """Write a stretch of time, as in "7 Nov 2016, 18:00 to 19:30 UTC"."""
    first, last = (datetime.fromtimestamp(time, zone) for time in (start, end))
    if first.date() != last.date() or first.tzname() != last.tzname():
        return f"{moment(start, zone)} to {moment(end, zone)}"
    return f"{date(start, zone)}, {first:%H:%M} to {last:%H:%M %Z}"
