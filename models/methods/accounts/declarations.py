"""The keywords with which an account declares itself: seeds, `against` and `neutral`."""

import numpy as np

from ...campaign.schema import Campaign
from ...features.keywords import NEUTRAL_AUTHOR, keyword_term
from ...primitives.arrays import Floats
from ...text.term_sets import TermSets
from ...text.terms import Vocabulary


class Declarations:
    """Finds the campaign's declaring keywords in posts.

    The seeds come first, in their order. Last comes the mark of a neutral account's own post.
    """

    def __init__(self, campaign: Campaign) -> None:
        factions = list(campaign.factions.values())
        count, classes = len(factions), np.eye(len(factions) + 1)
        # Attacking one of two factions backs the other. With more rivals, it backs each one less.
        rival = 1 / (count - 1)
        critics = np.column_stack([(1 - np.eye(count)) * rival**2, np.full(count, 1 - rival)])
        rows = [(k, classes[n]) for n, faction in enumerate(factions) for k in faction.seeds]
        rows += [(k, critics[n]) for n, faction in enumerate(factions) for k in faction.against]
        rows += [(k, classes[-1]) for k in campaign.neutral]
        self.terms = np.array([*(keyword_term(k) for k, _ in rows), NEUTRAL_AUTHOR], np.uint32)
        # Keywords by classes: whom the campaign says that each keyword's users back.
        self.meanings = np.array([*(meaning for _, meaning in rows), classes[-1]])
        self._vocabulary = Vocabulary(np.unique(self.terms))
        self._columns = self._vocabulary.columns(self.terms)

    def uses(self, term_sets: TermSets) -> tuple[np.ndarray, Floats]:
        """Return the posts that declare, and for each a row that shares 1 among its keywords."""
        found = term_sets.columns(self._vocabulary)
        posts = np.flatnonzero(found.sizes)
        used = np.zeros((len(posts), len(self._vocabulary.terms)))
        used[np.repeat(np.arange(len(posts)), found.sizes[posts]), found.terms] = 1
        uses = used.take(self._columns, axis=1)
        uses[uses[:, -1] > 0, :-1] = 0  # A news outlet that reports a slogan does not back it.
        return posts, uses / (uses @ np.ones((len(self.terms), 1)))
