import subprocess
import sys
from itertools import product
from string import ascii_lowercase

import pytest
from hypothesis import given
from hypothesis import strategies as st

from factionwatch.models.campaign.file import parse_campaign
from factionwatch.models.features.featurizer import Featurizer
from factionwatch.models.text.language import RULED
from factionwatch.models.text.snowball import snowball_stemmer
from factionwatch.models.text.stems import accented_letters, keyword_stems
from factionwatch.models.text.terms import Kind, kinds, term, token_kind
from factionwatch.models.text.tokens import fold, tokenize
from support import TREES

ANY_LANGUAGE = parse_campaign(TREES.replace('languages = ["en"]', ""))


def stems(text, language):
    terms = Featurizer(ANY_LANGUAGE).term_sets([text], [language]).terms
    return set(terms[kinds(terms) == Kind.STEM].tolist())


@pytest.mark.parametrize(
    ("language", "words"),
    [
        ("es", "votar votaría VOTARÁN votó voto votari\u0301a"),
        ("es", "información informacion informaciones"),
        ("es", "político politico políticas"),
        ("pt", "informação informacao informações informacoes informar"),
        ("pt", "votar votarão votarao"),
        ("fr", "voter votée votee votèrent"),
        ("it", "votare voterà voterò"),
        ("ro", "vot votați votaţi"),
        ("hu", "emberrel emberből"),
        ("de", "Wähler wahler wählen"),
        ("ru", "война войны ВОЙНОЙ войне\u0301"),
        ("ru", "идёт идет"),
        ("en", "café cafés cafes"),
    ],
)
def test_the_forms_of_a_word_share_a_stem_with_accents_or_without(language, words):
    assert len(stems(words, language)) == 1


@pytest.mark.parametrize(
    ("language", "words"), [("ru", "война воин"), ("es", "campaña campana"), ("sv", "rösta rosta")]
)
def test_a_letter_in_its_own_right_tells_words_apart(language, words):
    assert len(stems(words, language)) == 2


def test_a_stem_is_shown_as_a_word_of_its_language():
    featurizer = Featurizer(ANY_LANGUAGE)
    featurizer.term_sets(["война войной воины"], ["ru"])
    assert set(featurizer.names.values()) == {"война", "воины"}


@given(st.text("aÉéñйЙåșß#@ \u0301\u0306\u034f\u0654", max_size=30), st.sampled_from(RULED))
def test_stemming_changes_no_other_term(text, language):
    tokens = tokenize(text)
    assert [fold(token) for token in tokenize(text, accented_letters(language))] == tokens
    terms = Featurizer(ANY_LANGUAGE).term_sets([text], [language]).terms
    assert set(terms[kinds(terms) != Kind.STEM].tolist()) <= {
        term(token_kind(token), token) for token in tokens
    }


@pytest.mark.parametrize(
    ("language", "spellings"),
    [
        ("es", "votaría votaria"),
        ("es", "España espana"),
        ("pt", "votarão votarao"),
        ("ru", "Война"),
    ],
)
def test_a_keyword_has_the_stem_of_each_spelling_that_it_matches(language, spellings):
    for keyword in spellings.split():
        masked = {term(Kind.STEM, stem) for stem in keyword_stems(keyword, [language])}
        assert stems(spellings, language) <= masked


def test_a_keyword_has_the_stem_that_stored_posts_gave_it():
    assert "votara" in keyword_stems("votarão", ["pt"])


def test_the_stemmers_are_those_of_nltk_and_load_without_it():
    program = """
import sys
from factionwatch.models.text.snowball import snowball_stemmer
from factionwatch.models.text.stems import _STEMMERS
ours = {name: snowball_stemmer(name) for name, _ in _STEMMERS.values()}
assert not [name for name in sys.modules if name.startswith(("nltk", "scipy", "sklearn"))]
from nltk.stem import SnowballStemmer
for word in "voting votaría élections wählerinnen выборами الانتخابات".split():
    assert all(stem(word) == SnowballStemmer(name).stem(word) for name, stem in ours.items())
"""
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0


def test_english_words_that_skip_the_rules_have_the_stems_that_the_rules_give():
    from nltk.stem.snowball import EnglishStemmer

    ours, theirs = snowball_stemmer("english"), EnglishStemmer().stem
    endings = ["".join(letters) for letters in product(ascii_lowercase, repeat=3)]
    words = [start + ending for start in ("", "y", "relati", "generay") for ending in endings]
    words += [*EnglishStemmer._EnglishStemmer__special_words, "'tween", "Oak", "2nd", "mayor’s"]
    assert [word for word in words if ours(word) != theirs(word)] == []
