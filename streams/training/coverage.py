"""What became of a codebook's draws among the accounts now held, and what a reader must be told."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...models.measures.intervals import wilson_interval
from ...models.measures.validation import Draw
from ...models.primitives.times import iso_time
from ..sheets.codebook import Answer, Codebook, DrawnRows, Sighting

OUTGROWN = 0.9  # A sample that was drawn from less than this part of the accounts gets a note.


@dataclass(frozen=True)
class Coverage:
    """How far the draws speak for the accounts now held."""

    accounts: int
    draws: list[Draw]
    recognised: bool  # Whether every draw belongs to these posts.
    current: float  # The part of the accounts that were there to be drawn.
    covered: float  # That part, less those like the skipped and the ones that nobody could tell.

    def notes(self) -> list[str]:
        """Say which rows were left out, and what would narrow the intervals."""
        blank, skipped = sum(d.blank for d in self.draws), sum(d.skipped for d in self.draws)
        unclear = sum(draw.cant_tell for draw in self.draws)
        notes = {
            f"Drawn rows that have no label, and are left out: {blank:,}.": blank,
            f"Blank rows that come before a coded one: {skipped:,}. They may differ from the rest, "
            "so the intervals are wider until you code them.": skipped,
            f"Drawn accounts that the coder could not tell: {unclear:,}. The model judges them, "
            "and the intervals are wider for it.": unclear,
            f"The sample was drawn from about {self.current:.0%} of the accounts that are here "
            "now, so the intervals are wider. Code more, with `factionwatch sample --top-up`.": (
                self.current < OUTGROWN
            ),
        }
        return [note for note, applies in notes.items() if applies]


def coverage_of(codebook: Codebook, sightings: Sequence[Sighting]) -> Coverage:
    """Add up the partitions' sightings. Each draw has a say in proportion to its codes."""
    accounts = sum(sighting.accounts for sighting in sightings)
    present = np.sum([sighting.present for sighting in sightings], axis=0)
    draws = [_draw(rows, held) for rows, held in zip(codebook.draws, present, strict=True)]
    listed = np.array([len(rows.accounts) for rows in codebook.draws])
    recognised = bool((2 * np.sum([s.recognised for s in sightings], axis=0) >= listed).all())
    say = np.array([draw.coded for draw in draws])
    if not say.any():
        return Coverage(accounts, draws, recognised, 1, 0)
    # Accounts also leave. The upper end keeps a few that did from being taken for growth.
    staying = wilson_interval(present.sum(axis=1) / listed, listed)[1].round(9)
    current = (np.array([draw.population for draw in draws]) * staying / accounts).clip(0, 1)
    answered = say / np.maximum([d.coded + d.cant_tell + d.skipped for d in draws], 1)
    parts = (float(np.average(part, weights=say)) for part in (current, current * answered))
    return Coverage(accounts, draws, recognised, *parts)


def _draw(rows: DrawnRows, present: np.ndarray) -> Draw:
    design, labelled = rows.design, rows.positions[rows.answers != Answer.BLANK]
    _, cant_tell, coded = present.tolist()
    since, until = map(iso_time, design.arrivals) if design.arrivals else (None, None)
    return Draw(
        draw=design.draw,
        population=design.population,
        size=design.size,
        coded=coded,
        cant_tell=cant_tell,
        blank=max(design.size - len(labelled), 0),
        skipped=max(int(labelled.max(initial=0)) - len(labelled), 0),
        gone=len(labelled) - coded - cant_tell,
        sheets=rows.sheets,
        since=since,
        until=until,
    )
