"""Which language a post is in, and that language's stop words."""

from functools import cache
from pathlib import Path

from .side_words import LISTED_LANGUAGES, side_taking_words
from .stems import STEMMED_LANGUAGES
from .tokens import fold

_ALIASES = {"nb": "no", "nn": "no", "in": "id", "iw": "he", "eng": "en", "spa": "es"}
# X's codes for posts with only links, tags or media begin with q, as ISO 639 allows.
_UNDETERMINED = {"und", "zxx", "mul", "art", "qam", "qct", "qht", "qme", "qst", "nan"}
# The languages that have rules of their own. Any other is treated as "" is.
RULED = sorted({"", *STEMMED_LANGUAGES, *LISTED_LANGUAGES})


def language_code(tag: str | None) -> str:
    """Reduce a tag such as en-GB to its language. Empty if missing or undetermined."""
    code = (tag or "").strip().lower().replace("_", "-").partition("-")[0]
    if code in _UNDETERMINED or not (code.isascii() and code.isalpha() and 2 <= len(code) <= 3):
        return ""
    return _ALIASES.get(code, code)


@cache
def stop_words(language: str) -> frozenset[str]:
    """Return the folded words that are too common in the language to say anything."""
    file = Path(__file__).parent / "stop_words" / f"{language}.txt"
    listed = fold(file.read_text(encoding="utf-8")).split() if file.exists() else []
    return frozenset([*listed, "rt"]) - side_taking_words(language)
