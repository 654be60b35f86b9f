"""Puts together a time that a table spreads over columns for the date, the clock and the zone."""

import re
from datetime import UTC, datetime

from .times import CLOCK, ZONE_HOURS, seconds

_OFFSET = re.compile(r"(?:UTC|GMT)?([+-]\d\d:?\d\d)")
_BARE_OFFSET = re.compile(r"0|-?(?:1[0-4]|0?\d)(?:00|30|45)")  # A spreadsheet makes +0530 into 530.
_MIDNIGHT = re.compile(r"0?0:00(?::00(?:\.0+)?)?|12:00(?::00)?\s*[Aa]\.?[Mm]\.?")
_DAY_NUMBER = re.compile(r"\d{5}(?:[.,]\d+)?")


def on_date(date: str, clock: str) -> str:
    """Join a date to a time of day. A date's own time stands, unless it is only midnight."""
    if own := CLOCK.search(date):
        if not _MIDNIGHT.fullmatch(own[0]):
            return date
        return f"{date[: own.start()]}{clock}{date[own.end() :]}"
    if _DAY_NUMBER.fullmatch(date):  # As a spreadsheet counts days.
        date = str(datetime.fromtimestamp(seconds(date) or 0, UTC).date())
    return f"{date} {clock}"


def in_zone(time: str, zone: str) -> str:
    """Give a time the zone in its row, unless it names one that has a single meaning."""
    zone = zone.strip()
    if _BARE_OFFSET.fullmatch(zone):
        zone = f"{int(zone):+05}"
    offset = _OFFSET.fullmatch(zone)
    if not (offset or zone in ZONE_HOURS) or not (clock := CLOCK.search(time)):
        return time
    own = time[clock.end() :].strip()
    if own in ZONE_HOURS or any(map(str.isdigit, own)):
        return time
    return f"{time[: clock.end()]} {offset[1] if offset else zone}"
