"""Replays posts through the embedded runner, for a program and for the commands."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

import msgspec

from ...models.campaign.schema import Campaign, MethodName
from ...models.methods import featurizer_of
from ...models.primitives import codec
from ...models.primitives.errors import InputError
from ...streams.engine import Engine
from ...streams.ingest.events import Event, Skip
from ...streams.ingest.formats.times import DateOrder
from ...streams.sheets.codebook import read_sheets
from ..archives import read_archives
from ..archives.overwriting import Inputs
from ..archives.preparers import Preparers
from ..archives.provenance import Provenance, provenance, without_folders
from ..archives.sources import Source
from .arguments import CampaignLike, FilePath, campaign_of, sources_of, with_labels
from .errors import product_errors, with_keywords
from .result import Result
from .saved import Figures, is_saved_result


@product_errors()
def replay(
    posts: Any,
    campaign: CampaignLike,
    *,
    method: MethodName | None = None,
    labels: FilePath | Sequence[FilePath] | None = None,
    columns: Mapping[str, str] | None = None,
    dates: DateOrder | None = None,
    encoding: str | None = None,
    people: bool = True,
) -> Result:
    """Learn from posts and estimate each faction's share, as `factionwatch replay` does.

    Args:
        posts: The path of a file or folder, a pandas or Polars frame, an Arrow table, a list of
            any of those, or an iterable with a dict for each post.
        campaign: The path of a campaign file, a dict of its keys, or a `Campaign`.
        method: A method to use instead of the campaign's.
        labels: A coded sheet, or a list of them, to use instead of the campaign's.
        columns: The column that holds a field, where its name is unusual: `{"text": "body"}`.
        dates: How to read 01/02/2027, where the posts do not show it.
        encoding: The encoding of files that are not Unicode.
        people: False keeps no ids, which saves memory but leaves out the tables of people.

    Raises:
        InputError: The posts, the campaign or an argument is wrong. The message has the remedy.
    """
    checked, sources, log = campaign_of(campaign, method), sources_of(posts), []
    checked = with_labels(checked, labels)
    for path in (source for source in sources if isinstance(source, str)):
        if is_saved_result(path):
            raise InputError(f"{path} is a saved result. Open it with factionwatch.load.")
    file = Path(campaign) if isinstance(campaign, str | os.PathLike) else None
    inputs, run = Inputs(sources, checked, file), Replay(checked, people=people)
    reading = {"dates": dates, "encoding": encoding, "progress": False, "say": log.append}
    try:
        run.read(sources, columns={} if columns is None else columns, **reading)
    except InputError as error:
        error.args = (with_keywords(str(error)),)
        raise
    # The files are hashed now, since they may have changed by the time that a report is written.
    source = provenance(sources, checked, "factionwatch.replay(...)")
    return run.result(lambda: source, inputs, list(map(with_keywords, log)))


class Replay:
    """One replay in steps, for callers that show its progress or pace its posts themselves."""

    def __init__(self, campaign: Campaign, *, people: bool = False, analysed: bool = True) -> None:
        """A caller that wants only the model can do without its being `analysed`."""
        featurizer, sheets = featurizer_of(campaign, stored=False), read_sheets(campaign)
        self.engine = Engine(campaign, keep_names=people, featurizer=featurizer, sheets=sheets)
        self._campaign, self._people, self._analysed = campaign, people, analysed

    def read(self, files: Sequence[str | Source], **reading: Any) -> None:
        """Take in archives, on every core, and then train once. `reading` is for their reader."""
        with closing(Preparers(self._campaign, self._people)) as preparers:
            for batch in preparers.prepared(read_archives(files, **reading, preparers=preparers)):
                self.engine.add(batch)
        self.add_all(())

    def add_all(self, batches: Iterable[Sequence[Event | Skip]]) -> None:
        """Take in every batch, and then train once."""
        with _one_thread():
            for batch in batches:
                self.engine.add(batch)
            self.engine.check_sheets()
            self.engine.retrain(analysed=self._analysed)

    def result(
        self, source: Callable[[], Provenance], inputs: Inputs, log: Sequence[str] = ()
    ) -> Result:
        """Give the result. `source` and the tables of people are worked out on first use."""
        engine, tables = self.engine, {}
        with _one_thread():
            summary, series = map(msgspec.json.encode, (engine.summary(), engine.series()))
            if self._people:
                exports = engine.exports()
                builders = {
                    "accounts": exports.accounts,
                    "posts": exports.posts,
                    "reposts": exports.reposts,
                }
                tables = {name: cache(_one_thread()(build)) for name, build in builders.items()}
        version, campaign = engine.version, without_folders(self._campaign)
        coding = codec.encode(version.coding) if version.coding else None
        figures = Figures(campaign, summary, series, version.fingerprint, version.learned, coding)
        return Result(figures, source, lambda: tables, inputs, log)


@contextmanager
def _one_thread() -> Iterator[None]:
    """Limit BLAS for a while as the command does for good, since threads reorder its sums."""
    if os.environ.get("OPENBLAS_NUM_THREADS") == "1":
        yield
        return
    import_module("scipy.linalg")  # It has a BLAS of its own, and only a loaded one is limited.
    with import_module("threadpoolctl").threadpool_limits(1):
        yield
