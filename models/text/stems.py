"""Reduces a word to its stem, so that votar, votos and votaría are one term."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import combinations, product

from .side_words import side_taking_words
from .snowball import snowball_stemmer
from .tokens import fold

# Each language's Snowball stemmer, and the accented letters that it must see. Any other accent,
# such as a Russian stress mark or the é of an English café, goes before stemming.
_STEMMERS = {
    "ar": ("arabic", ""), "da": ("danish", "å"), "de": ("german", "äöü"), "en": ("english", ""),
    "es": ("spanish", "áéíóúüñ"), "fi": ("finnish", "åäö"), "fr": ("french", "àâçèéêëîïôùû"),
    "hu": ("hungarian", "áéíóöőõúüűû"), "it": ("italian", "àáèéìíòóùú"), "nl": ("dutch", "è"),
    "no": ("norwegian", "å"), "pt": ("portuguese", "áâãçéêíóôõúü"), "ro": ("romanian", "ăâîșşțţ"),
    "ru": ("russian", "й"), "sv": ("swedish", "åäö"),
}  # fmt: skip
# Writers leave most accents out at times, so a stem loses them. These are letters in their own
# right, which nobody leaves out, and which tell война (war) from воин (warrior).
_OWN_LETTERS = {"da": "å", "es": "ñ", "fi": "åäö", "no": "å", "ru": "й", "sv": "åäö"}
# Endings that are hardly ever right without their accents, which are put back.
_ENDINGS = {
    "fr": ("ée", "ées", "ière", "ières"),
    "pt": ("ção", "ções", "ão", "ência", "ências", "ância", "ável", "ível"),
}
_AS_NLTK_SPELLS = str.maketrans("șțőű", "şţõû")
_ENDING_LETTERS = 7  # How far from a word's end an accent may change its stem.

STEMMED_LANGUAGES = frozenset(_STEMMERS)


def accented_letters(language: str) -> str:
    """Return the accented letters that a word must keep until it has been stemmed."""
    return _STEMMERS.get(language, ("", ""))[1]


def readable_word(language: str, word: str) -> str:
    """Return the word without the accents that writers of its language may leave out."""
    return fold(word, _OWN_LETTERS.get(language, ""))


@cache
def stemmer(language: str) -> Callable[[str], str]:
    """Return a function from a word, folded but for its `accented_letters`, to its stem.

    Words that take sides stay whole, and so do all words of a language that has no stemmer.
    """
    if language not in _STEMMERS:
        return str
    snowball, whole = snowball_stemmer(_STEMMERS[language][0]), side_taking_words(language)
    endings = {fold(ending): ending for ending in _ENDINGS.get(language, ())}

    def stem(word: str) -> str:
        if (folded := fold(word)) in whole:
            return folded
        for bare, accented in endings.items():
            if word.endswith(bare):
                word = word.removesuffix(bare) + accented
        spelled = word if word.isascii() else word.translate(_AS_NLTK_SPELLS)
        return readable_word(language, snowball(spelled))

    return stem


def keyword_stems(keyword: str, languages: Iterable[str]) -> set[str]:
    """Return the stems that a post may hold because it uses a word that the campaign names.

    A keyword matches with or without accents, and each spelling may have a stem of its own.
    """
    return {stem for language in languages for stem in _stems_in(language, keyword.strip())}


@cache
def _stems_in(language: str, keyword: str) -> frozenset[str]:
    letters, bare = accented_letters(language), fold(keyword)
    spellings = {fold(keyword, letters), *_with_accents(bare, letters)}
    stems = set(map(stemmer(language), spellings))
    if language in _STEMMERS:  # Posts stored by release 0.1.0 were folded and then stemmed.
        stems.add(snowball_stemmer(_STEMMERS[language][0])(bare))
    return frozenset(stems)


def _with_accents(word: str, letters: str) -> Iterator[str]:
    """Yield the word with up to two accents in its ending, in every way."""
    for count in range(3):
        for places in combinations(range(len(word))[-_ENDING_LETTERS:], count):
            choices = [
                [letter for letter in letters if fold(letter) == plain] if at in places else [plain]
                for at, plain in enumerate(word)
            ]
            yield from map("".join, product(*choices))
