"""Makes up posts of the demo's campaign, whose words and authors vary as a real stream's do.

It works on whole columns, so that millions of posts take seconds.
"""

import time
from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute

from ...streams.ingest.events import Event
from ..demo.bystanders import NONE
from ..demo.simulation import FACTIONS
from .vocabulary import Vocabulary, join, long_tail

compute: Any = pyarrow.compute  # Its functions are made at run time.

BATCH, DAY, DAYS = 50_000, 86400, 29
_FIRST_ID = 780_000_000_000_000_000
_SIDES = np.repeat([0, 1, 2], [11, 9, 6])  # Of 26 accounts: Bridge, Ferry, and no faction.
_LINKS, _REPOSTS, _DUPLICATES, _LOYALTY = 0.55, 0.35, 0.03, 0.9


def made_up(count: int) -> Iterator[list[Event]]:
    """Yield batches of posts, `count` in all, that span the last month. Labels are the truth."""
    random, start = np.random.default_rng(0), (time.time() // DAY - DAYS) * DAY
    vocabulary, labels = Vocabulary(random), pa.array([*FACTIONS, NONE])
    for done in range(0, count, BATCH):
        numbers = np.arange(done, min(done + BATCH, count))
        authors = long_tail(random, len(numbers), head=170, decay=0.2)
        sides, handles = _SIDES[authors % len(_SIDES)], vocabulary.handles(authors)
        texts = _with_reposts(random, _texts(random, vocabulary, sides), handles, sides)
        columns = [
            pa.array(_FIRST_ID + numbers * 7919).cast("string"),
            pa.array(1000 + authors).cast("string"),
            texts,
            pa.array(np.floor(start + numbers * (DAYS * DAY / count))),
            vocabulary.locations(authors),
            handles,
            labels.take(sides),
        ]
        # A collector that reconnects sends some recent posts again.
        again = random.random(len(numbers)) < _DUPLICATES
        rows = np.maximum(numbers - done - again * random.integers(1, 500, len(numbers)), 0)
        values = (column.take(rows).to_numpy(zero_copy_only=False).tolist() for column in columns)
        yield [
            Event("post", id, author, text, when, "en", place, handle=handle, label=label)
            for id, author, text, when, place, handle, label in zip(*values, strict=True)
        ]


def _texts(random: np.random.Generator, vocabulary: Vocabulary, sides: np.ndarray) -> pa.Array:
    lengths = 3 + random.negative_binomial(5, 0.27, len(sides))
    voices = np.repeat(sides, lengths)
    voices ^= (random.random(len(voices)) > _LOYALTY) & (voices < 2)
    chunks = pa.ListArray.from_arrays(np.r_[0, lengths.cumsum()], vocabulary.chunks(voices))
    texts = compute.binary_join(chunks, " ")
    codes = pa.array(random.integers(10**9, 10**10, len(sides))).cast("string")
    return compute.if_else(
        random.random(len(sides)) < _LINKS, join(texts, " https://t.co/", codes), texts
    )


def _with_reposts(
    random: np.random.Generator, texts: pa.Array, handles: pa.Array, sides: np.ndarray
) -> pa.Array:
    """Turn some posts into reposts of a recent original, most often one of the same side's."""
    reposts, sources = random.random(len(sides)) < _REPOSTS, np.arange(len(sides))
    liked = sides ^ ((random.random(len(sides)) > _LOYALTY) & (sides < 2))
    for side in range(3):
        rows = np.flatnonzero(reposts & (liked == side))
        if len(originals := np.flatnonzero(~reposts & (sides == side))):
            popular = np.searchsorted(originals, rows) // 1000 * 1000
            popular -= long_tail(random, len(rows), head=8, decay=0.5)
            sources[rows] = originals[popular % len(originals)]
    whole = join("RT @", handles.take(sources), ": ", texts.take(sources))
    cut = join(compute.utf8_slice_codeunits(whole, 0, 139), "…")
    shown = compute.if_else(compute.greater(compute.utf8_length(whole), 140), cut, whole)
    return compute.if_else(reposts, shown, texts)
