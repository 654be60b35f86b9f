"""Bursts of copied text: many accounts post the same words, or nearly the same, as their own.

A burst is known by its core, which is the terms that nearly all of its copies share.
"""

import numpy as np
from msgspec import Struct

from ...primitives.arrays import Floats, Indices, distinct, run_starts
from ...text.term_sets import TermSets
from ...text.terms import Kind, Vocabulary, kinds
from ..sample import Sample
from .settings import Settings

MOST_BURSTS = 200  # The largest are kept, which bounds the cost of matching.
MOST_CANDIDATES = 2000
BANDS, BAND_SIZE = 4, 3  # MinHash signatures: how many each post gets, and their length.
NONE = -1


class Bursts(Struct, frozen=True):
    """The bursts that a training found."""

    cores: TermSets
    accounts: np.ndarray  # How many took part in each.


NO_BURSTS = Bursts(TermSets.join([]), np.empty(0))


def find_bursts(sample: Sample, settings: Settings) -> Bursts:
    """Find the texts that far more accounts posted than chance or the stream's habits explain."""
    texts = _own_words(sample.term_sets)
    terms, users = texts.count_users(sample.account)
    if not (users >= settings.burst_accounts).any():
        return NO_BURSTS
    # A varied number or tag is rare, so without the rare terms the copies are alike.
    common = Vocabulary(terms[users >= settings.burst_accounts])
    usual = np.median(_authors(texts.fingerprints(), sample.account)[1])
    fewest = max(settings.burst_accounts, settings.burst_excess * usual)
    cores = _candidates(texts.only(common), sample.account, fewest / 4)

    posts, bursts = _matches(cores, texts, settings)
    authors = TermSets.from_pairs(bursts, sample.account[posts].astype(np.uint32), len(cores))
    rates = users[terms.searchsorted(cores.terms)] - authors.sizes[cores.rows()]
    chance = np.bincount(cores.rows(), np.log((rates.clip(0) + 1) / len(sample.weight)), len(cores))
    expected = len(sample.weight) * np.exp(chance)
    found = authors.sizes >= np.maximum(fewest, settings.burst_excess * expected)
    largest = np.flatnonzero(found)[np.argsort(-authors.sizes[found], kind="stable")]

    # Words that merely go together also occur one short of a copy, and more often than as one.
    largest = largest[:MOST_BURSTS]
    near = np.bincount(_matches(cores.take(largest), texts, settings, 1)[1], minlength=len(largest))
    largest = largest[near < 2 * np.bincount(bursts, minlength=len(cores))[largest]]

    # Cores can overlap, and a copy counts for the largest of its bursts alone.
    cores = cores.take(largest)
    burst = burst_of(cores, sample.term_sets, settings)
    copied = burst != NONE
    authors = TermSets.from_pairs(
        burst[copied], sample.account[copied].astype(np.uint32), len(cores)
    )
    kept = np.flatnonzero(authors.sizes >= fewest)
    accounts = np.bincount(authors.rows(), sample.weight[authors.terms], len(cores))
    return Bursts(cores.take(kept), accounts[kept])


def burst_of(cores: TermSets, term_sets: TermSets, settings: Settings) -> Indices:
    """Return the first burst that each post is a copy in, or NONE."""
    burst = np.full(len(term_sets), len(cores))
    if len(cores):
        known = np.bincount(term_sets.find(Vocabulary(distinct(cores.terms)))[0], None, len(burst))
        likely = np.flatnonzero(known >= settings.copy_overlap * cores.sizes.min())
        posts, found = _matches(cores, _own_words(term_sets.take(likely)), settings)
        np.minimum.at(burst, likely[posts], found)
    return np.where(burst < len(cores), burst, NONE)


def post_votes(bursts: Bursts, term_sets: TermSets, settings: Settings) -> Floats:
    """Return each post's weight: 1, or for a copy its part of the few votes that its burst has."""
    weights = np.append(settings.burst_votes / bursts.accounts, 1)
    return weights[burst_of(bursts.cores, term_sets, settings)]


def _own_words(term_sets: TermSets) -> TermSets:
    """The stems and hashtags of each post, and nothing for a repost."""
    kind = kinds(term_sets.terms)
    original = np.repeat(term_sets.count(kind == Kind.REPOST) == 0, term_sets.sizes)
    return term_sets.keep(((kind == Kind.STEM) | (kind == Kind.HASHTAG)) & original)


def _matches(
    cores: TermSets, texts: TermSets, settings: Settings, slack: int = 0
) -> tuple[Indices, Indices]:
    """Pairs of a post and a core, if it has most of the core but `slack`, and little else."""
    vocabulary = Vocabulary(distinct(cores.terms))
    known = np.bincount(texts.find(vocabulary)[0], minlength=len(texts))
    needed = settings.copy_core_part * texts.sizes
    likely = np.flatnonzero((known + slack >= needed) & (known > 0))
    columns, pairs = cores.matrix(vocabulary).T.tocsr(), []
    for posts in np.array_split(likely, len(likely) * len(cores) // 2**22 + 1):
        shared = (texts.take(posts).matrix(vocabulary) @ columns).tocoo()
        post, core = posts[shared.row], shared.col
        close = shared.data + slack >= np.maximum(
            needed[post], settings.copy_overlap * cores.sizes[core]
        )
        pairs.append((post[close], core[close]))
    post, core = map(np.concatenate, zip(*pairs, strict=True))
    return post, core


def _candidates(texts: TermSets, account: Indices, fewest: float) -> TermSets:
    """The cores of the groups of posts that share a MinHash signature."""
    posts = np.flatnonzero(texts.sizes > 1)
    texts, account, found = texts.take(posts), account[posts], []
    starts, rng = np.cumsum(texts.sizes) - texts.sizes, np.random.default_rng(0)
    for multipliers in rng.integers(2**32, size=(BANDS, BAND_SIZE), dtype=np.uint32) | 1:
        signature = np.zeros(len(texts), np.uint32)
        for multiplier in multipliers:
            signature += np.minimum.reduceat(texts.terms * multiplier, starts)
        signatures, authors = _authors(signature, account)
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


def _authors(keys: np.ndarray, account: Indices) -> tuple[np.ndarray, np.ndarray]:
    return TermSets(keys, np.ones(len(keys), np.int32)).count_users(account)
