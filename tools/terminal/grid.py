"""Tables for a terminal, in which no figure is ever broken across lines."""

from collections.abc import Iterable, Iterator, Sequence

from rich import box
from rich.cells import cell_len
from rich.console import Console, ConsoleOptions
from rich.table import Table
from rich.text import Text

_GAP = 3  # Between two columns.
_LONGEST_FIGURE = 20  # "100.0% (100.0-100.0)". A longer cell is words, which may wrap.


class Grid:
    """A table that continues below when it is too wide. Each piece repeats the rows' names."""

    def __init__(self, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
        self.header, self.rows = header, list(rows)

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> Iterator[Table]:
        widths = [self._least_width(column) for column in range(len(self.header))]
        piece = [0]
        for column in range(1, len(widths)):
            needed = sum(widths[at] + _GAP for at in (*piece, column)) - 1
            if needed > options.max_width and piece[1:]:
                yield self._table(piece)
                piece = [0]
            piece.append(column)
        yield self._table(piece)

    def _least_width(self, column: int) -> int:
        widest = max((cell_len(row[column]) for row in self.rows), default=0)
        return min(max(widest, cell_len(self.header[column])), _LONGEST_FIGURE)

    def _table(self, columns: list[int]) -> Table:
        table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
        for at in columns:
            title, side = printable(self.header[at]), "right" if at else "left"
            table.add_column(title, justify=side, overflow="fold", min_width=self._least_width(at))
        for row in self.rows:
            table.add_row(*(printable(row[at]) for at in columns))
        return table


def printable(text: str, style: str = "") -> Text:
    """Names come from strangers: they carry neither markup nor terminal escapes."""
    return Text("".join(c if c.isprintable() else " " for c in text), style=style)
