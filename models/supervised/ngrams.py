"""The terms that every supervised model reads. They depend on the text alone.

A worker makes them before it has seen any model, so each model is saved as weights on these.
"""

from collections.abc import Sequence

import numpy as np

from ..features.featurizer import MAX_TOKEN_LENGTH
from ..primitives.memo import Memo
from ..text.term_sets import TermSets
from ..text.terms import Kind, Terms, kinds, term
from ..text.tokens import tokenize

RECIPE = "ngrams-1"  # Change it whenever the terms of any text would change.
MAX_COUNT = 5  # A post is a set, so a token's second to fifth uses each get a term of their own.
_EDGE = term(Kind.EXTRA, " edge")
_EXTRA = np.uint32(Kind.EXTRA << 29)


class Ngrams:
    """Turns texts into terms: tokens, their repeats and adjacent pairs, and odd chunks as typed."""

    def __init__(self, keep_tokens: bool = False) -> None:
        self.tokens: dict[int, str] = {}
        self._keep_tokens = keep_tokens
        self._cache = Memo(self._chunk_terms)

    def __call__(self, texts: Sequence[str]) -> TermSets:
        return TermSets.join(self.in_parts(texts))

    def in_parts(self, texts: Sequence[str]) -> list[TermSets]:
        """Return the texts' terms a few thousand texts at a time, which bounds the work space."""
        return [self._term_sets(texts[at : at + 4000]) for at in range(0, len(texts), 4000)]

    def _term_sets(self, texts: Sequence[str]) -> TermSets:
        read, edge = self._cache.__getitem__, _EDGE.to_bytes(4, "little")
        packed = [b"".join([edge, *map(read, text.split()), edge]) for text in texts]
        sizes = np.fromiter(map(len, packed), np.intp, len(packed)) // 4
        rows, terms = (
            np.repeat(np.arange(len(texts)), sizes),
            np.frombuffer(b"".join(packed), "<u4"),
        )
        typed = kinds(terms) == Kind.WORD
        parts = [(rows[typed], _mix(terms[typed], 0))]
        rows, terms = rows[~typed], terms[~typed]
        token = terms != _EDGE
        paired = token[:-1] | token[1:]
        parts.append((rows[1:][paired], _mix(terms[:-1][paired], terms[1:][paired])))
        parts.append(_counted(rows[token], terms[token]))
        return TermSets.from_pairs(*map(np.concatenate, zip(*parts, strict=True)), len(texts))  # pyright: ignore

    def _chunk_terms(self, chunk: str) -> bytes:
        if chunk.startswith(("https://", "http://")):
            return self._token_term("<link>")
        tokens = [token for token in tokenize(chunk) if len(token) <= MAX_TOKEN_LENGTH]
        if not chunk[-1].isalnum() and not (tokens and tokens[-1].endswith(chunk[-1])):
            tokens.append(chunk[-1])
        terms = b"".join(map(self._token_term, tokens))
        if chunk.isalpha() and chunk.islower():
            return terms
        return terms + term(Kind.WORD, chunk).to_bytes(4, "little")

    def _token_term(self, token: str) -> bytes:
        value = term(Kind.EXTRA, token)
        if self._keep_tokens:
            self.tokens[value] = min(token, self.tokens.get(value, token))
        return value.to_bytes(4, "little")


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
