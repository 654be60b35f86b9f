"""The campaign's seeds, one by one."""

import numpy as np

from ...campaign.schema import Campaign
from ...features.keywords import Keywords
from ...primitives.arrays import Floats
from ...text.term_sets import TermSets


class Seeds:
    def __init__(self, campaign: Campaign) -> None:
        groups = [faction.seeds for faction in campaign.factions.values()]
        self._keywords = Keywords([[seed] for group in groups for seed in group])
        # Seeds by factions, with a one for the faction that named the seed.
        self.owners = np.repeat(np.eye(len(groups)), [len(group) for group in groups], axis=0)

    def uses(self, term_sets: TermSets) -> tuple[np.ndarray, Floats]:
        """The posts with a seed, and for each a row that shares 1 among its seeds."""
        present = self._keywords.present(term_sets)
        posts = np.flatnonzero(present.any(axis=1))
        return posts, present[posts] / present[posts].sum(axis=1, keepdims=True)
