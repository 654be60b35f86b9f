from datetime import UTC, date, datetime, time, timedelta, timezone
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from factionwatch.streams.ingest.events import Event
from factionwatch.tools.archives import read_archives
from factionwatch.tools.library.arguments import sources_of
from support.records import x_v1

BIG = 1316500000000000001
TEN = datetime(2027, 1, 2, 10, tzinfo=UTC)
DENVER = TEN.astimezone(timezone(timedelta(hours=-7)))
FORMS = {
    "dicts": list,
    "generator": iter,
    "pandas": pd.DataFrame,
    "objects": lambda rows: pd.DataFrame(rows, dtype=object),
    "arrow-backed": lambda rows: pa.table(pl.DataFrame(rows)).to_pandas(types_mapper=pd.ArrowDtype),
    "polars": pl.DataFrame,
    "lazy": pl.LazyFrame,
    "arrow": lambda rows: pa.table(pl.DataFrame(rows)),
}


def read(posts, **options):
    return [item for batch in read_archives(sources_of(posts), **options) for item in batch]


def column(name, values, frame=pd.DataFrame):
    """What becomes of one column's values: the field, or the reason for a skip."""
    rows = range(len(values))
    usual = {"id": [f"p{n}" for n in rows], "author": ["ann" for _ in rows]}
    items = read(frame(usual | {"text": ["hi" for _ in rows], name: values}))
    return [getattr(item, name) if type(item) is Event else item.reason for item in items]


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_every_form_reads_flat_rows_and_platform_records(form):
    rows = [
        {"tweet_id": BIG, "user_id": BIG + 1, "created_at": TEN, "text": "é", "lang": "fr"},
        {"tweet_id": BIG + 2, "user_id": 7, "created_at": None, "text": "b", "lang": None},
    ]
    assert read(form(rows)) == [
        Event("post", str(BIG), str(BIG + 1), "é", TEN.timestamp(), "fr"),
        Event("post", str(BIG + 2), "7", "b"),
    ]
    records = [x_v1(), x_v1() | {"retweeted_status": x_v1()}, {"limit": {"track": 5}}]
    assert read(form(records)) == read(records)
    assert read(records)[1].repost_handle == "u10"


def test_records_that_pandas_flattened_are_nested_again():
    tags = {"entities": {"hashtags": []}}
    records = [x_v1() | tags, x_v1() | {"retweeted_status": x_v1()}, {"limit": {"track": 5}}]
    assert read(pd.json_normalize(records)) == read(records)
    frame = pd.DataFrame([{"by.name": "ann", "said": "hi"}])
    assert read(frame, columns={"author": "by.name", "text": "said"})[0].author == "ann"


@pytest.mark.parametrize(
    "values",
    [
        pd.array([BIG, None], "Int64"),
        pd.Series([BIG, np.nan], dtype=object),
        pd.Series([np.int64(BIG), pd.NA], dtype=object),
        pd.Series([Decimal(BIG), pd.NaT], dtype=object),
        pd.Series([str(BIG).encode(), None]),
        pd.Categorical.from_codes([0, -1], [BIG]),
        pd.Series([str(BIG), None], dtype="string"),
        pd.Series([BIG, None], dtype="uint64[pyarrow]"),
    ],
)
def test_an_id_beside_a_gap_keeps_every_digit(values):
    assert column("author", values) == [str(BIG), "missing_author"]


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame, pa.table])
def test_an_id_that_is_already_a_float_is_used_only_if_exact(frame):
    expected = ["12", "rounded_id", "missing_author"]
    assert column("author", np.array([12, BIG, np.nan]), frame) == expected
    assert column("author", np.array([12, 2**24 + 1, np.nan], np.float32), frame) == expected


@given(st.lists(st.integers(0, 2**70) | st.text("abc", min_size=1), min_size=1, max_size=4))
def test_mixed_objects_are_read_one_by_one(authors):
    assert column("author", pd.Series(authors, dtype=object)) == list(map(str, authors))


@pytest.mark.parametrize(
    ("frame", "values"),
    [
        (pd.DataFrame, pd.to_datetime([TEN, None], utc=True).tz_convert("Asia/Kolkata")),
        (pd.DataFrame, pd.to_datetime(["2027-01-02 10:00", None]).as_unit("ns")),
        (pd.DataFrame, pd.Categorical([TEN, None])),
        (pd.DataFrame, pd.PeriodIndex(["2027-01-02 10:00", None], freq="min")),
        (pd.DataFrame, pd.Series([DENVER, np.nan], dtype=object)),
        (pd.DataFrame, [TEN.timestamp(), np.nan]),
        (pl.DataFrame, pl.Series([TEN, None]).dt.convert_time_zone("America/Denver")),
        (pl.DataFrame, pl.Series([TEN.isoformat(), None], dtype=pl.Categorical)),
    ],
)
def test_times_keep_their_moment(frame, values):
    assert column("time", values, frame) == [TEN.timestamp(), None]


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_a_date_is_joined_to_its_time_of_day(form):
    rows = [{"user": "ann", "text": "hi", "date": date(2027, 1, 2), "time": time(10)}]
    assert read(form(rows))[0].time == TEN.timestamp()


def test_an_index_counts_as_columns_and_other_columns_may_hold_anything():
    frame = pd.DataFrame({"id": [BIG], "author": ["ann"], "text": ["hi"], 0: [object()]})
    expected = Event("post", str(BIG), "ann", "hi")
    assert read(frame.set_index(["id", "author"])) == read(frame.set_axis([5])) == [expected]
    assert read(frame.set_axis(pd.DatetimeIndex([TEN])))[0].time == TEN.timestamp()


@pytest.mark.parametrize("form", [list, FORMS["objects"]])
def test_values_that_json_lacks(form):
    rows = [
        {"id": np.int64(BIG), "author": np.str_("a"), "text": b"hi", "time": pd.Timestamp(DENVER)},
        {"id": 2, "author": "a", "text": "half \ud83d", "time": pd.NaT},
        {"id": 3, "author": "a", "text": "b", "time": np.datetime64("2027-01-02T10:00", "ns")},
    ]
    assert [(event.id, event.text, event.time) for event in read(form(rows))] == [
        (str(BIG), "hi", TEN.timestamp()),
        ("2", "half \ufffd", None),
        ("3", "b", TEN.timestamp()),
    ]


@pytest.mark.parametrize("form", [list, pd.DataFrame, pl.DataFrame])
def test_a_later_row_settles_the_order_of_a_date(form):
    rows = [{"author": "a", "text": "b", "time": day} for day in ("02/01/2027", "13/01/2027")]
    assert read(form(rows))[0].time == TEN.replace(hour=0).timestamp()


@pytest.mark.parametrize("form", [list, iter, pd.DataFrame, pl.DataFrame])
def test_a_bare_repost_finds_its_original_in_an_earlier_batch(form):
    rows = [{"id": f"p{n}", "author": "a", "text": f"t{n}", "repost_of": ""} for n in range(5001)]
    repost = {"id": "r", "author": "b", "text": "", "repost_of": "p0"}
    assert read(form([*rows, repost]))[-1].text == "t0"
