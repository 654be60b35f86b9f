"""One run of `sample`: from the posts and any earlier sheet to the sheet that is written."""

import math
import operator
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ...models.campaign.schema import Campaign
from ...models.measures.intervals import wilson_interval
from ...models.primitives.errors import InputError
from ...streams.sheets.codes import Choices
from ...streams.sheets.grid import Grid
from ...streams.sheets.reader import Sheet, sheet_of
from ...streams.sheets.stamps import Design
from ..archives.counted import CountedPosts
from ..terminal.quoting import day
from .drawing import draw_accounts
from .layout import empty_grid, laid_out
from .sheet_file import open_to_change, write_grid

MAX_SIZE = 10_000
MAX_SHOWN = 100


@dataclass(frozen=True)
class DrawnSheet:
    """Tells what `sample` wrote."""

    path: Path
    accounts: list[str]  # The ids, in the order drawn.
    population: int  # How many accounts they were drawn from.
    blank: int  # How many of them are still to be coded.
    notes: list[str]

    def margin(self, aligned: float = 1.0) -> float:
        """Give the half-width of the 95% interval that the codes alone give a share near a half.

        `aligned` is the part of the accounts that back some faction.
        """
        size = len(self.accounts)
        if size == self.population:
            return 0.0
        effective = aligned * size * (self.population - 1) / (self.population - size)
        return float(wilson_interval(np.array(0.5), np.array(effective))[1] - 0.5)

    def __str__(self) -> str:
        drawn = (
            f"{self.path} has {len(self.accounts):,} of {self.population:,} accounts, drawn at "
            f"random, with {self.blank:,} to code."
        )
        buys = (
            f"The codes alone should give a share to within {100 * self.margin():.1f} points "
            f"(95%), or {100 * self.margin(0.5):.1f} if half of the accounts back no faction."
            if self.margin()
            else "That is every account, so the shares will have no sampling error."
        )
        return "\n".join([drawn, buys, *self.notes])


class Sampler:
    """One draw. It checks what it can before any post is read."""

    def __init__(
        self, campaign: Campaign, out: Path, size: int, draw: int | None, top_up: bool, shown: int
    ) -> None:
        self._campaign, self._out, self._top_up = campaign, out, top_up
        self._size = _whole("size", size, 1, MAX_SIZE)
        self._shown = _whole("posts_each", shown, 1, MAX_SHOWN)
        Choices(campaign.faction_names)
        if not out.parent.is_dir():
            raise InputError(f"The folder {out.parent} does not exist.")
        design = self._earlier()[1].design
        self._draw = design.draw if design else 0
        if draw is not None:
            self._draw = _whole("draw", draw, 0, 2**63)
        if design and design.draw != self._draw:
            raise InputError(f"{out} is draw {design.draw}, which a top-up must continue.")
        if design and size < design.size:
            raise InputError(
                f"{out} has {design.size:,} drawn accounts already. The size is the total, so "
                f"ask for {design.size + size} to add {size}."
            )

    def from_archives(self, counted: CountedPosts) -> DrawnSheet:
        """Draw from the posts of archives, and write the sheet."""
        return self._write(counted, "")

    def from_topic(self, broker: str) -> DrawnSheet:
        """Draw from the posts that the campaign's topic holds, and write the sheet."""
        from ...streams.kafka.cluster import Cluster
        from .topic import topic_posts

        counted = topic_posts(Cluster.at(broker), self._campaign)
        return self._write(counted, self._campaign.posts_topic)

    def _earlier(self) -> tuple[Grid, Sheet]:
        if not self._top_up and os.path.lexists(self._out):
            raise InputError(
                f"{self._out} already exists, and may hold someone's codes. Name another file, "
                "or add accounts to it with --top-up."
            )
        grid = open_to_change(self._out) if self._top_up else empty_grid(str(self._out))
        return grid, sheet_of(grid, self._campaign.faction_names)

    def _write(self, counted: CountedPosts, topic: str) -> DrawnSheet:
        drawn, population = draw_accounts(counted, self._size, self._draw, self._shown)
        if not drawn:
            where = f"The topic {topic}" if topic else "The input"
            raise InputError(f"{where} holds no post that counts. Check the campaign's languages.")
        old, earlier = self._earlier()  # Again, since a coder may have worked meanwhile.
        rows, notes, arrivals = counted.rows(), [], None
        # A topic moves on, and soon holds none of the posts that an earlier draw saw.
        if not (topic and earlier.design and earlier.design.topic == topic):
            earlier.refuse_another_archive(int(earlier.recognised(rows, counted.pseudonyms).sum()))
        if topic:
            arrivals = int(rows["arrived"].min()), math.ceil(rows["arrived"].max())
            notes.append(
                f"The topic holds the posts that arrived since {day(arrivals[0])}, so an account "
                "that has been silent since then could not be drawn."
            )
        factions = tuple(self._campaign.factions)
        design = Design(self._draw, len(drawn), population, factions, topic, arrivals)
        ids = [row.account for row in (*earlier.drawn, *earlier.added)]
        closed = {id for id, gone in zip(ids, counted.are_closed(ids), strict=True) if gone}
        grid = laid_out(drawn, design, old, earlier, closed)
        sheet = sheet_of(grid)
        write_grid(self._out, grid)
        if closed:
            notes.append(f"Rows removed, as their accounts are closed: {len(closed):,}.")
        was_drawn = {row.account for row in earlier.drawn}
        if displaced := sum(row.account in was_drawn for row in sheet.added):
            notes.append(
                f"The accounts have changed since the last draw. Coded rows that are no longer in "
                f"the sample, and are kept as added rows: {displaced:,}."
            )
        accounts = [row.account for row in sheet.drawn]
        return DrawnSheet(self._out, accounts, population, sheet.blank, notes)


def _whole(name: str, value: Any, least: int, most: int) -> int:
    if not (hasattr(value, "__index__") and least <= value <= most):
        raise InputError(f"{name}: write a whole number from {least} to {most:,}.")
    return operator.index(value)
