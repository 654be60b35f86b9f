"""Reads one source, whatever holds its records."""

import re
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from itertools import chain, filterfalse
from typing import IO, get_args

from ...models.primitives.errors import InputError
from ...streams.ingest.events import Event, Skip
from ...streams.ingest.formats.columns import FIELDS
from ...streams.ingest.formats.decoder import Decoder
from ...streams.ingest.formats.fields import UnreadableError
from ...streams.ingest.formats.rows import Options
from ...streams.ingest.formats.times import DateOrder, Dates
from ...streams.ingest.repairs import repaired
from .blocks import read_blocks
from .companions import X_SCRIPT, academic_page, is_context, x_archive_records
from .containers import ZIP, is_tar, tar_members, zip_members
from .documents import is_document, record_batches
from .json_lines import JsonLines
from .lines import line_blocks, numbered
from .long_lists import list_opening, listed_records
from .preparers import Preparers
from .sources import SAVED_RESULT, AmbiguousError, Source
from .tables import Table
from .unpacking import Stream, as_utf_8, opened

_JSON_LINE = re.compile(rb'\A\s*+\{|^\{\s*+"[^"\n]++"\s*+:.*\}\s*$', re.MULTILINE)
_REFUSED = {
    SAVED_RESULT: "a saved result, which holds no posts. Only `replay` and `classify` take one, "
    "alone and by its name",
    b"\xd0\xcf\x11\xe0": "an old or locked Excel workbook. Save it as .xlsx with no password",
}


@dataclass(frozen=True)
class Settings:
    """What the user has said about how to read the input."""

    columns: Mapping[str, str] = field(default_factory=dict)
    need_author: bool = True
    dates: DateOrder | None = None
    encoding: str | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.columns, Mapping) or not all(
            key in FIELDS and isinstance(name, str) for key, name in self.columns.items()
        ):
            raise InputError(
                'columns: map each field to the name of its column, as in {"text": "body"}. '
                f"The fields are {', '.join(FIELDS)}."
            )
        if self.dates not in (None, *get_args(DateOrder)):
            raise InputError('dates: write "day-first" or "month-first".')
        try:
            b"  ".decode(self.encoding or "utf-8", "replace")
        except LookupError, UnicodeError:
            raise InputError(
                "encoding: name a text encoding, such as cp1252 or utf-16-le."
            ) from None


