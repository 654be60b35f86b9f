"""Times as platforms and spreadsheets spell them, to seconds since 1970. No zone means UTC."""

import re
from collections.abc import Callable
from datetime import UTC, datetime
from functools import lru_cache
from typing import Literal

from .fields import UnreadableError

DateOrder = Literal["day-first", "month-first"]
Time = str | float | None

LATEST = datetime(9999, 1, 1, tzinfo=UTC).timestamp()
_EPOCH = datetime(1970, 1, 1)
_SPREADSHEET_EPOCH = 25569  # 1970, in the days that spreadsheets count.
_NUMBER = re.compile(r"(?:/Date\()?(\d+(?:[.,]\d+)?(?:[eE]\+?\d+)?)(?:(?:[+-]\d{4})?\)/)?")
CLOCK = re.compile(
    r"(?<![\d:+-])([01]?\d|2[0-3]):([0-5]\d)(?::([0-6]\d(?:\.\d+)?))?(?![\d:])(?:\s*([AaPp])\.?[Mm]\b\.?)?"
)
_YEAR_LAST = re.compile(r"(?<![\d/.-])(\d\d?)([/.-])(\d\d?)\2(?:\d{4}|\d\d)(?!\d)")
# Only abbreviations with one meaning: IST, CST and BST each have several.
ZONE_HOURS = {
    "UTC": 0, "GMT": 0, "Z": 0, "WET": 0, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "JST": 9,
    "EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7,
}  # fmt: skip
_PAST_THE_HOUR = {f"{n // 60:02}:{n % 60:02}": n for n in range(3600)}
_PAST_THE_HOUR |= {f"{minute:02}": minute * 60 for minute in range(60)}
_MOST_HOURS = 50_000
_HOURS: dict[tuple[str, str], float] = {}  # When each began, by the text around its minutes.


class Dates:
    """Remembers whether one file's dates put the day or the month first.

    A date such as 13/01/2027 shows the order.
    """

    def __init__(
        self, order: DateOrder | None = None, ask: Callable[[], DateOrder | None] = lambda: None
    ) -> None:
        self.order: DateOrder | None = order
        self.hours: dict[tuple[str, str], float] = {}
        self._ask = ask  # Called on a date that could be either, while the order is unknown.

    def day_first(self, first: int, second: int, date: str) -> bool:
        """Return whether the day comes first, or raise UnreadableError if nothing shows it."""
        if self.order is None and first != second:
            if max(first, second) > 12:
                self.order = "day-first" if first > 12 else "month-first"
            elif (order := self._ask()) is not None:
                self.order = order
            else:
                raise UnreadableError(
                    "ambiguous_date", f"the date {date} is ambiguous: day or month first?"
                )
        return self.order == "day-first"


def seconds(value: Time, dates: Dates | None = None) -> float | None:
    """Return a time as seconds since 1970, or None if it is empty. Raises UnreadableError."""
    if not isinstance(value, str):
        return None if value is None else _since_1970(value)
    if value[4:5] == "-":
        try:
            moment = datetime.fromisoformat(value)
        except ValueError:
            pass
        else:
            time = moment.timestamp() if moment.tzinfo else (moment - _EPOCH).total_seconds()
            if 0 <= time < LATEST:
                return time
    # Posts come many to the hour, so each hour's spelling is worked out once.
    before, _, after = value.partition(":")
    if (past := _PAST_THE_HOUR.get(after[:5])) is not None:
        hour = before, after[5:]
    else:
        hour = before, after[2:]
        past = None if after[2:3] == ":" else _PAST_THE_HOUR.get(after[:2])
    hours = dates.hours if dates else _HOURS
    if past is not None and (start := hours.get(hour)) is not None:
        return start + past
    if not value:
        return None
    try:
        time = _spelled(value.strip(), dates) if len(value) <= 80 else -1
    except ValueError, ArithmeticError:
        time = -1
    if time is None:
        return None
    if 0 <= time < LATEST:
        clock = CLOCK.search(value)
        if past is not None and past <= time and clock and clock.end(1) == len(before):
            if len(hours) > _MOST_HOURS:
                hours.clear()
            hours[hour] = time - past
        return time
    raise UnreadableError(
        "bad_time", "the time is no date since 1970: write it as 2027-01-02T10:00:00Z"
    )


def _since_1970(number: float) -> float:
    """Seconds, or thousandths, millionths or billionths of them, told apart by size."""
    for unit in (1, 10**3, 10**6, 10**9):
        if 0 <= number < 10**11 * unit:
            return number / unit
    raise UnreadableError("bad_time", "the time is out of range")


def _spelled(value: str, dates: Dates | None) -> float | None:
    if clock := CLOCK.search(value):
        if CLOCK.match(value[clock.end() :].lstrip()):
            raise ValueError("two times of day")
        hours, minutes, rest, half = clock.groups()
        hour = int(hours)
        if half:
            hour = hour % 12 + (12 if half in "Pp" else 0)
        day = f"{value[: clock.start()]}00:00{value[clock.end() :]}"
        return _midnight(day, dates) + hour * 3600 + int(minutes) * 60 + float(rest or 0)
    if not value:
        return None
    compact = value.isdigit() and len(value) in (8, 14)  # 20270102 or 20270102100000
    if not compact and (match := _NUMBER.fullmatch(value)):
        return _counted(float(match[1].replace(",", ".")))
    return _midnight(value, dates)


def _counted(number: float) -> float:
    if _SPREADSHEET_EPOCH < number < 80_000:
        return float(round((number - _SPREADSHEET_EPOCH) * 86400))
    return _since_1970(number)


def _midnight(day: str, dates: Dates | None) -> float:
    time, open_order = _parse_day(day, False)
    if open_order and (dates or Dates()).day_first(*open_order):
        time, _ = _parse_day(day, True)
    elif open_order and open_order[0] > 12:
        raise ValueError("the file puts the month first")
    return time


@lru_cache(maxsize=20_000)
def _parse_day(day: str, day_first: bool) -> tuple[float, tuple[int, int, str] | None]:
    """The parser is slow, so it sees each day once. Also returns numbers of uncertain order."""
    from dateutil.parser import parse

    open_order = None
    if date := _YEAR_LAST.search(day):
        if day_first and int(date[3]) > 12:
            raise ValueError("the file puts the day first")
        if date[2] == ".":  # Every country that writes dots puts the day first.
            day_first = True
        else:
            open_order = int(date[1]), int(date[3]), date[0]
    # The parser takes GMT+1 to be west of Greenwich, as POSIX does and nobody else.
    day = re.sub(r"(?:GMT|UTC)(?=[+-])|\(.*\)$", "", day)
    one, other = (
        parse(day, default=default, dayfirst=day_first, tzinfos=_zone)
        for default in (datetime(2000, 1, 1), datetime(2004, 3, 3))
    )
    if one != other:
        raise ValueError("a part of the date is missing")
    return one.replace(tzinfo=one.tzinfo or UTC).timestamp(), open_order


def _zone(name: str | None, offset: int | None) -> int | None:
    if offset is not None or name is None:
        return offset
    if name not in ZONE_HOURS:
        raise ValueError("unknown time zone")
    return ZONE_HOURS[name] * 3600
