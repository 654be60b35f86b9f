"""What is known of a sample's accounts before any lean is learned. They run along the last axis."""

from dataclasses import dataclass, fields, replace
from functools import cached_property

import numpy as np

from ...primitives.arrays import Floats, normalised


@dataclass(frozen=True)
class Population:
    """The accounts of a sample: how much each counts, and what it declared."""

    meanings: Floats  # Keywords by classes, as `Declarations` gives them.
    uses: Floats  # Keywords by accounts. A declared account's column sums to 1.
    hints: Floats  # Factions by accounts: a one where a supervised model is sure.
    codes: Floats  # Classes by accounts: what a person said of each, which overrules the rest.
    stands_for: Floats  # How many accounts of the stream.
    votes: Floats  # 1, or less for an account that only took part in bursts.
    distinct: Floats  # 1, or less the more accounts posted the very same as it did.
    on_topic: Floats
    neutral_likelihood: Floats

    @cached_property
    def declared(self) -> np.ndarray:
        """Which accounts used a declaring keyword."""
        return self.uses.sum(axis=0) > 0

    @cached_property
    def coded(self) -> np.ndarray:
        """Which accounts have a code."""
        return self.codes.sum(axis=0) > 0

    @cached_property
    def labels(self) -> Floats:
        """Factions by accounts. Zero for an account that nothing ties mainly to one faction."""
        labels = np.where(self.declared, self.meanings[:, :-1].T @ self.uses, self.hints)
        labels = np.where(self.coded, self.codes[:-1], labels)
        return (labels * (labels.max(axis=0) > 0.5) * self.votes).astype(np.float32)

    @cached_property
    def witnesses(self) -> Floats:
        """Each label's weight as a sign of its faction's size. A user may code whom they like."""
        return self.stands_for * np.where(self.coded & ~self.declared, 0.01, 1)

    @cached_property
    def undeclared(self) -> Floats:
        """Each account's weight among those on topic whose mix is to be found."""
        return (self.stands_for * self.votes * self.on_topic * ~self.declared).astype(np.float32)

    def without(self, keyword: int) -> Population:
        """Return the accounts as they would be if the campaign lacked one keyword."""
        kept = np.arange(len(self.uses)) != keyword
        return replace(self, uses=normalised(self.uses * kept[:, None], axis=0))

    def take(self, accounts: np.ndarray, stands_for: Floats) -> Population:
        """Return some of the accounts, with new weights."""
        parts = {field.name: getattr(self, field.name)[..., accounts] for field in fields(self)[1:]}
        return Population(self.meanings, **parts | {"stands_for": stands_for})
