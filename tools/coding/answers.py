"""A sheet that is being coded. Each answer goes to the file before it is acknowledged."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from msgspec import Struct

from ...models.primitives.errors import InputError
from ...streams.sheets.codes import label_cell
from ...streams.sheets.reader import sheet_of
from .sheet_file import open_to_change, write_grid


class Account(Struct):
    """One account, as the page shows it."""

    account: str
    handle: str
    label: str
    post_count: str
    posts: list[str]


class Page(Struct):
    """All that the page shows."""

    name: str
    factions: Sequence[str]
    accounts: list[Account]


class Answer(Struct):
    """A coder's label for one account."""

    account: str
    label: str
    was: str  # The label that the coder saw, so that nobody else's is replaced unseen.


class OpenSheet:
    """Reads and changes one sheet's labels. It notices when another program saves the file."""

    def __init__(self, path: Path, factions: Sequence[str] | None = None) -> None:
        self._path, self._factions, self._version = path, factions, ()
        self._refresh()
        if not self._sheet.drawn and not self._sheet.added:
            raise InputError(f"{path} has no accounts. Draw some with `factionwatch sample`.")

    def page(self) -> Page:
        """Give the accounts in the order to code them: as they were drawn, and then those added."""
        self._refresh()
        handles, counts, posts = map(self._grid.cells, ("handle", "post_count", "posts"))
        accounts = [
            Account(
                row.account,
                handles[row.index],
                label_cell(row.label),
                counts[row.index],
                [line.removeprefix("• ") for line in posts[row.index].splitlines()],
            )
            for row in (*self._sheet.drawn, *self._sheet.added)
        ]
        return Page(self._path.name, self._sheet.factions, accounts)

    def save(self, answer: Answer) -> None:
        """Write one answer to the file, or raise InputError and leave the file as it was."""
        self._refresh()
        rows = (*self._sheet.drawn, *self._sheet.added)
        row = next((row for row in rows if row.account == answer.account), None)
        if not row or label_cell(row.label) not in (answer.was, answer.label):
            raise InputError("This account's row was changed elsewhere. Look at it again.")
        grid = replace(self._grid, rows=list(self._grid.rows))
        grid.rows[row.index] = cells = list(grid.rows[row.index])
        cells[grid.column("label") or 0] = answer.label
        sheet = sheet_of(grid, self._factions)
        write_grid(self._path, grid)
        self._grid, self._sheet, self._version = grid, sheet, self._stamp()

    def _refresh(self) -> None:
        if (version := self._stamp()) != self._version:
            grid = open_to_change(self._path)
            self._grid, self._sheet, self._version = grid, sheet_of(grid, self._factions), version

    def _stamp(self) -> tuple[int, ...]:
        status = self._path.stat()
        return status.st_ino, status.st_mtime_ns, status.st_size
