"""The paper's preprocessing: from a post's text to its set of terms."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import compress

import numpy as np
import regex

from ..campaign.schema import Campaign
from ..primitives.memo import Memo
from ..text.chunks import LINK_START, Chunks
from ..text.language import RULED, language_code, stop_words
from ..text.reposts import USUAL_OPENING, openings, reposted_account
from ..text.stems import accented_letters, readable_word, stemmer
from ..text.style import LINK, style_terms
from ..text.term_sets import TermSets
from ..text.terms import Kind, Terms, term, token_kind
from ..text.token_cache import TokenCache
from ..text.tokens import fold, keyword_token, simple_token, tokenize

MAX_TOKEN_LENGTH = 140
MAX_NAMES = 300_000
_AFTER_OPENING = len(RULED)  # Added to the number of the rules, for the chunk that follows "RT".

# Further terms for each text, of kind EXTRA, from a method that needs more than words.
ExtraTerms = Callable[[Sequence[str]], TermSets]


class Featurizer:
    """Turns posts into the sets of terms that a campaign's models learn from and score."""

    def __init__(
        self, campaign: Campaign, extra_terms: ExtraTerms | None = None, *, stored: bool = True
    ) -> None:
        """Terms to be `stored` include every word as written, as any may become a seed later.

        Otherwise only the campaign's own words are kept so, which leaves far fewer terms.
        """
        self.names: dict[int, str] = {}  # What recent terms stand for. Never stored as a whole.
        self.sources: dict[int, str] | None = None  # If set, it collects all reposted handles.
        self._extra_terms = extra_terms
        self._written = None if stored else _own_words(campaign)
        self._languages = [language_code(tag) for tag in campaign.languages]
        self._named = named_stop_words(campaign)
        self._keywords = named_tokens(campaign)
        self._rules = Memo(self._rules_for)
        self._forget()

    def term_sets(
        self,
        texts: Sequence[str],
        languages: Sequence[str] | None = None,
        sources: Sequence[str] | None = None,
        encoded: Sequence[bytes] | None = None,
    ) -> TermSets:
        """Return each text's terms.

        `languages` are the posts' codes and `sources` the accounts reposted. Both allow "".
        `encoded` is the texts as UTF-8, where the caller has that already.
        """
        if len(self.names) > MAX_NAMES or self._cache.size > 20 * MAX_NAMES:
            self._forget()
        count, blank = len(texts), [""] * len(texts)
        rules = np.fromiter(map(self._rules.__getitem__, languages or blank), np.uint64, count)
        chunks = Chunks(encoded or list(map(str.encode, texts)))
        named = np.fromiter(map(bool, sources or blank), bool, count)
        usual, unusual = (rows & ~named for rows in openings(chunks))
        contexts = np.repeat(rules, chunks.counts)
        contexts[chunks.firsts[usual] + 1] += np.uint64(_AFTER_OPENING)
        accounts = {row: reposted_account(texts[row]) for row in np.flatnonzero(unusual).tolist()}
        accounts |= compress(enumerate(sources), sources) if sources and named.any() else ()
        parts = [self._cache.terms(chunks, contexts), self._reposted(accounts)]
        if self._extra_terms:
            extra = self._extra_terms(texts)
            parts.append((extra.rows(), extra.terms))
        rows, terms = map(np.concatenate, zip(*parts, strict=True))
        return TermSets.from_pairs(rows, terms, count)

    def _forget(self) -> None:
        """Endless new words must not fill the memory."""
        self.names.clear()
        self._cache = TokenCache(self._chunk_terms)
        self._tokens = [Memo(partial(self._token_terms, language)) for language in RULED]
        self._reposts = Memo(self._repost_term)

    def _rules_for(self, language: str) -> int:
        if self._languages and language not in self._languages:
            language = self._languages[0]
        return RULED.index(language if language in RULED else "")

    def _chunk_terms(self, chunk: str, rules: int) -> Sequence[int]:
        if rules >= _AFTER_OPENING:
            account = reposted_account(USUAL_OPENING + chunk)
            terms = self._chunk_terms(chunk, rules - _AFTER_OPENING)
            return [*terms, self._reposts[account]] if account else terms
        known = self._tokens[rules]
        if simple := simple_token(chunk):
            return known[simple[1].lower()] + style_terms(chunk)
        if chunk == LINK_START:
            return [LINK]
        tokens = tokenize(chunk, accented_letters(RULED[rules]))
        terms = [t for token in tokens if len(token) <= MAX_TOKEN_LENGTH for t in known[token]]
        return [*terms, *style_terms(chunk)]

    def _token_terms(self, language: str, accented: str) -> tuple[int, ...]:
        token = fold(accented)
        kind = token_kind(token)
        if kind is not Kind.WORD:
            return (self._term(kind, token, token),)
        if token in stop_words(language):
            return (term(kind, token),) if token in self._named else ()
        stem = "not" if token.endswith("n't") else stemmer(language)(accented)
        stemmed = self._term(Kind.STEM, stem, readable_word(language, accented))
        if token in self._keywords:
            return self._term(kind, token, token), stemmed
        wanted = self._written is None or token in self._written
        return (term(kind, token), stemmed) if wanted else (stemmed,)

    def _reposted(self, accounts: dict[int, str]) -> tuple[np.ndarray, Terms]:
        rows = np.fromiter(compress(accounts, accounts.values()), np.intp)
        terms = map(self._reposts.__getitem__, filter(None, accounts.values()))
        return rows, np.fromiter(terms, np.uint32)

    def _repost_term(self, handle: str) -> int:
        token = "@" + fold(handle).removeprefix("@")
        value = self._term(Kind.REPOST, token, f"RT {token}")
        if self.sources is not None:
            self.sources[value] = token[1:]
        return value

    def _term(self, kind: Kind, token: str, name: str) -> int:
        value = term(kind, token)
        if (other := self.names.setdefault(value, name)) is not name:
            self.names[value] = shorter(name, other)
        return value


def shorter(name: str, other: str) -> str:
    """Choose between two names of a term. A stem is shown as the shortest word that has it."""
    return name if (len(name), name) < (len(other), other) else other


def languages_of(campaign: Campaign) -> list[str]:
    """Return the languages whose rules may apply to the campaign's posts."""
    return [language_code(tag) for tag in campaign.languages] or RULED


def named_tokens(campaign: Campaign) -> set[str]:
    """Return every token that the campaign gives a meaning to."""
    factions = campaign.factions.values()
    keywords = [word for f in factions for word in (*f.seeds, *f.against, *f.mentions)]
    keywords += campaign.neutral
    return {token for keyword in keywords if (token := keyword_token(keyword))}


def _own_words(campaign: Campaign) -> set[str]:
    """Methods also look for the words within factions' names and handles, and for `keywords`."""
    texts = [*campaign.factions, *campaign.keywords, *named_tokens(campaign)]
    texts += [text.replace("#", " ").replace("@", " ") for text in texts]
    texts += regex.findall(r"\p{L}+", " ".join(texts))
    return {token for text in texts for token in tokenize(text)}


def named_stop_words(campaign: Campaign) -> set[str]:
    """Return the stop words that must be kept because the campaign names them."""
    languages = languages_of(campaign)
    return {
        token
        for token in named_tokens(campaign)
        if any(token in stop_words(language) for language in languages)
    }
