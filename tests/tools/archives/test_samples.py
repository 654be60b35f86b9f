"""Other projects' own files."""

from collections import Counter

import pytest

from factionwatch.models.primitives.errors import InputError
from factionwatch.models.text.tokens import tokenize
from factionwatch.streams.ingest.events import Event
from factionwatch.tools.archives import read_archives


@pytest.fixture
def sample(shared):
    return lambda name: [i for batch in read_archives([shared / "samples" / name]) for i in batch]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("x-v1/original_format_examples.json", {"post": 25}),
        ("x-v2/brexit.jsonl", {"post": 100}),
        ("x-v2/brexit.twarc-csv.csv", {"post": 100}),
        ("x-v2/streaming_output_with_error.jsonl", {"post": 7, "bad_json": 1}),
        ("mastodon/mastodonsocial.json", {"post": 48}),
        ("minet/tweet-export.csv", {"post": 4}),
        ("jetstream/golden_v1.jsonl", {"post": 1, "bare_repost": 1, "not_a_post": 8}),
    ],
)
def test_counts(sample, name, expected):
    items = sample(name)
    assert Counter(i.kind if isinstance(i, Event) else i.reason for i in items) == expected
    assert all(item.time for item in items if isinstance(item, Event))


def test_a_page_and_its_csv_agree(sample):
    page, table = (
        [(e.id, e.author, e.time, e.lang, e.handle, e.repost_of, tokenize(e.text)) for e in events]
        for events in map(sample, ["x-v2/brexit.jsonl", "x-v2/brexit.twarc-csv.csv"])
    )
    assert page == table


def test_an_edit_outranks_its_original(sample):
    (before,), (after,) = sample("x-v2/edited_before.jsonl"), sample("x-v2/edited_after.jsonl")
    assert (before.id, before.version + 1) == (after.id, after.version)


@pytest.mark.parametrize(
    "name",
    [
        "x-v2/counts.jsonl",
        "x-v2/tweets_compliance.jsonl",
        "jetstream/subscribeEvents.json",
        "twitter-text/extract.yml",
    ],
)
def test_a_file_without_posts_says_so(sample, name):
    with pytest.raises(InputError, match=r"(?i)no posts"):
        sample(name)
