"""Reads each sheet of an .xlsx workbook as the CSV file that it would be saved as."""

import csv
import io
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import datetime, time
from functools import partial
from itertools import islice
from typing import IO, Any

from openpyxl import load_workbook

from ...models.primitives.errors import InputError
from .sources import Source
from .unpacking import Chunks

MAX_SHARED_BYTES = 2**29  # A workbook keeps its texts in one list, which must fit in memory.
MAX_BYTES = 2**31
_ROWS = 500


def sheets(file: IO[bytes], archive: zipfile.ZipFile, outer: Source) -> Iterator[Source]:
    """Yield each sheet as a source."""
    sizes = {info.filename: info.file_size for info in archive.infolist()}
    shared = sum(size for name, size in sizes.items() if "sharedStrings" in name)
    if shared > MAX_SHARED_BYTES or sum(sizes.values()) > MAX_BYTES:
        raise InputError(f"{outer.name}: the workbook is too large. Save the sheet as CSV UTF-8.")
    with _explained(outer):
        book = load_workbook(file, read_only=True, data_only=True, keep_links=False)
    with closing(book):
        for sheet in book.worksheets:
            rows = partial(_opened, sheet, outer)
            name = f"{outer.name}[{sheet.title}]"
            yield Source(name, None, len(book.worksheets) > 1, sheet=rows, depth=outer.depth + 1)


def _opened(sheet: Any, outer: Source) -> Any:
    return Chunks(_as_csv(sheet, outer))


def _as_csv(sheet: Any, outer: Source) -> Iterator[bytes]:
    sheet.reset_dimensions()  # Some programs state them wrongly, and rows would be lost.
    rows, width = sheet.iter_rows(values_only=True), 0
    while True:
        with _explained(outer):
            part = list(islice(rows, _ROWS))
        if not part:
            return
        writer = csv.writer(text := io.StringIO(), lineterminator="\n", quoting=csv.QUOTE_ALL)
        for row in part:
            width = max(width, len(row))
            writer.writerow([*map(_cell, row), *[""] * (width - len(row) if row else 0)])
        yield text.getvalue().encode(errors="replace")


def _cell(value: Any) -> Any:
    if isinstance(value, str):
        return value.replace("_x000D_", "")  # How Excel writes a carriage return.
    if isinstance(value, datetime | time):
        return value.isoformat(timespec="milliseconds")
    return value


@contextmanager
def _explained(outer: Source) -> Iterator[None]:
    """openpyxl raises errors of many kinds for a damaged file, and warns of styles."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except Exception as error:
        raise InputError(
            f"{outer.name}: a damaged workbook ({type(error).__name__}). Save it again."
        ) from None
