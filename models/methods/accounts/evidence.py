"""What each post says about its author. An account's tally is the sum of its posts' evidence."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ...campaign.schema import Campaign
from ...primitives.arrays import Floats, Indices
from ...primitives.columns import Columns, One, PerClass, Rest
from ...text.term_sets import TermSets
from .bursts import post_votes
from .copies import NONE, Cores
from .corpus import fold_of
from .declarations import Declarations
from .learned import Learned
from .lexicon import post_weights
from .lookup import Lookup, Mark, TermIndex
from .settings import Settings
from .topic import account_evidence, post_odds
from .voice import post_voices, voice_marks


@dataclass(frozen=True)
class Evidence(Columns):
    """A post's evidence, or an account's tally."""

    posts: One
    votes: One  # As `posts`, but a copy in a burst counts for little.
    read: One  # As `votes`, but only for posts that have a term with a lean.
    topic: One  # Log-odds of being on topic.
    voice: One
    declared: PerClass  # The audiences of the declaring keywords.
    lean: Rest


class Reader:
    """Finds the evidence in posts under one trained model."""

    def __init__(self, campaign: Campaign, learned: Learned, settings: Settings) -> None:
        self._learned, self._settings = learned, settings
        self._declarations = Declarations(campaign)
        self.cores = Cores(learned.bursts.cores, settings)
        marked = {Mark.DECLARES: self._declarations.terms, Mark.IN_BURST: self.cores.terms}
        if words := learned.words:
            marked |= voice_marks(campaign) | {Mark.ON_TOPIC: words.topic.core}
            leans = words.lexicon.leans * words.lexicon.emphasis
            self._index = TermIndex(
                marked, words.terms, np.vstack([words.topic.weights[None], leans])
            )
            squares = np.square(words.lexicon.emphasis, dtype=float)
            self._squares = self._index.vocabulary.table(words.terms, squares)
        else:
            self._index = TermIndex(marked, np.empty(0, np.uint32), np.empty((0, 1, 0)))

    def read(self, term_sets: TermSets, account_hash: NDArray[np.uint16]) -> Evidence:
        """Return each post's evidence."""
        return Evidence.of(self.score(term_sets, account_hash), len(self._learned.declared_mix))

    def score(self, term_sets: TermSets, account_hash: NDArray[np.uint16]) -> Floats:
        """Return each post's evidence as a row."""
        blocks = self._index.look_up(term_sets, fold_of(account_hash, self._index.folds))
        return np.concatenate([self._evidence(posts).array() for posts in blocks])

    def _evidence(self, posts: Lookup) -> Evidence:
        learned, known = self._learned, posts.known
        votes = post_votes(learned.bursts, self._bursts(posts), self._settings)
        declared, nothing = np.zeros((len(votes), learned.audience.shape[1])), np.zeros(len(votes))
        if len(declaring := np.flatnonzero(posts.has(Mark.DECLARES))):
            keywords = self._declarations.uses(posts.term_sets.take(declaring))[1]
            declared[declaring] = keywords @ learned.audience
        if not (words := learned.words):
            return Evidence(
                nothing + 1, votes, nothing, nothing, nothing, declared, declared[:, :0]
            )

        length = np.sqrt(known.sums(self._squares.take(known.terms)))
        read = votes * post_weights(length, words.lexicon.full_length)
        sums = np.array(posts.sums[1:])
        lean = (sums / length.clip(1e-9) - words.lexicon.origin.take(posts.fold, axis=1)) * read
        topic = account_evidence(words.topic, post_odds(words.topic, posts, self._settings))
        return Evidence(nothing + 1, votes, read, topic, post_voices(posts), declared, lean.T)

    def _bursts(self, posts: Lookup) -> Indices:
        burst = np.full(len(posts.term_sets), NONE)
        if len(self.cores.terms):
            known = posts.known.count(posts.marked(Mark.IN_BURST))
            likely = np.flatnonzero(self.cores.possible(known, posts.stems) & ~posts.is_repost)
            if len(likely):
                burst[likely] = self.cores.first(posts.term_sets.take(likely))
        return burst
