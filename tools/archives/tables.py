"""Reads CSV and TSV, as programs and people save them."""

import csv
import re
from collections.abc import Iterator
from functools import partial
from itertools import chain, islice

from ...models.primitives.errors import InputError
from ...streams.ingest.events import Event, Skip
from ...streams.ingest.formats.fields import UnreadableError
from ...streams.ingest.formats.rows import Layout, Options
from .blocks import Maker, read_blocks
from .lines import Lines, between_rows, line_blocks, numbered
from .preparers import Preparers
from .sources import AmbiguousError
from .table_header import MAX_CELL, Header, find_header, long_cells, why_no_header

HEADER_WITHIN = 50  # Lines.


class Table:
    """Finds one file's header and separator, and reads the rows below as events."""

    def __init__(self, name: str, options: Options) -> None:
        self.unread_lines = 0  # Titles, headers and empty rows.
        self._name = name
        self._options = options
        self._waiting: list[str] = []  # The lines of a row whose quoted cell is still open.

    def batches(
        self, first: bytes, rest: Iterator[bytes], preparers: Preparers | None = None
    ) -> Iterator[list[Event | Skip]]:
        """Yield the events of a file, given as its first chunk of bytes and the rest."""
        ending = b"\r" if re.match(rb"[^\r\n]*+\r++[^\n]", first) else b"\n"  # Excel for Mac.
        cut = between_rows(line_blocks(chain([first], rest), ending), ending)
        blocks, lines, header = numbered(cut, ending, self._name), [], None
        for block in blocks:
            lines += _text(block)
            header = find_header(lines[:HEADER_WITHIN], self._options)
            if header or len(lines) >= HEADER_WITHIN:
                break
        if not header:
            cause = why_no_header(lines[:HEADER_WITHIN], self._options)
            raise InputError(f"{self._name}: no posts can be read: {cause}")
        self._adopt(header)
        self.unread_lines = header.line + 1
        yield self._read(lines[self.unread_lines :], self.unread_lines + 1, last=False)
        yield from read_blocks(blocks, self, self._options, preparers)
        yield self._read(self._waiting, self._waiting_from, last=True)

    @property
    def within_record(self) -> bool:
        """Whether a quoted cell goes on in the next block."""
        return bool(self._waiting)

    def read(self, block: Lines) -> list[Event | Skip]:
        """Return the events of the rows that end in the next block."""
        lines = self._waiting + _text(block)
        return self._read(lines, block.first - len(self._waiting), last=False)

    def twin(self) -> Maker:
        """Return what makes a table that knows this one's header."""
        return partial(Table._headed, self._name, self._header)

    @staticmethod
    def _headed(name: str, header: Header, options: Options) -> Table:
        table = Table(name, options)
        table._adopt(header)
        return table

    def _adopt(self, header: Header) -> None:
        self._header, self._separator, self._names = header, header.separator, header.names
        self._layout = Layout(header.names, self._options, table=True)

    @long_cells()
    def _read(self, lines: list[str], number: int, last: bool) -> list[Event | Skip]:
        items: list[Event | Skip] = []
        width, start = len(self._names), 0
        while start < len(lines):
            base = start
            reader = csv.reader(
                islice(lines, start, None),
                delimiter=self._separator,
                strict=True,
                skipinitialspace=True,
            )
            try:
                for row in reader:
                    end = base + reader.line_num
                    if end - start > 1 and not self._layout.shortest <= len(row) <= width:
                        break
                    self._add(row, number + start, items)
                    start = end
                else:
                    break
            except csv.Error as error:
                if not last and "end of data" in str(error):
                    break
            # A stray quote must not swallow the rows after it.
            self._add_unquoted(lines[start], number + start, items)
            start += 1
        self._waiting, self._waiting_from = lines[start:], number + start
        return items

    def _add_unquoted(self, line: str, number: int, items: list[Event | Skip]) -> None:
        row = line[:-1].split(self._separator, len(self._names))
        if len(line) > MAX_CELL:
            detail = f"a cell is longer than {MAX_CELL:,} characters"
            items.append(Skip("too_large", detail, where=f"{self._name}:{number}"))
        elif len(row) == len(self._names) and not any(map(_is_left_open, row)):
            self._add(row, number, items)
        else:
            items.append(Skip("bad_row", "a quote is not closed", where=f"{self._name}:{number}"))

    def _add(self, row: list[str], number: int, items: list[Event | Skip]) -> None:
        width = len(self._names)
        if row == self._names or (not (row and row[0].strip()) and not "".join(row).strip()):
            self.unread_lines += 1
            return
        if len(row) == width:
            row.append("")
        elif len(row) >= self._layout.shortest and not "".join(row[width:]).strip():
            row += [""] * (width + 1 - len(row) if len(row) < width else 0)
            row[-1] = ""
        else:
            detail = f"{width} columns, but this row has {len(row)}: is a quote missing?"
            items.append(Skip("bad_row", detail, where=f"{self._name}:{number}"))
            return
        items.append(read_row(self._layout, row, self._name, number))


def read_row(layout: Layout, row: list[str], name: str, number: int) -> Event | Skip:
    """Read one row as an event, or as a skip that says where the row is."""
    try:
        item = layout.read(row)
    except UnreadableError as error:
        item = error.skip()
    if type(item) is Skip:
        item.where = f"{name}:{number}"
    return item


def _text(block: Lines) -> list[str]:
    lines = block.split()
    try:
        # A return alone ends no row: posts hold them, unquoted.
        return [line.rstrip(b"\r").replace(b"\r", b" ").decode() + "\n" for line in lines]
    except UnicodeDecodeError as error:
        at = next(n for n, line in enumerate(lines) if not _is_utf_8(line))
        raise AmbiguousError(
            f"{block.name}:{block.first + at}: byte {error.object[error.start]:#x} is not "
            "UTF-8. Save the file as CSV UTF-8, or name its encoding, such as "
            "--encoding cp1252 for Excel in western Europe and the Americas."
        ) from None


def _is_left_open(cell: str) -> bool:
    return cell.lstrip().startswith('"') and cell.count('"') % 2 == 1


def _is_utf_8(line: bytes) -> bool:
    return line.decode(errors="ignore").encode() == line
