"""Reads a coded sheet as typed rows. A fault gets its row, its cause and its remedy."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ...models.primitives.errors import InputError
from ...models.text.tokens import fold
from ..ingest.pseudonyms import Pseudonyms
from ..ingest.rows import RowKind
from .codes import Choices, Code, Label
from .grid import Grid, read_grid
from .ids import could_show, typed_account
from .stamps import Design, Key, post_fingerprints


@dataclass(frozen=True)
class Row:
    """One account of a sheet, with its label."""

    account: str  # An id. In an added row it may be an @handle instead.
    label: Label
    key: Key | None  # None where a user added the row.
    index: int  # Among the grid's rows.

    @property
    def drawn(self) -> bool:
        """Whether the row is part of the random sample."""
        return self.key is not None


@dataclass(frozen=True)
class Sheet:
    """A sheet's accounts, each once: those drawn, in the draw's order, and those a user added."""

    name: str
    factions: tuple[str, ...]
    design: Design | None  # None if no row was drawn.
    drawn: list[Row]
    added: list[Row]

    @property
    def blank(self) -> int:
        """How many drawn accounts have no label, counting those whose row was deleted."""
        coded = sum(row.label is not Code.BLANK for row in self.drawn)
        return self.design.size - coded if self.design else 0

    def recognised(self, posts: np.ndarray, pseudonyms: Pseudonyms) -> np.ndarray:
        """Tell for each drawn row whether these `ROW`s hold the post that its key names."""
        keys = [row.key for row in self.drawn if row.key]
        accounts = pseudonyms.accounts([key.account for key in keys])
        posts = posts[np.isin(posts["account"], accounts) & (posts["kind"] == RowKind.POST)]
        named = np.array([key.post for key in keys], np.uint64)
        return np.isin(accounts ^ named, posts["account"] ^ post_fingerprints(posts))

    def refuse_another_archive(self, recognised: int) -> None:
        """Raise InputError unless at least half of the drawn rows were recognised."""
        if 2 * recognised < len(self.drawn):
            raise InputError(
                f"{self.name} was drawn from another archive: only {recognised:,} of its "
                f"{len(self.drawn):,} accounts have their posts here. Give the posts that it was "
                "drawn from, or draw a new sheet."
            )


def read_sheet(path: Path | str, factions: Sequence[str] | None = None) -> Sheet:
    """Read a sheet's file. Without `factions`, those that it was drawn with are allowed."""
    return sheet_of(read_grid(Path(path)), factions)


def sheet_of(grid: Grid, factions: Sequence[str] | None = None) -> Sheet:
    """Read a sheet's cells."""
    design = _design(grid)
    if not (names := factions or (design and design.factions)):
        raise InputError(f"{grid.name} does not say what the factions are. Name the campaign.")
    choices, rows = Choices(names), {}
    columns = (grid.cells(name) for name in ("account", "handle", "label", "key"))
    for index, (account, handle, label, key) in enumerate(zip(*columns, strict=True)):
        if (account or handle or label or key) and not _is_header(account, label):
            row = _row(grid, index, account, handle, _label(grid, index, label, choices), key)
            name = fold(row.account) if row.account[0] == "@" and not row.key else row.account
            rows[name] = _merged(grid, rows[name], row) if name in rows else row
    drawn = [row for row in rows.values() if row.key]
    drawn.sort(key=lambda row: row.key.position)
    added = [row for row in rows.values() if not row.key]
    return Sheet(grid.name, tuple(names), design, drawn, added)


def _design(grid: Grid) -> Design | None:
    keys, cells = grid.cells("key"), grid.cells("design")
    if not any(keys) and not any(cells) and grid.column("post_count") is None:
        return None  # A list of accounts that a user typed.
    for name in ("key", "design"):
        if grid.column(name) is None:
            raise InputError(
                f"{grid.name}: the column {name} is gone, so nothing shows how the accounts were "
                "drawn. Copy it back from the sheet as it was drawn."
            )
    firsts: dict[str, int] = {}
    for index, (key, cell) in enumerate(zip(keys, cells, strict=True)):
        if key and fold(key) != "key":
            firsts.setdefault(cell, index)
    designs = [_stamp(grid, i, "design", Design.of_cell, cell) for cell, i in firsts.items()]
    if len(designs) > 1:
        first = grid.number(next(iter(firsts.values())))
        cause = f"it is from another draw than row {first}. Keep each draw in a sheet of its own"
        raise _fault(grid, list(firsts.values())[1], cause)
    return designs[0] if designs else None


def _row(grid: Grid, index: int, account: str, handle: str, label: Label, key_cell: str) -> Row:
    if key_cell:
        key = _stamp(grid, index, "key", Key.of_cell, key_cell)
        if not could_show(account, key.account):
            raise _fault(
                grid,
                index,
                f"the account is {account[:60]!r}, but {key.account[:60]!r} was drawn here. Put "
                "that back, or empty the key cell if you added this row",
            )
        return Row(key.account, label, key, index)
    if typed := typed_account(account):
        return Row(typed, label, None, index)
    if name := (typed_account(handle) or "").removeprefix("@"):
        return Row(f"@{name}", label, None, index)
    if typed is None:
        cause = f"a spreadsheet rounded the id to {account}. Type it again after id:, as in id:123"
        raise _fault(grid, index, cause)
    raise _fault(grid, index, "it has a label and no account. Write an id or an @handle")


def _label(grid: Grid, index: int, cell: str, choices: Choices) -> Label:
    if (label := choices.read(cell)) is not None:
        return label
    if "\ufffd" in cell:
        raise _fault(grid, index, "the label is not UTF-8. Save the sheet as CSV UTF-8")
    allowed = ", ".join(choices.written)
    raise _fault(grid, index, f"unknown label {cell[:60]!r}. Write one of: {allowed}")


def _merged(grid: Grid, first: Row, second: Row) -> Row:
    """An account in two rows is one account, and a drawn one if either row was drawn."""
    labels = {first.label, second.label} - {Code.BLANK}
    if len(labels) > 1:
        cause = f"row {grid.number(first.index)} gives the same account another label. Keep one"
        raise _fault(grid, second.index, cause)
    kept = second if second.key and not first.key else first
    return replace(kept, label=labels.pop() if labels else Code.BLANK)


def _stamp[Stamp: (Design, Key)](
    grid: Grid, index: int, column: str, read: Callable[[str], Stamp], cell: str
) -> Stamp:
    try:
        return read(cell)
    except InputError as error:
        raise _fault(grid, index, str(error)) from None
    except KeyError, ValueError:
        cause = f"the {column} cell was changed. Copy it back from the sheet as it was drawn"
        raise _fault(grid, index, cause) from None


def _is_header(account: str, label: str) -> bool:
    return (fold(account), fold(label)) == ("account", "label")


def _fault(grid: Grid, index: int, cause: str) -> InputError:
    return InputError(f"{grid.name}, row {grid.number(index)}: {cause}.")
