"""What a replay found, whether it has just run or was saved."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache, cached_property, partial
from pathlib import Path
from typing import Any

import msgspec

from ...models.campaign.schema import Campaign
from ...models.primitives.errors import InputError
from ...streams.results.export_columns import Columns
from ..archives.overwriting import Inputs
from ..archives.provenance import Provenance
from ..archives.sources import Source
from .arguments import FilePath
from .errors import product_errors
from .finished import FinishedReplay, series_columns
from .saved import Figures, decode_people, read_result, write_result
from .table import Table


class Result:
    """The figures, tables and model of one replay. `replay` and `load` return one."""

    def __init__(
        self,
        figures: Figures,
        provenance: Callable[[], Provenance],
        people: Callable[[], dict[str, Callable[[], Columns]]],
        inputs: Inputs,
        log: Sequence[str] = (),
    ) -> None:
        self.campaign: Campaign = figures.campaign
        """The campaign, with every default filled in."""
        self.log = list(log)
        """What the command would have said on stderr about the records read and skipped."""
        self.monitor = FinishedReplay(figures)
        """The same figures as structs, for the dashboard and the commands."""
        self._figures = figures
        self._provenance = cache(provenance)
        self._people = cache(people)
        self._inputs = inputs

    @cached_property
    def summary(self) -> dict[str, Any]:
        """The shares and counts, as `factionwatch replay --json` prints them."""
        return msgspec.json.decode(self._figures.summary)

    @cached_property
    def accounts(self) -> Table:
        """A row for each account, with its faction, probabilities and main reasons."""
        return Table(self._columns("accounts"), self._private_output)

    @cached_property
    def posts(self) -> Table:
        """A row for each post that is counted, with its faction and time."""
        return Table(self._columns("posts"), self._private_output)

    @cached_property
    def reposts(self) -> Table:
        """A row for each pair of an account and a source that it reposts."""
        return Table(self._columns("reposts"), self._private_output)

    @cached_property
    def series(self) -> Table:
        """A row for each point in time, with the shares so far and in the window before it."""
        return Table(series_columns(self.monitor.series(), self.campaign), self._check_output)

    def classify(self, text: str) -> dict[str, Any]:
        """Give one text's faction and the reasons, as `factionwatch classify --json` does."""
        return msgspec.to_builtins(self.monitor.classify(text))

    @product_errors()
    def save(self, path: FilePath, *, people: bool = False) -> None:
        """Write the result to a file for `load`. Only `people` adds the tables of people."""
        self._check_output(Path(path))
        tables = {name: self._columns(name) for name in ("accounts", "posts", "reposts") if people}
        write_result(Path(path), self._figures, self._provenance(), tables)

    @product_errors()
    def report(self, path: FilePath) -> None:
        """Write the figures as one self-contained HTML page."""
        from ..reports import write_replay_report

        self._check_output(Path(path))
        monitor = self.monitor
        write_replay_report(Path(path), monitor.summary(), monitor.series(), self._provenance())

    @product_errors()
    def graph(self, path: FilePath) -> None:
        """Write the repost graph as GEXF, with each account's faction and position."""
        from .gexf import write_gexf

        accounts, reposts = self.accounts, self.reposts
        self._private_output(Path(path))
        write_gexf(Path(path), accounts, reposts)

    @contextmanager
    def serve(self, host: str = "127.0.0.1", port: int = 0) -> Iterator[str]:
        """Serve the dashboard until the `with` block ends, and give its address."""
        from .playback import Snapshot, dashboard

        (snapshot := Snapshot(self.monitor)).refresh()
        with dashboard(snapshot, host, port) as address:
            yield address

    def __repr__(self) -> str:
        from .display import as_text

        return as_text(self.monitor.summary())

    def _repr_html_(self) -> str:
        from .display import as_html

        return as_html(self.monitor.summary())

    def _columns(self, name: str) -> Columns:
        if name not in (tables := self._people()):
            raise InputError(
                f"This result holds no table of {name}. Replay the archive, and to keep the table "
                "in a saved result, add --save-people or use save(path, people=True)."
            )
        return tables[name]()

    def _check_output(self, path: Path) -> None:
        self._inputs.protect_from([path])

    def _private_output(self, path: Path) -> None:
        """A new file that names people beside their factions is for its owner alone."""
        self._check_output(path)
        if not path.exists():
            path.touch(0o600)


@product_errors()
def load(path: FilePath, *, people: bool = True) -> Result:
    """Open a saved result. With `people=False`, any tables of accounts and posts stay unread."""
    figures, provenance, encoded = read_result(Path(path), people=people)

    def tables() -> dict[str, Callable[[], Columns]]:
        return {key: partial(dict, t) for key, t in decode_people(Path(path), encoded).items()}

    return Result(figures, lambda: provenance, tables, Inputs([Source(str(path), Path(path))]))
