"""Whatever a stranger writes to the topic."""

import json
import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from factionwatch.models.primitives.times import iso_time
from factionwatch.streams.ingest.events import Event, Skip
from factionwatch.streams.ingest.formats import decode_record, encode_event
from factionwatch.streams.ingest.formats.fields import (
    MAX_NAME,
    MAX_RECORD_BYTES,
    MAX_TEXT,
    is_float,
)
from support.records import (
    EVERY_FORMAT,
    account,
    lines,
    plain,
    x_v2,
)

GOOD = lines(plain())
SOUND = decode_record(GOOD)


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        (b'{"id": "3", "auth', "bad_json"),
        (b'{"id": "1", "author": "a", "text": "s\xec"}', "bad_encoding"),
        (b"[" * 100_000, "too_deep"),
        (b'{"a":' * 100_000, "too_deep"),
        (b" " * MAX_RECORD_BYTES + b"{}", "too_large"),
        (plain(text="x" * (MAX_TEXT + 1)), "too_large"),
        (plain(author="x" * (MAX_NAME + 1)), "too_large"),
        (plain(author=""), "missing_author"),
        ({"author": "ann", "text": "hi"}, "missing_id"),
        (plain(text=None), "no_text"),
        (plain(text=5), "bad_field"),
        (plain(author=["ann"]), "bad_field"),
        (plain(version=-1), "bad_field"),
        (plain(version=2**63), "bad_field"),
        (plain(kind="remove"), "bad_field"),
        (plain(time="soon"), "bad_time"),
        (plain(time=1e300), "bad_time"),
        (plain(time="01/02/2027"), "ambiguous_date"),
        (plain(author=7.01e17), "rounded_id"),
        ({"kind": "delete", "id": "1"}, "missing_author"),
        ({"what": "else"}, "unknown_layout"),
        (b"42", "unknown_layout"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_broken_line_gets_its_reason_and_spares_the_rest(line, reason):
    line = line if isinstance(line, bytes) else json.dumps(line).encode()
    before, skip, after = decode_record(GOOD + line + b"\n" + GOOD)
    assert [before] == [after] == SOUND
    assert (skip.reason, skip.broken, skip.raw) == (reason, True, line)


def test_what_other_programs_write_is_accepted():
    line = (
        b'\xef\xbb\xbf{"id": 9007199254740993, "author": 7, "text": "a\\ud83d\tb", "lang": NaN}\r\n'
    )
    assert decode_record(line) == [Event("post", "9007199254740993", "7", "a\ufffd\tb")]


def test_a_line_separator_inside_a_post_does_not_end_it():
    line = json.dumps(plain(text="a\u2028b\x85c\0"), ensure_ascii=False).encode()
    assert [event.text for event in decode_record(line)] == ["a\u2028b\x85c\0"]


@pytest.mark.parametrize("key", [None, "statuses", "data", "posts"])
def test_a_list_of_posts(key):
    posts = [plain(), plain("2")]
    assert [event.id for event in decode_record(lines({key: posts} if key else posts))] == [
        "1",
        "2",
    ]


def test_the_largest_event_fits_a_kafka_record():
    name = "\x01" * MAX_NAME
    others = dict.fromkeys(["lang", "location", "handle", "repost_handle", "label"], name * 9)
    (event,) = decode_record(lines(plain(name, name, "\x01" * MAX_TEXT, repost_of=name, **others)))
    assert len(encode_event(event)) < 1_000_000


def test_a_small_record_cannot_swell():
    repost = x_v2("2", "20", "", referenced_tweets=[{"type": "retweeted", "id": "1"}])
    page = {"data": [repost] * 1000, "includes": {"tweets": [x_v2(text="&amp;" + "x" * 90_000)]}}
    assert [skip.reason for skip in decode_record(lines(page))] == ["too_large"]
    wide = plain() | {"k" * 400_000: dict.fromkeys(map(str, range(40_000)), 1)}
    assert decode_record(lines(wide)) == SOUND


names = st.from_regex(r"[a-z][a-z0-9:/.]{0,9}", fullmatch=True)
times = st.none() | st.integers(0, 4 * 10**15).map(lambda micros: micros / 1e6)
events = (
    st.builds(
        Event,
        st.just("post"),
        names,
        names,
        st.text(min_size=1),
        times,
        location=st.text(),
        version=st.integers(0, 2**63 - 1),
        repost_of=names | st.just(""),
    )
    | st.builds(Event, st.just("delete"), names, names, time=times)
    | st.builds(Event, st.just("close"), author=names)
    | st.builds(Event, st.just("gap"), text=st.text(max_size=50), time=times, until=times)
)


@settings(max_examples=200)
@given(st.lists(events, min_size=1, max_size=3))
def test_events_survive_the_topic(sent):
    assert decode_record(b"\n".join(map(encode_event, sent))) == sent


def assert_safe(value):
    items = decode_record(value)
    assert items
    for item in items:
        if isinstance(item, Skip):
            assert item.reason.isidentifier()
            assert item.detail.encode()
            continue
        assert item.kind == "gap" or 0 < len(item.author) <= MAX_NAME
        assert 0 <= item.version < 2**63
        assert item.time is None or (math.isfinite(item.time) and iso_time(item.time))
        # A plain id such as 1E+18 is refused, since a spreadsheet has rounded it.
        if not (is_float(item.id) or is_float(item.author)):
            assert [type(event) for event in decode_record(encode_event(item))] == [Event]
    assert decode_record(GOOD) == SOUND


SEEDS = [*EVERY_FORMAT.values(), account("a", "deleted"), {"limit": {"track": 1}}]
awkward = st.sampled_from(
    [10**400, -1, 1e308, "\ud800", "", " ", "1e+999", "9999-12-31T23:59-23:59"]
)
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=9) | awkward,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=3), inner),
    max_leaves=4,
)


@settings(max_examples=400)
@given(st.sampled_from(SEEDS), values, st.randoms(use_true_random=False))
def test_no_value_in_any_field_does_harm(seed, value, random):
    record = place = json.loads(json.dumps(seed))
    while True:
        key = random.choice(list(place) if isinstance(place, dict) else range(len(place)))
        if not (place[key] and isinstance(place[key], dict | list) and random.random() < 0.8):
            break
        place = place[key]
    place[key] = value
    assert_safe(lines(record))


@settings(max_examples=300)
@given(st.sampled_from(SEEDS), st.integers(0, 400), st.integers(0, 9), st.binary(max_size=9))
def test_no_bytes_do_harm(seed, start, length, junk):
    line = lines(seed)
    assert_safe(line[:start] + junk + line[start + length :])
