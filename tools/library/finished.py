"""Answers from a finished replay's figures and model, with no need of its posts."""

import csv
import io
from functools import cached_property

import msgspec
import numpy as np

from ...models.campaign.schema import Campaign
from ...models.correction.model import Coding
from ...models.discovery.explain import Answer, explain
from ...models.methods.base import Model
from ...models.primitives import codec
from ...models.primitives.codec import DamagedDataError
from ...models.primitives.errors import InputError
from ...streams.results.export_columns import Column, Columns
from ...streams.results.series_csv import series_csv
from ...streams.results.shares import Series
from ...streams.results.summary import Summary, read_summary
from ...streams.training.model_version import untrained
from .saved import Figures


class FinishedReplay:
    """A monitor whose figures no longer change."""

    ready = True

    def __init__(self, figures: Figures) -> None:
        self._figures = figures
        self._summary = read_summary(figures.summary)

    def summary(self) -> Summary:
        """Give the summary as it stood when the replay ended."""
        return self._summary

    def series(self) -> Series:
        """Give the shares over time."""
        return self._series

    def classify(self, text: str) -> Answer:
        """Give one text's faction and the reasons."""
        if not isinstance(text, str):
            raise InputError(f"Cannot classify a {type(text).__name__}. Give one text at a time.")
        return explain(self._figures.campaign, self._model, text.encode(errors="replace").decode())

    @cached_property
    def _series(self) -> Series:
        return msgspec.json.decode(self._figures.series, type=Series)

    @cached_property
    def _model(self) -> Model:
        figures, version = self._figures, untrained(self._figures.campaign)
        outdated = InputError(
            f"This result was saved by a release whose {figures.campaign.method} method worked "
            "differently. Its figures still open, but to classify, replay the archive and save "
            "the result again."
        )
        if version.fingerprint != figures.fingerprint:
            raise outdated
        try:
            coding = codec.decode(figures.coding, Coding) if figures.coding else None
            version = msgspec.structs.replace(version, learned=figures.learned, coding=coding)
            return version.model(figures.campaign)
        except DamagedDataError:
            raise outdated from None


def series_columns(series: Series, campaign: Campaign) -> Columns:
    """Give the series as a table. It is read from the CSV export, so that the two never differ."""
    header, *rows = csv.reader(io.StringIO(series_csv(series, campaign.faction_names), newline=""))
    cells = np.array(rows, str).reshape(len(rows), len(header)).T
    columns = {header[0]: Column(np.char.rstrip(cells[0], "Z").astype("datetime64[s]"))}
    for name, texts in zip(header[1:], cells[1:], strict=True):
        given = texts != ""
        if given.any() and np.char.isdigit(texts[given]).all():
            columns[name] = Column.with_gaps(texts[given].astype(np.int64), given)
        else:
            columns[name] = Column(np.where(given, texts, "nan").astype(float))
    return columns
