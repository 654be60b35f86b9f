"""Plain posts that are read in one call give what they give one at a time."""

import json

from hypothesis import given, settings
from hypothesis import strategies as st

from factionwatch.streams.ingest.formats.decoder import Decoder
from factionwatch.streams.ingest.formats.rows import Options

IDS = st.sampled_from(["1", "ann_1", "did:plc:a", "a.b", "10.0", "1e+18", " 1", "\xa0a", "é"])
TIMES = ["2026-01-02T10:00:00.5+01:00", "1960-01-01T00:00:00Z", "9999-06-01T00:00:00Z", 1.7e12]
EVERY_FIELD = {name: name for name in ("lang", "location", "handle", "repost_of", "label")}
POSTS = st.fixed_dictionaries(
    {"id": IDS, "author": IDS, "text": st.just("hi"), "time": st.sampled_from([*TIMES, None])}
)


def both_ways(posts):
    lines = [json.dumps(post).encode() for post in posts]
    return Decoder(Options()).all_plain(b"\n".join(lines), len(lines)), Decoder(Options()).decode(
        lines
    )


@given(st.lists(POSTS, min_size=1, max_size=2))
@settings(max_examples=300, derandomize=True, deadline=None)
def test_lines_are_read_alike_or_not_at_all(posts):
    together, singly = both_ways(posts)
    assert together in (None, singly)


def test_every_field_is_kept():
    post = {"id": "1", "author": "ann", "text": "hi", "time": TIMES[0], "version": 2}
    together, singly = both_ways([post | EVERY_FIELD | {"repost_handle": "bob"}])
    assert together == singly
