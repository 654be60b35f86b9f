"""Finds the posts that copy a burst's core: they have most of it, and little else.

A copy must have one of the core's few rarest terms, so only such pairs are compared. That is the
prefix filter of set-similarity joins (Chaudhuri, Ganti and Kaushik 2006).
"""

import numpy as np
from numpy.typing import NDArray

from ...primitives.arrays import Indices, distinct, places_in_runs, ranges, run_starts
from ...text.term_sets import TermSets
from ...text.terms import Kind, Vocabulary, of_kind
from .settings import Settings

NONE = -1
_COMPARED = 2**20  # Terms compared at once, which bounds the memory.


class Cores:
    """An index of the cores of some bursts."""

    def __init__(self, cores: TermSets, settings: Settings, slack: int = 0) -> None:
        """With `slack`, a post may be that many terms short of a copy."""
        self._sizes, self._settings, self._slack = cores.sizes, settings, slack
        self._needed = np.ceil(settings.copy_overlap * cores.sizes).astype(np.intp) - slack
        self._fewest = max(int(self._needed.min(initial=2**31)), 1)
        self.terms, columns, uses = np.unique(cores.terms, return_inverse=True, return_counts=True)
        self._vocabulary, core = Vocabulary(self.terms), cores.rows()
        self._members = Vocabulary(np.sort(self._pairs(core, columns)))
        rarest = np.lexsort((uses[columns], core))[
            places_in_runs(core) <= (cores.sizes - self._needed)[core]
        ]
        # By column: the cores that have the term among their rarest.
        self._listed = core[rarest[np.argsort(columns[rarest], kind="stable")]]
        self._lengths = np.bincount(columns[rarest], minlength=len(self.terms))
        self._starts = np.cumsum(self._lengths) - self._lengths

    def possible(self, known: np.ndarray, words: np.ndarray) -> NDArray[np.bool_]:
        """Tell which posts could be copies, by their terms in any core and their fewest words."""
        least = self._settings.copy_core_part * words - self._slack
        return known >= np.maximum(least, self._fewest)

    def first(self, term_sets: TermSets) -> Indices:
        """Return the first core that each post is a copy of, or NONE."""
        first = np.full(len(term_sets), len(self._sizes))
        np.minimum.at(first, *self.matches(own_words(term_sets)))
        return np.where(first < len(self._sizes), first, NONE)

    def matches(self, texts: TermSets) -> tuple[Indices, Indices]:
        """Return the pairs of a post and a core that it copies, given the posts' own words."""
        known = texts.columns(self._vocabulary)
        likely = np.flatnonzero(self.possible(known.sizes, texts.sizes))
        known = known.take(likely)
        work = np.cumsum(known.sums(self._lengths[known.terms]) * known.sizes) // _COMPARED
        pairs = []
        for part in np.split(np.arange(len(likely)), run_starts(work)[1:]):
            post, core = self._compared(known.take(part), texts.sizes[likely[part]])
            pairs.append((likely[part[post]], core))
        post, core = map(np.concatenate, zip(*pairs, strict=True))
        return post, core

    def _compared(self, known: TermSets, words: np.ndarray) -> tuple[Indices, Indices]:
        """`known` has, in place of terms, the columns of those that are in any core."""
        lengths = self._lengths[known.terms]
        post = np.repeat(known.rows().astype(np.intp), lengths)
        core = self._listed[ranges(self._starts[known.terms], lengths)]
        least = self._settings.copy_core_part * words
        fits = (self._sizes[core] + self._slack >= least[post]) & (
            self._needed[core] <= known.sizes[post]
        )
        pairs = distinct((post << 32 | core).compress(fits))
        post, core = pairs >> 32, pairs & 0xFFFFFFFF
        tried = known.take(post)
        found = self._members.columns(self._pairs(np.repeat(core, tried.sizes), tried.terms))
        shared = tried.count(found < len(self._members.terms))
        close = (shared >= self._needed[core]) & (shared + self._slack >= least[post])
        return post[close], core[close]

    def _pairs(self, core: np.ndarray, columns: np.ndarray) -> NDArray[np.uint32]:
        return (core * np.intp(len(self.terms)) + columns).astype(np.uint32)


def own_words(term_sets: TermSets) -> TermSets:
    """Return the stems and hashtags of each post, and nothing for a repost."""
    original = np.repeat(~term_sets.any(of_kind(term_sets.terms, Kind.REPOST)), term_sets.sizes)
    return term_sets.keep(of_kind(term_sets.terms, Kind.STEM, Kind.HASHTAG) & original)
