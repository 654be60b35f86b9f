"""Stop words and stems for one language."""

import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from .tokens import fold

_STEMMERS = {
    "ar": "arabic", "da": "danish", "de": "german", "en": "english", "es": "spanish",
    "fi": "finnish", "fr": "french", "hu": "hungarian", "it": "italian", "nl": "dutch",
    "no": "norwegian", "pt": "portuguese", "ro": "romanian", "ru": "russian", "sv": "swedish",
}  # fmt: skip
_ALIASES = {"nb": "no", "nn": "no", "in": "id", "iw": "he", "eng": "en", "spa": "es"}
# X's codes for posts with only links, tags or media begin with q, as ISO 639 allows.
_UNDETERMINED = {"und", "zxx", "mul", "art", "qam", "qct", "qht", "qme", "qst", "nan"}
# Negation, assent, direction and "for" or "against" take sides, so they stay as written.
_TAKE_SIDES = {
    "da": "ikke nej ja ingen aldrig uden mod for",
    "de": "nicht nichts nein ja kein keine keinem keinen keiner keines nie ohne gegen für",
    "en": "no not nor never none nothing nobody neither cannot without against for yes left right",
    "es": "no ni nada nadie nunca jamás sin contra sí podemos somos",
    "fi": "ei en et emme ette eivät kyllä ilman",
    "fr": "ne n pas non ni jamais rien sans contre pour oui",
    "hu": "nem ne sem semmi nincs igen ellen nélkül",
    "it": "no non né mai niente senza contro sì noi",
    "nl": "niet niets geen nee ja nooit zonder tegen voor",
    "no": "ikke ikkje nei ja ingen aldri uten mot for",
    "pt": "não nem nunca nada sem contra sim",
    "ru": "не нет ни никогда ничего нельзя без против за да",
    "sv": "inte icke ej nej ja ingen aldrig utan mot för",
    "tr": "değil hayır evet hiç yok",
}
RULED = sorted({"", *_STEMMERS, *_TAKE_SIDES})  # Any other language is treated as "" is.


def language_code(tag: str | None) -> str:
    """Reduce a tag such as en-GB to its language. Empty if missing or undetermined."""
    code = (tag or "").strip().lower().replace("_", "-").partition("-")[0]
    if code in _UNDETERMINED or not (code.isascii() and code.isalpha() and 2 <= len(code) <= 3):
        return ""
    return _ALIASES.get(code, code)


@cache
def stop_words(language: str) -> frozenset[str]:
    file = Path(__file__).parent / "stop_words" / f"{language}.txt"
    listed = fold(file.read_text(encoding="utf-8")).split() if file.exists() else []
    return frozenset([*listed, "rt"]) - _take_sides(language)


@cache
def stemmer(language: str) -> Callable[[str], str]:
    """NLTK's Snowball stemmer. Words of a language that has none stay whole."""
    if language not in _STEMMERS:
        return str
    stem, whole = _snowball()(_STEMMERS[language]).stem, _take_sides(language)
    return lambda word: word if word in whole else stem(word)


def _take_sides(language: str) -> frozenset[str]:
    return frozenset(fold(_TAKE_SIDES.get(language, "")).split())


@cache
def _snowball() -> Any:
    # Importing NLTK imports SciPy and scikit-learn if it can, which takes over a second and
    # which stemmers never use. Hide them, then forget this copy so that others get a full one.
    fresh = "nltk" not in sys.modules
    hidden = [
        name for name in ("scipy", "scipy.stats", "sklearn") if fresh and name not in sys.modules
    ]
    sys.modules.update(dict.fromkeys(hidden))  # pyright: ignore
    try:
        from nltk.stem.snowball import SnowballStemmer
    finally:
        for name in list(sys.modules):
            if name in hidden or (hidden and name.partition(".")[0] == "nltk"):
                del sys.modules[name]
    return SnowballStemmer
