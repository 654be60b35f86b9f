"""A sample as the matrices that every round of training multiplies."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from ...campaign.schema import Campaign
from ...features.keywords import learnable
from ...primitives.arrays import Floats, distinct
from ...text.terms import Kind, Terms, Vocabulary, kinds
from ..sample import Sample
from .learned import Lexicon
from .reading import FOLDS, SEED_POST_WEIGHT, find_terms, fold_of

if TYPE_CHECKING:
    from scipy.sparse import csr_array

MAX_TERMS = 50_000
MAX_LEANS = 200_000  # Terms times factions, which bounds the size of a model.
NAME_EMPHASIS = 2.5  # Hashtags, accounts and emoji say more than words do.
SMOOTHING = 0.08
# One text never weighs more than this many accounts' posts, or this fraction of the accounts.
VIRAL_COPIES = 5
VIRAL_FRACTION = 0.005
# What a post teaches is divided by powers of its author's posts and of its text's copies.
ACTIVITY_POWER = 0.25
COPY_POWER = 0.5
SEED_POST_LESSON = 0.3  # A post with a seed teaches the seed's topic as much as its faction.


@dataclass(frozen=True)
class Corpus:
    """The matrices are accounts by terms, with a block of columns for each fold."""

    terms: Terms
    emphasis: Floats
    viral: Terms
    viral_weights: Floats
    lessons: "csr_array"  # All posts, with prolific accounts and copied texts toned down.
    evidence: "csr_array"  # Posts with no seed, which are alike for seeded accounts and others.
    seed_evidence: "csr_array"  # The other posts.
    said: Floats  # For each account: the weight of the posts in `evidence`.
    seed_said: Floats

    def learn(self, labels: Floats, shuffled: Floats) -> Lexicon:
        """Sparse counts tilt all leans against a small faction. `shuffled` labels show how far."""
        origin = _sums(self.evidence, self._leans(shuffled)).sum(axis=1) / (self.said.sum() + 1)
        leans = self._leans(labels)
        return Lexicon(self.terms, self.emphasis, leans, origin, self.viral, self.viral_weights)

    def read(self, lexicon: Lexicon) -> Floats:
        """Coordinates by accounts: the summed leans of the posts with no seed."""
        return _sums(self.evidence, lexicon.leans) - np.outer(lexicon.origin, self.said)

    def read_seed_posts(self, lexicon: Lexicon) -> Floats:
        return _sums(self.seed_evidence, lexicon.leans) - np.outer(lexicon.origin, self.seed_said)

    def of_accounts(self, rows: np.ndarray) -> "Corpus":
        by_account = ("lessons", "evidence", "seed_evidence", "said", "seed_said")
        return replace(self, **{name: getattr(self, name)[rows] for name in by_account})

    def _leans(self, labels: Floats) -> Floats:
        """Naive Bayes with balanced factions. Each fold learns from the other folds alone."""
        factions = len(labels)
        counts = (self.lessons.T @ labels.T.astype(np.float32)).T
        counts = np.ascontiguousarray(counts).reshape(factions, FOLDS, len(self.terms))
        counts = (counts.sum(axis=1, keepdims=True) - counts).clip(0)
        totals = counts.sum(axis=2, keepdims=True) + 1
        # The harmonic mean keeps a thin faction's few counts from being blown up.
        logs = np.log(counts / (totals * (1 / totals).mean(axis=0)) + SMOOTHING)
        return np.einsum("cf,fkt->ckt", _contrasts(factions), logs)


def _sums(posts: "csr_array", leans: Floats) -> Floats:
    return np.ascontiguousarray((posts @ leans.reshape(len(leans), -1).T).T)


def corpus_of(campaign: Campaign, sample: Sample, seeded_posts: np.ndarray) -> Corpus:
    from scipy.sparse import csr_array  # Slow to import, and the smallest inputs need none.

    accounts = len(sample.account_hash)
    terms, users = _common_terms(campaign, sample)
    emphasis = np.log1p(accounts / users) * np.where(kinds(terms) == Kind.STEM, 1, NAME_EMPHASIS)
    found = find_terms(sample.term_sets, Vocabulary(terms), emphasis)
    texts, copies = _count_users(found.fingerprint, sample.account)
    most_copies = max(VIRAL_COPIES, VIRAL_FRACTION * accounts, float(np.median(copies)))
    text_weights = np.minimum(1, most_copies / copies)
    text = np.searchsorted(texts, found.fingerprint)
    weight = text_weights[text] * (found.length > 0)
    seed_weight = np.zeros(len(weight))
    seed_weight[seeded_posts], weight[seeded_posts] = SEED_POST_WEIGHT * weight[seeded_posts], 0
    posts = np.bincount(sample.account)[sample.account]
    teaching = posts**-ACTIVITY_POWER * copies[text] ** -COPY_POWER
    teaching[seeded_posts] *= SEED_POST_LESSON

    author = sample.account[found.posts]
    values = emphasis[found.columns] / found.length[found.posts]
    columns = ((fold_of(sample.account_hash) * len(terms))[author] + found.columns).astype(np.int32)
    starts = np.searchsorted(author, np.arange(accounts + 1)).astype(np.int32)

    def matrix(post_weights: Floats) -> "csr_array":
        data = (values * post_weights[found.posts]).astype(np.float32)
        made = csr_array((data, columns, starts), shape=(accounts, FOLDS * len(terms)), copy=True)
        made.eliminate_zeros()
        return made

    viral = text_weights < 1
    return Corpus(
        terms=terms,
        emphasis=emphasis.astype(np.float32),
        viral=texts[viral],
        viral_weights=text_weights[viral],
        lessons=matrix(teaching),
        evidence=matrix(weight),
        seed_evidence=matrix(seed_weight),
        seed_said=np.bincount(sample.account, seed_weight, accounts).astype(np.float32),
        said=np.bincount(sample.account, weight, accounts).astype(np.float32),
    )


def _count_users(terms: Terms, accounts: np.ndarray) -> tuple[Terms, np.ndarray]:
    """The distinct terms in order, and how many accounts use each."""
    pairs = distinct(terms.astype(np.uint64) << np.uint64(32) | accounts.astype(np.uint64))
    return np.unique((pairs >> np.uint64(32)).astype(np.uint32), return_counts=True)


def _common_terms(campaign: Campaign, sample: Sample) -> tuple[Terms, np.ndarray]:
    usable = learnable(campaign, sample.term_sets.terms)
    authors = np.repeat(sample.account, sample.term_sets.sizes)
    terms, users = _count_users(sample.term_sets.terms[usable], authors[usable])
    most = min(MAX_TERMS, MAX_LEANS // len(campaign.factions), int((users > 1).sum()))
    kept = np.sort(np.argsort(-users, kind="stable")[:most])
    return terms[kept], users[kept]


def _contrasts(factions: int) -> Floats:
    """Helmert's orthonormal rows, which span all that is not common to the factions."""
    sizes = np.arange(1, factions)[:, None]
    rows = np.tri(factions - 1, factions) - sizes * np.eye(factions - 1, factions, 1)
    return (rows / np.sqrt(sizes * (sizes + 1))).astype(np.float32)
