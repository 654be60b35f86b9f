"""The second paper's treatment of English words: stop words, lemmas, synonyms and stems."""

import warnings
from functools import cache
from typing import Any

from ..primitives.errors import InputError
from ..text.language import stop_words
from ..text.stems import stemmer


@cache
def wordnet() -> Any:
    """Open the English WordNet, or raise InputError that says how to install it."""
    import nltk
    from nltk.corpus.reader.wordnet import WordNetCorpusReader

    class English(WordNetCorpusReader):
        """Reads the English WordNet alone."""

        def map_wn(self, version: str = "wordnet") -> None:
            """Skip the map for other languages, which takes longer than all the rest."""

    for resource in ("corpora/wordnet", "corpora/wordnet.zip/wordnet/"):
        try:
            root = nltk.data.find(resource)
        except LookupError:
            continue
        with warnings.catch_warnings(action="ignore"):  # That other languages are absent.
            return English(root, None)
    raise InputError(
        "The Naive Bayes models need WordNet, which is not installed. Run "
        "`python -m nltk.downloader wordnet` in factionwatch's environment, or point NLTK_DATA "
        "at a copy. The default model needs no download."
    )


@cache
def concept(token: str) -> str | None:
    """Return what the token is counted as, or None if it is dropped.

    Words whose first sense is the same are synonyms. Hashtags and mentions lose their sign
    and are otherwise left whole, as a lemmatiser would damage the names in them.
    """
    if token[0] in "#@":
        return token[1:] or None
    if not token[0].isalnum() or token in stop_words("en"):
        return None
    lemma = wordnet().morphy(token, "v") or wordnet().morphy(token) or token
    for part in "nvar":
        if wordnet().morphy(lemma, part) == lemma:
            return stemmer("en")(wordnet().synset(f"{lemma}.{part}.1").lemma_names()[0].lower())
    return stemmer("en")(lemma)
