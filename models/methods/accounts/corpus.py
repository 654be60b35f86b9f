"""A sample in the forms that training works on. Accounts run along the last axis."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from ...campaign.schema import Campaign
from ...primitives.arrays import Floats, Indices
from ...text.terms import Kind, Terms, Vocabulary, of_kind
from ..sample import Sample
from .settings import Settings

if TYPE_CHECKING:
    from scipy.sparse import csr_array

MOST_TERMS = 50_000
MOST_LEANS = 200_000  # Terms times factions, which bounds the size of a model.


@dataclass(frozen=True)
class Corpus:
    """The sample's posts as a matrix over the terms that two or more accounts use."""

    terms: Terms
    matrix: csr_array  # Posts by terms.
    account: Indices  # For each post.
    copies: Floats  # For each post: how many accounts posted the same terms.
    fold: Indices  # For each account.

    def by_account(self, values: Floats) -> Floats:
        """Sum a number for each post by its author."""
        return np.bincount(self.account, values, len(self.fold)).astype(float)

    def weights(self, votes: Floats) -> Floats:
        """Tone down the posts of prolific accounts, and those that many accounts posted."""
        posts = np.bincount(self.account)[self.account]
        return (votes / self.copies / np.sqrt(posts)).astype(np.float32)

    def terms_by_account(self, weights: Floats) -> csr_array:
        """Return accounts by terms: the summed weights of the account's posts that have each."""
        from scipy.sparse import csr_array  # Slow to import, and the smallest inputs need none.

        starts = self.account.searchsorted(np.arange(len(self.fold) + 1)).astype(np.int32)
        authors = (weights.astype(np.float32), np.arange(len(weights), dtype=np.int32), starts)
        return csr_array(authors) @ self.matrix


def corpus_of(campaign: Campaign, sample: Sample, settings: Settings) -> Corpus:
    """Choose the vocabulary, and find it in the sample's posts."""
    usable = sample.term_sets.keep(
        ~of_kind(sample.term_sets.terms, Kind.WORD, Kind.EXTRA, Kind.STYLE)
    )
    terms, users = usable.count_users(sample.account)
    most = min(MOST_TERMS, MOST_LEANS // len(campaign.factions), int((users > 1).sum()))
    vocabulary = Vocabulary(terms[np.sort(np.argsort(-users, kind="stable")[:most])])
    usable = usable.only(vocabulary)
    copies = usable.copies(sample.account).astype(float)
    fold = fold_of(sample.account_hash, settings.folds)
    return Corpus(vocabulary.terms, usable.matrix(vocabulary), sample.account, copies, fold)


def fold_of(account_hash: np.ndarray, folds: int) -> Indices:
    """Return each account's fold. An account is always judged by what other folds taught."""
    return account_hash.astype(np.intp) % folds
