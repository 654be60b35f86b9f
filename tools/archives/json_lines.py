"""Decodes JSON Lines a block at a time, here or in the processes that prepare a replay's posts."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import count
from typing import NamedTuple

import numpy as np

from ...streams.ingest.events import Event, Skip
from ...streams.ingest.formats.decoder import Decoder
from ...streams.ingest.formats.fields import is_bare
from ...streams.ingest.formats.rows import Options
from ...streams.ingest.formats.times import Dates
from ...streams.ingest.prepared import Prepared, Preparer
from .lines import line_blocks
from .preparers import PreparedBatch, Preparers
from .repairs import repaired


@dataclass(frozen=True)
class Block:
    """Some lines of a file."""

    data: bytes
    ending: bytes
    name: str
    first: int  # The number of its first line.
    lines: int

    def decoded(self, decoder: Decoder) -> list[Event | Skip]:
        """Return the lines' events and skips."""
        return decoder.all_plain(self.data, self.lines) or decoder.decode(
            self.data.split(self.ending), self.name, count(self.first)
        )


class Outcome(NamedTuple):
    """What another process made of a block."""

    prepared: Prepared
    posts: int
    others: list[Event | Skip]
    blank_lines: int


class JsonLines:
    """Reads one file of JSON Lines."""

    def __init__(
        self, name: str, decoder: Decoder, options: Options, preparers: Preparers | None
    ) -> None:
        self._name, self._decoder, self._options = name, decoder, options
        self._preparers = preparers

    def batches(self, chunks: Iterable[bytes], ending: bytes) -> Iterator[list[Event | Skip]]:
        """Yield a batch for each block, in order."""
        blocks = self._blocks(chunks, ending)
        if not (preparers := self._preparers):
            yield from (block.decoded(self._decoder) for block in blocks)
            return
        for block, outcome in preparers.ahead(blocks, self._task):
            if outcome is None:
                yield block.decoded(self._decoder)
            else:
                self._decoder.blank_lines += outcome.blank_lines
                whole = partial(self._whole, block, outcome, preparers)
                yield PreparedBatch(outcome.others, outcome.prepared, outcome.posts, whole)

    def _blocks(self, chunks: Iterable[bytes], ending: bytes) -> Iterator[Block]:
        first = 1
        for data in line_blocks(chunks, ending):
            lines = 1 + int(np.count_nonzero(np.frombuffer(data, np.uint8) == ord(ending)))
            yield Block(data, ending, self._name, first, lines)
            first += lines

    def _task(self, block: Block) -> Callable[[Preparer], Outcome | None] | None:
        if not (self._preparers and self._preparers.takes_lines and self._decoder.settled):
            return None
        options = self._options
        dates = Dates(options.dates and options.dates.order, _unknown)
        return partial(
            _prepare, block, Options(dict(options.columns), options.need_author, True, dates)
        )

    def _whole(self, block: Block, dropped: Outcome, preparers: Preparers) -> list[Event | Skip]:
        self._decoder.blank_lines -= dropped.blank_lines
        preparers.leftovers.append(dropped.prepared.names_alone())
        return repaired(block.decoded(self._decoder))


def _unknown() -> None:
    return None


def _prepare(block: Block, options: Options, preparer: Preparer) -> Outcome | None:
    """Give up on a block that tells of the rest of its file, or that depends on it."""
    assert options.dates
    decoder, order = Decoder(options), options.dates.order
    items = repaired(block.decoded(decoder))
    others = [
        item for item in items if type(item) is not Event or not item.text or item.kind != "post"
    ]
    if options.dates.order != order or any(
        item.reason == "ambiguous_date" if isinstance(item, Skip) else is_bare(item)
        for item in others
    ):
        return None
    return Outcome(preparer.prepare(items), len(items) - len(others), others, decoder.blank_lines)
