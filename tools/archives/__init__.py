"""Reads archives of any format as batches of events, and accounts for every record."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing
from functools import partial
from types import MappingProxyType

from ...models.primitives.errors import InputError
from ...streams.ingest.events import Event, Skip
from ...streams.ingest.formats.times import DateOrder
from .companions import is_context
from .joining import Batch, Joiner
from .preparers import PreparedBatch, Preparers
from .reader import Settings, SourceReader, unreadable_file
from .reading_log import ReadingLog, to_stderr
from .sources import AmbiguousError, Source, find_sources

GIVE_UP_AFTER = 10_000  # Broken records at the start of a file, with no sound one.


def read_archives(
    files: Sequence[str | Source],
    columns: Mapping[str, str] = MappingProxyType({}),
    *,
    need_author: bool = True,
    dates: DateOrder | None = None,
    encoding: str | None = None,
    progress: bool = True,
    say: Callable[[str], None] = to_stderr,
    preparers: Preparers | None = None,
) -> Iterator[list[Event | Skip]]:
    """Yield the events of files, folders, `-` for stdin, or posts in memory, in batches.

    `say` is told what was skipped and why. `progress` allows a bar, if stderr is a terminal.
    With `preparers`, the batches are for their `prepared` alone.
    """
    settings = Settings(columns, need_author, dates, encoding)
    sources, left_out = find_sources(files)
    sources = [source for source in sources if not is_context(source)]
    sizes = [source.size for source in sources]
    total = None if None in sizes else sum(filter(None, sizes))
    if preparers:
        preparers.expect(total or 0)
    with closing(ReadingLog(total, progress, say)) as log, closing(Joiner()) as joiner:
        for path in left_out:
            log.say(f"{path}: left out, since its name is not an archive's.")
        done = 0
        for source, size in zip(sources, sizes, strict=True):
            # A bare repost may need the posts before it, and a pipe cannot give them again.
            shared = preparers if source.repeatable else None
            reader, started = SourceReader(source, settings, None, shared), False
            read_again = partial(SourceReader, source, settings)
            joiner.begin_file(read_again if source.repeatable else None)
            try:
                for batch in _checked(reader, joiner):
                    started = True
                    if preparers and joiner.started:
                        preparers.takes_blocks = False
                    log.count(batch)
                    log.advance(done + reader.position)
                    yield batch
            except InputError as error:
                batch: Batch = [unreadable_file(source, error, started)]
                log.count(batch)
                yield batch
            else:
                if not started and len(sources) > 1:
                    log.say(f"{source.name} holds no records.")
            done += size or 0
            log.unread_lines += reader.unread_lines
        for batch in joiner.unjoined():
            log.count(batch)
            yield batch
    if not log.kinds.total():
        causes = [f"{count:,} × {log.details[why]}" for why, count in log.reasons.items()]
        names = ", ".join(file.name if isinstance(file, Source) else str(file) for file in files)
        raise InputError(f"No posts in {names}: {'; '.join(causes) or 'no records at all'}.")
    log.say(log.tally(joiner.repeats))


def _checked(reader: SourceReader, joiner: Joiner) -> Iterator[Batch]:
    """Hold back a file's first broken records: if there are no others, one message will do."""
    held: list[Skip] | None = []
    for batch in reader:
        if isinstance(batch, PreparedBatch) and (joiner.started or held is not None):
            batch = batch.whole()
        skips = [item for item in batch if type(item) is Skip and item.broken]
        for skip in skips:
            skip.raw = b""
            if skip.reason == "ambiguous_date":
                raise AmbiguousError(
                    f"{skip.where}: {skip.detail} Add --dates day-first or --dates month-first."
                )
        joined = joiner.join(batch)
        if held is not None and len(skips) == len(batch):
            held += skips
            if len(held) >= GIVE_UP_AFTER:
                break
        elif joined or held is not None or isinstance(joined, PreparedBatch):
            yield [*held, *joined] if held else joined
            held = None
    if held:
        raise InputError(f"{held[0].where}: no posts can be read: {held[0].detail}")
