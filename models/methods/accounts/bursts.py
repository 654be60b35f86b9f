"""Bursts of copied text: many accounts post the same words, or nearly the same, as their own.

A burst is known by its core, which is the terms that nearly all of its copies share.
"""

import numpy as np
from msgspec import Struct

from ...primitives.arrays import Floats, Indices, distinct, run_starts
from ...text.term_sets import TermSets, count_users
from ...text.terms import Vocabulary
from ..sample import Sample
from .copies import NONE, Cores, own_words
from .settings import Settings

MOST_BURSTS = 200  # The largest are kept, which bounds the cost of matching.
MOST_CANDIDATES = 2000
BANDS, BAND_SIZE = 4, 3  # MinHash signatures: how many each post gets, and their length.


class Bursts(Struct, frozen=True):
    """The bursts that a training found."""

    cores: TermSets
    accounts: np.ndarray  # How many took part in each.


NO_BURSTS = Bursts(TermSets.join([]), np.empty(0))


def find_bursts(sample: Sample, settings: Settings) -> tuple[Bursts, Indices]:
    """Find the texts that far more accounts posted than chance or the stream's habits explain.

    With them comes the burst that each post is a copy in, or NONE.
    """
    texts = own_words(sample.term_sets)
    terms, users = texts.count_users(sample.account)
    if not (users >= settings.burst_accounts).any():
        return NO_BURSTS, np.full(len(texts), NONE)
    # A varied number or tag is rare, so without the rare terms the copies are alike.
    common = Vocabulary(terms[users >= settings.burst_accounts])
    usual = np.median(count_users(texts.fingerprints(), sample.account)[1])
    fewest = max(settings.burst_accounts, settings.burst_excess * usual)
    cores = _candidates(texts.only(common), sample.account, fewest / 4)

    posts, bursts = Cores(cores, settings).matches(texts)
    authors = TermSets.from_pairs(bursts, sample.account[posts].astype(np.uint32), len(cores))
    rates = users[terms.searchsorted(cores.terms)] - authors.sizes[cores.rows()]
    chance = np.bincount(cores.rows(), np.log((rates.clip(0) + 1) / len(sample.weight)), len(cores))
    expected = len(sample.weight) * np.exp(chance)
    found = authors.sizes >= np.maximum(fewest, settings.burst_excess * expected)
    largest = np.flatnonzero(found)[np.argsort(-authors.sizes[found], kind="stable")]

    # Words that merely go together also occur one short of a copy, and more often than as one.
    largest = largest[:MOST_BURSTS]
    near = np.bincount(
        Cores(cores.take(largest), settings, 1).matches(texts)[1], None, len(largest)
    )
    largest = largest[near < 2 * np.bincount(bursts, minlength=len(cores))[largest]]

    # Cores can overlap, and a copy counts for the largest of its bursts alone.
    cores, copies = cores.take(largest), distinct(posts)
    texts, account = texts.take(copies), sample.account[copies].astype(np.uint32)
    burst = Cores(cores, settings).first(texts)
    authors = TermSets.from_pairs(burst[burst != NONE], account[burst != NONE], len(cores))
    kept = np.flatnonzero(authors.sizes >= fewest)
    accounts = np.bincount(authors.rows(), sample.weight[authors.terms], len(cores))
    burst = np.full(len(sample.account), NONE)
    burst[copies] = Cores(cores.take(kept), settings).first(texts)
    return Bursts(cores.take(kept), accounts[kept]), burst


def post_votes(bursts: Bursts, burst: Indices, settings: Settings) -> Floats:
    """Return each post's weight: 1, or for a copy its part of the few votes that its burst has."""
    return np.append(settings.burst_votes / bursts.accounts, 1)[burst]


def _candidates(texts: TermSets, account: Indices, fewest: float) -> TermSets:
    """The cores of the groups of posts that share a MinHash signature."""
    posts = np.flatnonzero(texts.sizes > 1)
    texts, account, found = texts.take(posts), account[posts], []
    starts, rng = np.cumsum(texts.sizes) - texts.sizes, np.random.default_rng(0)
    for multipliers in rng.integers(2**32, size=(BANDS, BAND_SIZE), dtype=np.uint32) | 1:
        signature = np.zeros(len(texts), np.uint32)
        for multiplier in multipliers:
            signature += np.minimum.reduceat(texts.terms * multiplier, starts)
        signatures, authors = count_users(signature, account)
        members, group = Vocabulary(signatures[authors >= fewest]).find(signature)
        grouped, sizes = texts.take(members), np.bincount(group)
        pairs = np.sort(group[grouped.rows()].astype(np.int64) << 32 | grouped.terms)
        firsts = run_starts(pairs)
        core = pairs[firsts][
            np.diff(firsts, append=len(pairs)) > 2 / 3 * sizes[pairs[firsts] >> 32]
        ]
        found.append((TermSets.from_pairs(core >> 32, core.astype(np.uint32), len(sizes)), sizes))
    cores = TermSets.join([cores for cores, _ in found])
    order = np.argsort(-np.concatenate([sizes for _, sizes in found]), kind="stable")
    order = order[cores.sizes[order] > 1]
    firsts = np.sort(np.unique(cores.fingerprints()[order], return_index=True)[1])
    return cores.take(order[firsts][:MOST_CANDIDATES])
