"""What each post says about its author. An account's tally is the sum of its posts' evidence."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ...campaign.schema import Campaign
from ...primitives.arrays import Floats, Indices, distinct
from ...primitives.columns import Columns, One, PerClass, Rest
from ...text.term_sets import TermSets
from ...text.terms import Vocabulary
from .bursts import post_votes
from .copies import NONE, Cores
from .corpus import fold_of
from .declarations import Declarations
from .learned import Learned
from .lexicon import post_weights
from .lookup import Lookup, lookups
from .settings import Settings
from .topic import TopicScorer, account_evidence
from .voice import VoiceScorer, voice_marks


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
        self._declarations, self.cores = (
            Declarations(campaign),
            Cores(learned.bursts.cores, settings),
        )
        words, marks = learned.words, voice_marks(campaign)
        wanted = [self._declarations.terms, self.cores.terms, marks]
        wanted += [words.terms, words.topic.core] if words else []
        self._vocabulary = vocabulary = Vocabulary(distinct(np.concatenate(wanted)))
        self._declaring = vocabulary.table(self._declarations.terms)
        self._in_burst = vocabulary.table(self.cores.terms)
        self._folds = len(words.topic.weights) if words else 1
        if words:
            self._voice = VoiceScorer(marks, vocabulary)
            self._topic = TopicScorer(words.topic, words.terms, vocabulary, settings)
            leans, emphasis = words.lexicon.leans, words.lexicon.emphasis
            self._leans = [vocabulary.table(words.terms, (lean * emphasis).T) for lean in leans]
            self._squares = vocabulary.table(words.terms, np.square(emphasis, dtype=float))

    def read(self, term_sets: TermSets, account_hash: NDArray[np.uint16]) -> Evidence:
        """Return each post's evidence."""
        return Evidence.of(self.score(term_sets, account_hash), len(self._learned.declared_mix))

    def score(self, term_sets: TermSets, account_hash: NDArray[np.uint16]) -> Floats:
        """Return each post's evidence as a row."""
        fold = fold_of(account_hash, self._folds)
        blocks = lookups(term_sets, self._vocabulary, fold, self._folds)
        return np.concatenate([self._evidence(posts).array() for posts in blocks])

    def _evidence(self, posts: Lookup) -> Evidence:
        learned, term_sets = self._learned, posts.term_sets
        votes = post_votes(learned.bursts, self._bursts(posts), self._settings)
        declared, nothing = np.zeros((len(votes), learned.audience.shape[1])), np.zeros(len(votes))
        declaring, uses = self._declarations.uses(term_sets.keep(posts.marked(self._declaring)))
        declared[declaring] = uses @ learned.audience
        if not (words := learned.words):
            return Evidence(
                nothing + 1, votes, nothing, nothing, nothing, declared, declared[:, :0]
            )

        length = np.sqrt(posts.sums(self._squares))
        read = votes * post_weights(length, words.lexicon.full_length)
        sums = np.array([posts.sums(table) for table in self._leans])
        lean = (sums / length.clip(1e-9) - words.lexicon.origin.take(posts.fold, axis=1)) * read
        topic = account_evidence(words.topic, self._topic.odds(posts))
        return Evidence(
            nothing + 1, votes, read, topic, self._voice.voices(posts), declared, lean.T
        )

    def _bursts(self, posts: Lookup) -> Indices:
        burst = np.full(len(posts.term_sets), NONE)
        if len(self.cores.terms):
            known = posts.term_sets.count(posts.marked(self._in_burst))
            likely = np.flatnonzero(self.cores.possible(known, posts.stems) & ~posts.is_repost)
            if len(likely):
                burst[likely] = self.cores.first(posts.term_sets.take(likely))
        return burst
