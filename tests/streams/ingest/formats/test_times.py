from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from factionwatch.streams.ingest.formats.fields import UnreadableError
from factionwatch.streams.ingest.formats.times import Dates, seconds

TIME = datetime(2027, 1, 13, 15, 4, tzinfo=UTC).timestamp()


@pytest.mark.parametrize(
    "value",
    [
        "2027-01-13T15:04:00Z",
        "2027-01-13 15:04",
        " 2027-01-13 15:04:00 UTC ",
        "2027-01-13T16:04:00.000+01:00",
        "2027/1/13 3:04 pm",
        "Wed Jan 13 15:04:00 +0000 2027",
        "Jan 13, 2027 3:04:00 PM",
        "Jan 13, 2027, 3:04:00\u202fPM",
        "Wed, 13 Jan 2027 10:04:00 EST",
        "Wed Jan 13 2027 16:04:00 GMT+0100 (Central European Standard Time)",
        "13-Jan-27 15:04",
        "13/01/2027 15:04",
        "1/13/27 3:04 PM",
        "13.01.2027 15:04",
        "20270113150400",
        "46400.627777778",
        "46400,627777778",
        f"/Date({TIME * 1000:.0f})/",
        str(TIME),
        f"{TIME * 1000:.0f}",
        TIME,
        int(TIME) * 10**6,
        int(TIME) * 10**9,
    ],
)
def test_spellings(value):
    assert seconds(value) == TIME


@given(
    st.datetimes(datetime(1971, 1, 1), datetime(2100, 1, 1)),
    st.sampled_from(["%b %d, %Y %I:%M:%S %p", "%a %b %d %H:%M:%S +0000 %Y", "%d.%m.%Y %H:%M:%S"]),
    st.integers(0, 59),
)
def test_any_moment_and_another_in_its_hour(moment, spelling, minute):
    moment = moment.replace(microsecond=0, tzinfo=UTC)
    for each in (moment, moment.replace(minute=minute)):
        assert seconds(each.strftime(spelling)) == each.timestamp()


@pytest.mark.parametrize(
    "value", ["soon", "15:04", "Jan 13", "2027-02-30", "13 Jan 2027 15:04 IST", "1969-01-01", -1]
)
def test_what_is_no_certain_date_is_refused(value):
    with pytest.raises(UnreadableError, match="bad_time"):
        seconds(value)


def test_one_plain_date_settles_the_order_for_the_file():
    dates = Dates()
    with pytest.raises(UnreadableError, match="ambiguous_date"):
        seconds("01/02/2027", dates)
    seconds("13/01/2027", dates)
    assert seconds("01/02/2027", dates) == seconds("2027-02-01")
    with pytest.raises(UnreadableError, match="bad_time"):
        seconds("01/13/2027", dates)
