"""Decoding a record takes time in proportion to its size, whatever it holds."""

import json

import pytest

from factionwatch.streams.ingest.formats.decoder import Decoder
from factionwatch.streams.ingest.formats.rows import Options
from support.growth import growth


def page(size, **fields):
    posts = [{"id": str(n), "author_id": "1", "text": "hi"} for n in range(size)]
    return {"data": posts, **fields}


def reposts_of_long_texts(size):
    originals = [{"id": f"o{n}", "text": f"{n} &amp; " * size} for n in range(20)]
    record = page(size, includes={"tweets": originals})
    for n, post in enumerate(record["data"]):
        post["referenced_tweets"] = [{"type": "retweeted", "id": f"o{n % 20}"}]
    return record


def status(content, tags=()):
    return {"uri": "1", "account": {"uri": "a"}, "content": content, "tags": list(tags)}


RECORDS = {
    "reposts of long texts": reposts_of_long_texts,
    "a page with a long label": lambda size: page(size, side=["oak"] * size),
    "unclosed markup": lambda size: status("<br <p &#" * 10 * size),
    "many tags": lambda size: status("#a " * size, ({"name": f"t{n}"} for n in range(size))),
    "many fields": lambda size: {f"k{n}": {"a": n} for n in range(size)} | {"text": "hi"},
    "long numbers": lambda size: dict.fromkeys(["id", "author", "text", "time"], "1.0" * 99 * size),
}


@pytest.mark.parametrize("name", RECORDS)
def test_decoding_takes_time_in_proportion_to_the_record(name):
    def decode(record):
        assert Decoder(Options(columns={"label": "side"})).decode([record])

    assert growth(decode, lambda size: json.dumps(RECORDS[name](size)).encode(), 200) < 3
