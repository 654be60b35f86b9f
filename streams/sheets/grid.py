"""A sheet's cells, from a file as a spreadsheet or a person has saved it."""

import codecs
import csv
import io
from dataclasses import dataclass
from pathlib import Path

from ...models.primitives.errors import InputError
from ..ingest.formats.columns import simplified

MAX_BYTES = 2**28
_HEADER_WITHIN = 50  # Lines.
_SEPARATORS = ",;\t|"
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_NEEDED = ("account", "label")


@dataclass
class Grid:
    """Holds every cell of a sheet, so that it can be written back with nothing lost."""

    name: str
    titles: list[list[str]]  # The rows above the header.
    header: list[str]
    rows: list[list[str]]  # Each at least as long as the header.
    separator: str = ","
    is_unicode: bool = True  # If not, the bytes beyond ASCII could not be read.

    def __post_init__(self) -> None:
        self._names = list(map(simplified, self.header))

    def column(self, name: str) -> int | None:
        """Find a column by its name, whatever its case and punctuation."""
        name = simplified(name)
        return self._names.index(name) if name in self._names else None

    def cells(self, name: str) -> list[str]:
        """Return a column's cells without their outer spaces, all empty if there is none."""
        at = self.column(name)
        return ["" if at is None else row[at].strip() for row in self.rows]

    def number(self, index: int) -> int:
        """Return the number that a spreadsheet shows beside one of the rows."""
        return len(self.titles) + 2 + index


def read_grid(path: Path) -> Grid:
    """Read a sheet's file, finding its header and its separator."""
    with path.open("rb") as file:
        data = file.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise InputError(f"{path}: over {MAX_BYTES >> 20} MB, so it is no sheet. Check the path.")
    if data.startswith(_WORKBOOKS):
        raise InputError(f"{path}: a workbook. Save the sheet as CSV UTF-8.")
    wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    # Excel's plain CSV is in a local encoding. The cells that matter are ASCII in all of them.
    text = data.decode("utf-16" if wide else "utf-8-sig", "replace")
    is_unicode = wide or text.count("\ufffd") == data.count("\ufffd".encode())
    lines = io.StringIO(text, newline="").readlines()
    start, separator = _find_header(path, lines)
    titles = [_split(line, separator) for line in lines[:start]]
    rows: list[list[str]] = []
    try:
        rows.extend(csv.reader(lines[start:], **_dialect(separator), strict=True))
    except csv.Error as error:
        raise InputError(
            f"{path}, row {start + len(rows) + 1}: not CSV ({error}). Look for a stray quotation "
            "mark there, or save the sheet again as CSV UTF-8."
        ) from None
    header, *rows = rows
    for name in (*_NEEDED, "key", "design"):
        if list(map(simplified, header)).count(name) > 1:
            raise InputError(f"{path}: two columns are named {name}. Rename one of them.")
    rows = [row + [""] * (len(header) - len(row)) for row in rows]
    return Grid(str(path), titles, header, rows, separator, is_unicode)


def _find_header(path: Path, lines: list[str]) -> tuple[int, str]:
    for start, line in enumerate(lines[:_HEADER_WITHIN]):
        for separator in _SEPARATORS:
            if set(_NEEDED) <= set(map(simplified, _split(line, separator))):
                return start, separator
    raise InputError(
        f"{path}: no row names the columns account and label. Give a sheet that "
        "`factionwatch sample` wrote, saved as CSV UTF-8."
    )


def _split(line: str, separator: str) -> list[str]:
    return next(csv.reader([line.rstrip("\r\n")[: csv.field_size_limit()]], **_dialect(separator)))


def _dialect(separator: str) -> dict:
    return {"delimiter": separator, "skipinitialspace": True}
