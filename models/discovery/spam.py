"""Tells the hashtags that many people took up from those that a few have pushed."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ..primitives.arrays import distinct, run_starts
from ..text.term_sets import TermSets
from ..text.terms import Kind, of_kind

MIN_TEXTS = 5  # Different texts. A thousand copies of one post are not a slogan.
MIN_VOICES = 3
STUFFED = 5  # Hashtags in one post.
_MIXER = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True)
class Origins:
    """Says for each post what it says and who first said it."""

    text: NDArray[np.uint32]  # Equal for copies, whatever links or @names were put in them.
    voice: NDArray[np.uint32]  # The reposted account, or else the author.
    hashtags: NDArray[np.uint8]  # How many it has.

    @classmethod
    def of(cls, term_sets: TermSets, account: np.ndarray) -> Self:
        """Read posts, given the number of each one's author."""
        text = np.concatenate([_said(block) for _, block in term_sets.blocks()])
        voice, reposts = (
            account.astype(np.uint32),
            term_sets.keep(of_kind(term_sets.terms, Kind.REPOST)),
        )
        voice[reposts.rows()] = reposts.terms
        hashtags = term_sets.count(of_kind(term_sets.terms, Kind.HASHTAG))
        return cls(text, voice, hashtags.clip(max=255).astype(np.uint8))

    def spam(self, posts: np.ndarray, columns: np.ndarray, size: int) -> NDArray[np.bool_]:
        """Judge each of `size` hashtags, given every pair of a post and a hashtag in it.

        Spam has few different texts, or few voices, or one voice behind most of its texts, or
        comes mostly in posts that are stuffed with hashtags.
        """
        columns = columns.astype(np.int64)
        firsts = np.unique(columns << 32 | self.text[posts], return_index=True)[1]
        posts, columns = posts[firsts], columns[firsts]
        texts = np.bincount(columns, minlength=size)
        stuffed = np.bincount(columns, self.hashtags[posts] >= STUFFED, size)
        spoken = np.sort(columns << 32 | self.voice[posts])
        starts, loudest = run_starts(spoken), np.zeros(size, np.intp)
        np.maximum.at(loudest, spoken[starts] >> 32, np.diff(starts, append=len(spoken)))
        voices = np.bincount(distinct(spoken) >> 32, minlength=size)
        few = (texts < MIN_TEXTS) | (voices < MIN_VOICES)
        return few | (2 * np.maximum(loudest, stuffed) > texts)


def _said(term_sets: TermSets) -> NDArray[np.uint32]:
    said = term_sets.keep(of_kind(term_sets.terms, Kind.STEM, Kind.HASHTAG))
    return TermSets(
        (said.terms * _MIXER >> np.uint64(32)).astype(np.uint32), said.sizes
    ).fingerprints()
