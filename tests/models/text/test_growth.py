"""No text that fits in a post may take long to read, however it is made up."""

import sys
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from factionwatch.models.campaign.file import parse_campaign
from factionwatch.models.features.featurizer import Featurizer
from factionwatch.models.supervised.ngrams import Ngrams
from factionwatch.models.text.normalising import normalised
from factionwatch.models.text.tokens import fold
from support import TREES
from support.growth import growth

MARKS = "\u0301\u0316\u0345\u034f\u0591\u05b0\u0654\u093f\u0f73\uff9e\ufe0f"
SPANISH = parse_campaign(TREES.replace('["en"]', '["es"]'))


def read(text):
    fold(text)
    Featurizer(SPANISH).term_sets([text])
    Ngrams()([text])


@pytest.mark.parametrize(
    ("opening", "unit"),
    [
        ("a", "\u0301\u0316"),
        ("#é", "\u0f73"),  # One character that decomposes to two marks of different classes.
        ("a", "\uff9e\u0316"),
        ("a", "\u0591\u034f\u05b0"),  # Runs that join only when the joiner is folded away.
        ("RT @", "a."),
        ("@", "a@a."),
        ("", "#1"),
        ("", "('"),
        ("", "🇺\u200d"),
    ],
    ids=ascii,
)
def test_reading_takes_time_in_proportion_to_the_text(opening, unit):
    assert growth(read, lambda size: opening + unit * size, 3000) < 3


@given(st.lists(st.text(MARKS, min_size=25, max_size=50) | st.text("aéи한ｶ", max_size=2)))
def test_normalising_gives_what_the_standard_library_does(pieces):
    text = "".join(pieces)
    decomposed = unicodedata.normalize("NFKD", text)
    assert normalised("NFKD", text) == decomposed
    joined = decomposed.replace("\u034f", "")
    assert normalised("NFC", joined) == unicodedata.normalize("NFC", joined)


def test_two_sound_marks_are_the_only_letters_that_decompose_to_marks():
    others = [c for c in map(chr, range(sys.maxunicode)) if unicodedata.category(c)[0] not in "MC"]
    found = [c for c in others if unicodedata.combining(unicodedata.normalize("NFKD", c)[0])]
    assert found == ["\uff9e", "\uff9f"]
