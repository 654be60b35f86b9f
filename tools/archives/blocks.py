"""Reads a source a block at a time, here or in the processes that prepare a replay's posts.

Another process reads its block as if it stood alone. Where that proves untrue, as when a quoted
cell began in the block before, its work is dropped and the block is read here.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from ...models.primitives.errors import InputError
from ...streams.ingest.events import Event, Skip
from ...streams.ingest.formats.fields import is_bare
from ...streams.ingest.formats.rows import Options
from ...streams.ingest.formats.times import Dates
from ...streams.ingest.repairs import repaired
from .preparers import Batch, PreparedBatch, Preparers

if TYPE_CHECKING:
    from ...streams.ingest.prepared import Prepared, Preparer


class BlockReader(Protocol):
    """Turns one source's blocks into events."""

    unread_lines: int

    @property
    def within_record(self) -> bool:
        """Whether the last block ended in the middle of a record."""
        ...

    def read(self, block: Any) -> Batch:
        """Return the events and skips that the next block completes."""
        ...

    def twin(self) -> Maker | None:
        """Return what makes a reader like this one, if it knows enough of the source by now."""
        ...


Maker = Callable[[Options], BlockReader]


class _Outcome(NamedTuple):
    """Holds what another process made of a block."""

    prepared: Prepared
    posts: int
    others: Batch
    unread_lines: int


def read_blocks(
    blocks: Iterable[Any], reader: BlockReader, options: Options, preparers: Preparers | None
) -> Iterator[Batch]:
    """Yield a batch for each block, in order. With `preparers`, it may be a `PreparedBatch`."""
    if not preparers:
        yield from map(reader.read, blocks)
        return

    def task(block: Any) -> Callable[[Preparer], _Outcome | None] | None:
        if not (preparers.takes_blocks and (make := reader.twin())):
            return None
        dates = Dates(options.dates and options.dates.order, _unknown)
        own = Options(dict(options.columns), options.need_author, options.need_id, dates)
        return partial(_prepare, block, make, own)

    def read_here(block: Any, dropped: _Outcome) -> Batch:
        reader.unread_lines -= dropped.unread_lines
        preparers.leftovers.append(dropped.prepared.names_alone())
        return repaired(reader.read(block))

    for block, outcome in preparers.ahead(blocks, task):
        if outcome is None:
            yield reader.read(block)
            continue
        reader.unread_lines += outcome.unread_lines
        whole = partial(read_here, block, outcome)
        if reader.within_record:
            yield whole()
        else:
            yield PreparedBatch(outcome.others, outcome.prepared, outcome.posts, whole)


def _unknown() -> None:
    return None


def _prepare(block: Any, make: Maker, options: Options, preparer: Preparer) -> _Outcome | None:
    """Give up on a block that tells of the rest of its source, or that depends on it."""
    assert options.dates
    reader, order = make(options), options.dates.order
    try:
        items = repaired(reader.read(block))
    except InputError:
        return None
    others = [i for i in items if type(i) is not Event or not i.text or i.kind != "post"]
    if reader.within_record or options.dates.order != order or any(map(_needs_more, others)):
        return None
    return _Outcome(preparer.prepare(items), len(items) - len(others), others, reader.unread_lines)


def _needs_more(item: Event | Skip) -> bool:
    return item.reason == "ambiguous_date" if isinstance(item, Skip) else is_bare(item)
