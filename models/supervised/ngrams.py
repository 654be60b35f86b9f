"""The terms that every supervised model reads. They depend on the text alone.

A worker makes them before it has seen any model, so each model is saved as weights on these.
"""

import re
from collections.abc import Sequence

import numpy as np

from ..features.featurizer import MAX_TOKEN_LENGTH
from ..text.chunks import Chunks
from ..text.term_sets import TermSets
from ..text.terms import Kind, Terms, kinds, term
from ..text.token_cache import TokenCache
from ..text.tokens import tokenize

RECIPE = "ngrams-1"  # Change it whenever the terms of any text would change.
MAX_COUNT = 5  # A post is a set, so a token's second to fifth uses each get a term of their own.
_EDGE = term(Kind.EXTRA, " edge")
_EXTRA = np.uint32(Kind.EXTRA << 29)
_MOST_CACHED = 2_000_000  # Chunks and their terms.
# `Chunks` cuts at every control character, and this recipe only at spaces. So those that are not
# spaces pass through it as noncharacters.
_CONTROL = re.compile("[\0-\x08\x0e-\x1b]")
_HIDDEN = {code: 0xFDD0 + code for code in range(32) if not chr(code).isspace()}
_SHOWN = {hidden: code for code, hidden in _HIDDEN.items()}


class Ngrams:
    """Turns texts into terms: tokens, their repeats and adjacent pairs, and odd chunks as typed."""

    def __init__(self, keep_tokens: bool = False) -> None:
        self.tokens: dict[int, str] = {}
        self._keep_tokens = keep_tokens
        self._cache = TokenCache(self._run_terms)

    def __call__(self, texts: Sequence[str]) -> TermSets:
        return TermSets.join(self.in_parts(texts))

    def in_parts(self, texts: Sequence[str]) -> list[TermSets]:
        """Return the texts' terms a few thousand texts at a time, which bounds the work space."""
        return [self._term_sets(texts[at : at + 4000]) for at in range(0, len(texts), 4000)]

    def _term_sets(self, texts: Sequence[str]) -> TermSets:
        if self._cache.size > _MOST_CACHED:
            self._cache = TokenCache(self._run_terms)
        if _CONTROL.search("".join(texts)):
            texts = [text.translate(_HIDDEN) if _CONTROL.search(text) else text for text in texts]
        chunks = Chunks(list(map(str.encode, texts)))
        rows, terms = self._cache.terms(chunks, np.zeros(len(chunks.starts), np.uint64))
        typed = kinds(terms) == Kind.WORD
        parts = [(rows[typed], _mix(terms[typed], 0))]
        rows, terms = rows[~typed], terms[~typed]
        first, last = np.diff(rows, prepend=-1) != 0, np.diff(rows, append=-1) != 0
        parts.append((rows, _mix(np.where(first, _EDGE, np.roll(terms, 1)), terms)))
        parts += [(rows[last], _mix(terms[last], _EDGE)), _counted(rows, terms)]
        return TermSets.from_pairs(*map(np.concatenate, zip(*parts, strict=True)), len(texts))  # pyright: ignore

    def _run_terms(self, run: str, _: int) -> list[int]:
        chunks = (run if run.isascii() else run.translate(_SHOWN)).split()  # Other scripts' spaces.
        return [value for chunk in chunks for value in self._chunk_terms(chunk)]

    def _chunk_terms(self, chunk: str) -> list[int]:
        if chunk.startswith(("https://", "http://")):
            return [self._token_term("<link>")]
        tokens = [token for token in tokenize(chunk) if len(token) <= MAX_TOKEN_LENGTH]
        if not chunk[-1].isalnum() and not (tokens and tokens[-1].endswith(chunk[-1])):
            tokens.append(chunk[-1])
        terms = list(map(self._token_term, tokens))
        return terms if chunk.isalpha() and chunk.islower() else [*terms, term(Kind.WORD, chunk)]

    def _token_term(self, token: str) -> int:
        value = term(Kind.EXTRA, token)
        if self._keep_tokens:
            self.tokens[value] = min(token, self.tokens.get(value, token))
        return value


def repeat_terms(terms: Terms, earlier: np.ndarray | int) -> Terms:
    """Return the term for a token's use after `earlier` others in the same post."""
    return np.where(earlier == 0, terms, _mix(terms, earlier))


def _counted(rows: np.ndarray, terms: Terms) -> tuple[np.ndarray, Terms]:
    pairs = np.sort(rows.astype(np.uint64) << np.uint64(32) | terms)
    position = np.arange(len(pairs))
    first = np.ones(len(pairs), bool)
    first[1:] = pairs[1:] != pairs[:-1]
    earlier = np.minimum(position - np.maximum.accumulate(position * first), MAX_COUNT - 1)
    return (pairs >> np.uint64(32)).astype(np.intp), repeat_terms(pairs.astype(np.uint32), earlier)


def _mix(left: Terms, right: np.ndarray | int) -> Terms:
    both = left.astype(np.uint64) << np.uint64(32) | np.asarray(right, np.uint64)
    both *= np.uint64(0x9E3779B97F4A7C15)
    both ^= both >> np.uint64(32)
    both *= np.uint64(0xD6E8FEB86659FD93)
    return (both >> np.uint64(35)).astype(np.uint32) | _EXTRA
