"""Lays drawn accounts out as a sheet's cells, keeping the work done on an earlier sheet."""

from collections.abc import Collection, Sequence

from ...models.text.tokens import fold
from ...streams.sheets.codes import Choices, Code, label_cell
from ...streams.sheets.grid import Grid
from ...streams.sheets.reader import Row, Sheet
from ...streams.sheets.stamps import Design
from .drawing import Drawn

COLUMNS = (
    "account",
    "label",
    "posts",
    "post_count",
    "handle",
    "choices",
    "number",
    "key",
    "design",
)


def empty_grid(name: str) -> Grid:
    """Return a sheet that has only its header."""
    return Grid(name, [], list(COLUMNS), [])


def laid_out(
    drawn: Sequence[Drawn], design: Design, old: Grid, earlier: Sheet, closed: Collection[str]
) -> Grid:
    """Return the drawn rows in order, and then those of the earlier sheet that are not among them.

    Labels and a user's own columns are kept. The rows of closed accounts are left out.
    """
    missing = [name for name in COLUMNS if old.column(name) is None]
    grid = Grid(old.name, old.titles, old.header + missing, [], old.separator)
    places = {name: grid.column(name) or 0 for name in COLUMNS}
    left = {_name(row.account): row for row in earlier.added}
    left |= {row.account: row for row in earlier.drawn}
    shared = {"choices": " / ".join(Choices(design.factions).written), "design": design.cell()}

    def cells_of(row: Row | None, changes: dict[str, str]) -> list[str]:
        cells = list(old.rows[row.index]) if row else [""] * len(old.header)
        cells[len(old.header) : len(old.header)] = [""] * len(missing)
        for name, cell in (changes | ({"label": label_cell(row.label)} if row else {})).items():
            cells[places[name]] = cell
        return cells

    for account in drawn:
        key = account.key
        handle = "@" + fold(account.handle or key.account).removeprefix("@")
        row = left.pop(key.account, None) or left.pop(handle, None)
        own = {"account": key.account, "handle": account.handle, "posts": account.posts}
        own |= {"post_count": str(account.post_count), "number": str(key.position)}
        grid.rows.append(cells_of(row, own | shared | {"key": key.cell()}))
    for row in left.values():
        if row.account in closed:
            continue
        if not row.drawn:
            grid.rows.append(cells_of(row, {}))
        elif row.label is not Code.BLANK or _has_notes(old.rows[row.index], places.values()):
            # Newer accounts have pushed it out of the sample. Its label still holds.
            cleared = dict.fromkeys(("posts", "post_count", "number", "key", "design"), "")
            grid.rows.append(cells_of(row, cleared | {"account": f"id:{row.account}"}))
    grid.rows += [cells + [""] * len(missing) for cells in _remarks(old)]
    return grid


def _remarks(grid: Grid) -> list[list[str]]:
    """The rows that name no account, but in which a user has written something."""
    names = zip(*map(grid.cells, ("account", "handle", "key")), strict=True)
    return [row for row, own in zip(grid.rows, names, strict=True) if any(row) and not any(own)]


def _has_notes(cells: list[str], ours: Collection[int]) -> bool:
    return any(cell for at, cell in enumerate(cells) if at not in ours)


def _name(account: str) -> str:
    return fold(account) if account.startswith("@") else account
