"""Marks of how a post is written, which help to tell an opinion from a news item."""

from collections.abc import Iterable

from .side_words import negations
from .terms import Kind, Terms, sorted_terms, term
from .tokens import has_link

LINK = term(Kind.STYLE, "link")
EXCLAMATION = term(Kind.STYLE, "!")


def style_terms(chunk: str) -> tuple[int, ...]:
    """Return the marks of style in a run of text that has no spaces."""
    if "." in chunk and has_link(chunk):
        return (LINK,)
    return (EXCLAMATION,) if "!" in chunk or "！" in chunk else ()


def negation_terms(languages: Iterable[str]) -> Terms:
    """Return the terms of the words that negate in any of these languages."""
    words = {word for language in languages for word in negations(language)}
    return sorted_terms(term(Kind.STEM, word) for word in words)
