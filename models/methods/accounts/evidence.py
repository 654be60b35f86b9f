"""What each post says about its author. An account's tally is the sum of its posts' evidence."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ...campaign.schema import Campaign
from ...primitives.columns import Columns, One, PerClass, Rest
from ...text.term_sets import TermSets
from ...text.terms import Vocabulary
from .bursts import post_votes
from .corpus import fold_of
from .declarations import Declarations
from .learned import Learned
from .lexicon import post_weights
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
        self._marks = voice_marks(campaign)
        if words := learned.words:
            self._vocabulary, self._core = Vocabulary(words.terms), Vocabulary(words.topic.core)
            leans = words.lexicon.leans * words.lexicon.emphasis
            tables = np.concatenate([words.topic.weights[None], leans], dtype=np.float32)
            self._tables = tables.reshape(len(tables), -1)
            self._squares = np.square(words.lexicon.emphasis, dtype=float)

    def read(self, term_sets: TermSets, account_hash: NDArray[np.uint16]) -> Evidence:
        """Return each post's evidence."""
        learned, count = self._learned, len(term_sets)
        votes = post_votes(learned.bursts, term_sets, self._settings)
        declared, nothing = np.zeros((count, learned.audience.shape[1])), np.zeros(count)
        declaring, uses = self._declarations.uses(term_sets)
        declared[declaring] = uses @ learned.audience
        if not (words := learned.words):
            return Evidence(
                nothing + 1, votes, nothing, nothing, nothing, declared, declared[:, :0]
            )

        fold = fold_of(account_hash, len(words.topic.weights))
        posts, columns = (index.astype(np.intp) for index in term_sets.find(self._vocabulary))
        cells = (fold * len(words.terms)).take(posts) + columns
        scores, *sums = (np.bincount(posts, table.take(cells), count) for table in self._tables)
        length = np.sqrt(np.bincount(posts, self._squares.take(columns), count))
        read = votes * post_weights(length, words.lexicon.full_length)
        lean = (np.array(sums) / length.clip(1e-9) - words.lexicon.origin[:, fold]) * read
        has_core = np.bincount(term_sets.find(self._core)[0], minlength=count) > 0
        topic = account_evidence(
            words.topic, post_odds(words.topic, scores * 1.0, has_core, self._settings)
        )
        voice = post_voices(term_sets, self._marks)
        return Evidence(nothing + 1, votes, read, topic, voice, declared, lean.T)