class SourceReader:
    """Recognises one source's format, and yields its records as batches of events."""

    def __init__(
        self,
        source: Source,
        settings: Settings,
        dates: Dates | None = None,
        preparers: Preparers | None = None,
    ) -> None:
        """With `preparers`, a batch may come as a `PreparedBatch`."""
        self.position = 0  # In the file's own bytes.
        self.unread_lines = 0  # Titles, headers and empty lines.
        self._source = source
        self._settings, self._preparers = settings, preparers
        dates = dates or Dates(settings.dates, cache(self._look_ahead_for_date_order))
        self._options = Options(settings.columns, settings.need_author, False, dates)

    def __iter__(self) -> Iterator[list[Event | Skip]]:
        if self._source.data is None:
            return map(repaired, self._file())
        from .frames import memory_batches

        data, name = self._source.data, self._source.name
        return map(repaired, memory_batches(data, name, self._options, self._preparers))

    def _file(self) -> Iterator[list[Event | Skip]]:
        source = self._source
        if page := academic_page(source):
            yield Decoder(self._options).decode([page], source.name, [1])
            return
        with opened(source) as stream:
            chunks = stream.chunks()
            first = next(chunks)
            if first.startswith(b"PAR1"):
                yield from self._parquet(chain([first], chunks), stream)
            elif first.startswith(ZIP):
                with self._whole(chain([first], chunks), stream) as file:
                    yield from self._members(zip_members(file, source), file.tell)
            elif is_tar(first):
                members = tar_members(chain([first], chunks), stream, source)
                yield from self._members(members, lambda: stream.position)
            else:
                for batch in self._text(as_utf_8(first, chunks, self._settings.encoding)):
                    self.position = stream.position
                    yield batch
            if stream.damage:
                detail = f"the compressed data is damaged, and the rest is lost ({stream.damage})"
                yield [Skip("cut_short", detail, where=source.name)]

    def _members(
        self, members: Iterator[Source], position: Callable[[], int]
    ) -> Iterator[list[Event | Skip]]:
        for member in filterfalse(is_context, members):
            reader, started = SourceReader(member, self._settings, None, self._preparers), False
            try:
                for batch in reader._file():
                    started = True
                    self.position = min(position(), self._source.size or 0)
                    yield batch
            except InputError as error:
                yield [unreadable_file(member, error, started)]
            self.unread_lines += reader.unread_lines

    def _text(self, chunks: Iterator[bytes]) -> Iterator[list[Event | Skip]]:
        name, first = self._source.name, b""
        for chunk in chunks:  # A pipe may give less than a line at first.
            first += chunk
            if re.search(rb"\}\s*\n|\S\s*\n.*\n", first[-4096:]) or len(first) > 2**16:
                break
        head = first[: 2**16]
        for magic, what in _REFUSED.items():
            if head.startswith(magic):
                raise InputError(f"{name}: {what}.")
        if head[:200].count(b"\0") > len(head[:200]) // 3:
            raise InputError(f"{name}: not UTF-8 text. If it is UTF-16, use --encoding utf-16-le.")
        decoder = Decoder(self._options)
        if X_SCRIPT.match(head):
            batches = x_archive_records(self._source, first, chunks)
        elif opening := list_opening(head):
            batches = listed_records(opening, first, chunks)
        else:
            batches = record_batches(chain([first], chunks)) if is_document(head) else None
        if batches:
            for records, numbers in batches:
                yield decoder.decode(records, name, numbers)
        elif _JSON_LINE.search(head) or not head.strip():
            ending, lines = b"\r" if b"}\r{" in head else b"\n", JsonLines(decoder)
            blocks = numbered(line_blocks(chain([first], chunks), ending), ending, name)
            yield from read_blocks(blocks, lines, self._options, self._preparers)
            self.unread_lines += lines.unread_lines
        else:
            table = Table(name, self._options)
            yield from table.batches(first, chunks, self._preparers)
            self.unread_lines = table.unread_lines
        try:
            decoder.finish()
        except UnreadableError as error:
            raise InputError(f"{name}: {error.args[1]}") from None

    def _parquet(self, chunks: Iterator[bytes], stream: Stream) -> Iterator[list[Event | Skip]]:
        from .parquet import parquet_batches

        with self._whole(chunks, stream) as file:
            for batch, part in parquet_batches(
                file, self._source.name, self._options, self._preparers
            ):
                self.position = round(part * (self._source.size or 0))
                yield batch

    @contextmanager
    def _whole(self, chunks: Iterator[bytes], stream: Stream) -> Iterator[IO[bytes]]:
        """Parquet and zip files have their index at the end, so a pipe must be saved first."""
        direct = self._source.size and not stream.compressed
        with self._source.open() if direct else tempfile.TemporaryFile() as file:
            if not direct:
                file.writelines(chunks)
            yield file

    def _look_ahead_for_date_order(self) -> DateOrder | None:
        if not self._source.repeatable:
            return None
        dates = Dates()
        for _ in SourceReader(self._source, self._settings, dates):
            if dates.order:
                break
        return dates.order


def unreadable_file(source: Source, error: InputError, started: bool) -> Skip:
    """Return the skip for one of many files that holds no posts, or else raise the error."""
    # A folder may hold other things, but a file that only needs an option is no such.
    if started or not source.in_folder or isinstance(error, AmbiguousError):
        raise error
    where, _, detail = str(error).partition(": ")
    return Skip("unreadable_file", detail.removeprefix("no posts can be read: "), where=where)
