"""The paper's preprocessing: from a post's text to its set of terms."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from .bags import Bags
from .campaign import Campaign
from .language import RULED, language_code, stemmer, stop_words
from .memo import Memo
from .terms import Kind, term, token_kind
from .tokens import fold, keyword_token, tokenize

MAX_TOKEN_LENGTH = 140
MAX_REMEMBERED = 1_200_000  # Cache entries, of about 120 bytes each.

# Further terms for each text, of kind EXTRA, from a method that needs more than words.
ExtraTerms = Callable[[Sequence[str]], Bags]


class Featurizer:
    """Most of a stream is chunks seen before, so each run of non-spaces is worked out once."""

    def __init__(self, campaign: Campaign, extra_terms: ExtraTerms | None = None) -> None:
        self.names: dict[int, str] = {}  # What recent terms stand for. Never stored as a whole.
        self._extra_terms = extra_terms
        self._languages = [language_code(tag) for tag in campaign.languages]
        self._named = named_stop_words(campaign)
        self._chunks = {language: _Chunks(self._token_terms, language) for language in RULED}
        self._readers = Memo(self._chunk_reader)
        self._reposts = Memo(self._repost_term)

    def bags(
        self,
        texts: Sequence[str],
        languages: Sequence[str] | None = None,
        sources: Sequence[str] | None = None,
    ) -> Bags:
        """`languages` are the posts' codes and `sources` the accounts reposted. Both allow ""."""
        self._forget_if_full()
        blank = [""] * len(texts)
        readers, reposts, join = self._readers, self._reposts, b"".join
        packed = [
            join(map(readers[language], text.split()))
            + reposts[source or (text[4:40].partition(":")[0] if text[:4] == "RT @" else "")]
            for text, language, source in zip(
                texts, languages or blank, sources or blank, strict=True
            )
        ]
        sizes = np.fromiter(map(len, packed), np.intp, len(packed)) // 4
        rows, terms = np.repeat(np.arange(len(packed)), sizes), np.frombuffer(join(packed), "<u4")
        if self._extra_terms:
            extra = self._extra_terms(texts)
            rows, terms = np.concatenate([rows, extra.rows()]), np.concatenate([terms, extra.terms])
        return Bags.from_pairs(rows, terms, len(packed))

    def _forget_if_full(self) -> None:
        caches = [self.names, self._reposts, *self._chunks.values()]
        if sum(map(len, caches)) > MAX_REMEMBERED:
            for cache in caches:
                cache.clear()

    def _chunk_reader(self, language: str) -> Callable[[str], bytes]:
        if self._languages and language not in self._languages:
            language = self._languages[0]
        return self._chunks.get(language, self._chunks[""]).__getitem__

    def _token_terms(self, language: str, token: str) -> bytes:
        if len(token) > MAX_TOKEN_LENGTH:
            return b""
        kind = token_kind(token)
        if kind is not Kind.WORD:
            return self._pack(kind, token, token)
        if token in stop_words(language):
            return self._pack(kind, token, token) if token in self._named else b""
        stem = "not" if token.endswith("n't") else stemmer(language)(token)
        return self._pack(kind, token, token) + self._pack(Kind.STEM, stem, token)

    def _repost_term(self, handle: str) -> bytes:
        token = "@" + fold(handle).removeprefix("@")
        return self._pack(Kind.REPOST, token, f"RT {token}") if handle else b""

    def _pack(self, kind: Kind, token: str, name: str) -> bytes:
        value = term(kind, token)
        # A stem is shown as the shortest word that has it.
        known = self.names.get(value, name)
        self.names[value] = name if (len(name), name) < (len(known), known) else known
        return value.to_bytes(4, "little")


class _Chunks(dict[str, bytes]):
    """The packed terms of each chunk of one language."""

    def __init__(self, token_terms: Callable[[str, str], bytes], language: str) -> None:
        self._token_terms = partial(token_terms, language)

    def __missing__(self, chunk: str) -> bytes:
        if chunk.startswith("https://"):
            return b""  # Nearly every link is new, and would only crowd the cache.
        terms = b"".join(map(self._token, tokenize(chunk)))
        if len(chunk) <= MAX_TOKEN_LENGTH:
            self[chunk] = terms
        return terms

    def _token(self, token: str) -> bytes:
        # The space keeps a folded token apart from a chunk with the same letters.
        terms = self.get(key := " " + token[: MAX_TOKEN_LENGTH + 1])
        if terms is None:
            terms = self[key] = self._token_terms(token)
        return terms


def named_tokens(campaign: Campaign) -> set[str]:
    """Every token that the campaign gives a meaning to."""
    factions = campaign.factions.values()
    keywords = [word for f in factions for word in (*f.seeds, *f.against, *f.mentions)]
    return {token for keyword in keywords if (token := keyword_token(keyword))}


def named_stop_words(campaign: Campaign) -> set[str]:
    """The stop words that must be kept because the campaign names them."""
    languages = [language_code(tag) for tag in campaign.languages] or RULED
    return {
        token
        for token in named_tokens(campaign)
        if any(token in stop_words(language) for language in languages)
    }
