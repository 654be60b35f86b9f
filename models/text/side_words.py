"""Negation, assent, direction, "for" and "against": words that are never dropped or stemmed."""

from .tokens import fold

# For each language: the words that negate, and then the others.
_LISTED = {
    "da": ("ikke nej ingen aldrig", "ja uden mod for"),
    "de": ("nicht nichts nein kein keine keinem keinen keiner keines nie", "ja ohne gegen für"),
    "en": (
        "no not nor never none nothing nobody neither cannot",
        "without against for yes left right",
    ),
    "es": ("no ni nada nadie nunca jamás", "sin contra sí podemos somos"),
    "fi": ("ei en et emme ette eivät", "kyllä ilman"),
    "fr": ("ne n pas non ni jamais rien", "sans contre pour oui"),
    "hu": ("nem ne sem semmi nincs", "igen ellen nélkül"),
    "it": ("no non né mai niente", "senza contro sì noi"),
    "nl": ("niet niets geen nee nooit", "ja zonder tegen voor"),
    "no": ("ikke ikkje nei ingen aldri", "ja uten mot for"),
    "pt": ("não nem nunca nada", "sem contra sim"),
    "ru": ("не нет ни никогда ничего нельзя", "без против за да"),
    "sv": ("inte icke ej nej ingen aldrig", "ja utan mot för"),
    "tr": ("değil hayır hiç yok", "evet"),
}

LISTED_LANGUAGES = frozenset(_LISTED)


def side_taking_words(language: str) -> frozenset[str]:
    """Return the common words, folded, with which writers of the language take a side."""
    return frozenset(fold(" ".join(_LISTED.get(language, ()))).split())


def negations(language: str) -> frozenset[str]:
    """Return the folded words that negate in the language."""
    return frozenset(fold(_LISTED.get(language, ("",))[0]).split())
