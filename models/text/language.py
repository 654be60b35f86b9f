"""Which language a post is in, and that language's stop words."""

import gettext
import re
from functools import cache
from pathlib import Path

from .side_words import LISTED_LANGUAGES, side_taking_words
from .stems import STEMMED_LANGUAGES
from .tokens import fold

_ALIASES = {"nb": "no", "nn": "no", "in": "id", "iw": "he", "eng": "en", "spa": "es"}
# Usual names that ISO 639 spells otherwise, or gives no two-letter code.
_OTHER_NAMES = {
    "farsi": "fa", "filipino": "tl", "mandarin": "zh", "punjabi": "pa", "pashto": "ps",
    "slovene": "sl", "haitian creole": "ht", "odia": "or", "kyrgyz": "ky", "uyghur": "ug",
}  # fmt: skip
# X's codes for posts with only links, tags or media begin with q, as ISO 639 allows.
_UNDETERMINED = {"und", "zxx", "mul", "art", "qam", "qct", "qht", "qme", "qst", "nan"}
# The languages that have rules of their own. Any other is treated as "" is.
RULED = sorted({"", *STEMMED_LANGUAGES, *LISTED_LANGUAGES})


def language_code(tag: str | None) -> str:
    """Reduce a tag such as en-GB, or a name such as English, to its language's code.

    The code is empty if the language is missing or undetermined.
    """
    code = (tag or "").strip().lower().replace("_", "-").partition("-")[0]
    if code in _UNDETERMINED or len(code) < 2:
        return ""
    if not (code.isascii() and code.isalpha() and len(code) <= 3):
        name = _bare_name(code)
        code = _english_names().get(name) or _own_names().get(name, "")
    return _ALIASES.get(code, code)


def _bare_name(name: str) -> str:
    """Without what follows in `Portuguese (Brazil)` or `Greek, Modern`."""
    return fold(re.split("[(,;]", name)[0].strip())


@cache
def _english_names() -> dict[str, str]:
    import pycountry

    names = {}
    for language in pycountry.languages:
        if code := getattr(language, "alpha_2", None):
            names[_bare_name(getattr(language, "inverted_name", language.name))] = code
            names[_bare_name(language.name)] = code
    return names | _OTHER_NAMES


@cache
def _own_names() -> dict[str, str]:
    """What each language calls itself, such as Deutsch."""
    import pycountry

    names = {}
    for language in pycountry.languages:
        if code := getattr(language, "alpha_2", None):
            own = gettext.translation("iso639-3", pycountry.LOCALES_DIR, [code], fallback=True)
            names[_bare_name(own.gettext(language.name))] = code
    return names


@cache
def stop_words(language: str) -> frozenset[str]:
    """Return the folded words that are too common in the language to say anything."""
    file = Path(__file__).parent / "stop_words" / f"{language}.txt"
    listed = fold(file.read_text(encoding="utf-8")).split() if file.exists() else []
    return frozenset([*listed, "rt"]) - side_taking_words(language)
