"""Names for the columns of an array.

Evidence, tallies and ballots travel as plain arrays, because workers only ever add them up.
"""

from dataclasses import dataclass, fields
from typing import Annotated, Any, Self

import numpy as np

from .arrays import Floats

One = Annotated[Floats, "one"]  # A single column, which is read with that axis dropped.
PerFaction = Annotated[Floats, "a column for each faction"]
PerClass = Annotated[Floats, "a column for each faction, then one for none"]
Rest = Annotated[Floats, "the columns that the other fields leave"]


@dataclass(frozen=True)
class Columns:
    """The base of a dataclass whose fields are consecutive ranges along an array's last axis."""

    @classmethod
    def of(cls, array: Floats, factions: int) -> Self:
        """View the array by name. Nothing is copied."""
        kinds = [field.type for field in fields(cls)]
        widths: dict[Any, int] = {One: 1, PerFaction: factions, PerClass: factions + 1, Rest: 0}
        widths[Rest] = array.shape[-1] - sum(widths[kind] for kind in kinds)
        parts, start = [], 0
        for kind in kinds:
            end = start + widths[kind]
            parts.append(array[..., start] if kind is One else array[..., start:end])
            start = end
        return cls(*parts)

    def array(self) -> Floats:
        """Join the fields into the array that `of` reads."""
        parts = [(getattr(self, field.name), field.type) for field in fields(self)]
        return np.concatenate(
            [part[..., None] if kind is One else part for part, kind in parts], -1
        )
