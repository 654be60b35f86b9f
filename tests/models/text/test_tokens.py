import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from factionwatch.models.campaign.file import parse_campaign
from factionwatch.models.features import featurizer
from factionwatch.models.features.featurizer import Featurizer
from factionwatch.models.features.keywords import Keywords, learnable
from factionwatch.models.text.language import RULED, language_code
from factionwatch.models.text.terms import Kind, Vocabulary, kinds, term, token_kind
from factionwatch.models.text.tokens import fold, tokenize
from support import TREES


def learned_from(text, campaign=TREES, language="en"):
    campaign = parse_campaign(campaign.replace('["en"]', f'["{language}"]'))
    terms = Featurizer(campaign).term_sets([text]).terms
    return set(terms[learnable(campaign, terms)].tolist())


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("IOVOTOSÍ, ＃ＶｏｔｅOak", ["iovotosi", "#voteoak"]),
        ("#HAYIR #hayır #İyi", ["#hayir", "#hayir", "#iyi"]),
        ("(#चुनाव)", ["#चुनाव"]),
        ("#one#two a#three &#39; #1", ["#one", "#two", "a", "three", "39", "1"]),
        ("https://example.org/#tag example.org/#tag (www.example.org)", []),
        ("Don’t @Ann. @bob.example.org: x@y", ["don't", "@ann", "@bob.example.org", "x", "y"]),
        ("@oak-party.bsky.social, @a.b-c@x-y.org.", ["@oak-party.bsky.social", "@a.b-c@x-y.org"]),
        ("@did:plc:a2b: @did:web:oak.org.", ["@did:plc:a2b", "@did:web:oak.org"]),
        ("@Oak.org @ann-led @bo...so", ["@oak.org", "@oak", "org", "@ann", "led", "@bo", "so"]),
        ("yes❤️🇺🇸", ["yes", "❤", "🇺🇸"]),
    ],
)
def test_tokens(text, tokens):
    assert tokenize(text) == tokens


def test_words_are_stemmed_and_stop_words_dropped():
    assert learned_from("The votes") == learned_from("voted") != set()
    assert learned_from("los votos", language="es") == learned_from("VOTÓ", language="es")


@pytest.mark.parametrize(
    ("language", "word"), [("en", "not"), ("en", "right"), ("it", "no"), ("es", "podemos")]
)
def test_words_that_take_sides_are_kept(language, word):
    assert len(learned_from(word, language=language)) == 1


def test_hashtags_and_mentions_are_not_stemmed():
    assert learned_from("#votes @votes").isdisjoint(learned_from("#vote @vote"))


def test_a_word_that_the_campaign_names_matches_as_written():
    text = TREES.replace('"#voteoak"', '"pence", "them"').replace("#voteelm", "@Ann")
    campaign = parse_campaign(text)
    texts = ["Pence's day", "pences", "with THEM", "RT @ann: hi", "hi @ann", "pence", "hi"]
    term_sets = Featurizer(campaign).term_sets(texts, sources=["", "", "", "", "", "ann", "ANN"])
    assert Keywords.seeds(campaign).labels(term_sets).tolist() == [0, -1, 0, 1, -1, -1, 1]
    assert learned_from("pence them", text) == set()


def test_ignored_terms_are_never_learned():
    assert learned_from("#poll polls @poll", 'ignore = ["#poll", "poll", "@poll"]' + TREES) == set()


def test_language_tags():
    tags = ["en-GB", "PT_br", "und", "", "qme", "nb"]
    assert list(map(language_code, tags)) == ["en", "pt", "", "", "", "no"]


@given(st.lists(st.text(max_size=30), max_size=5), st.sampled_from(RULED))
def test_a_batch_gives_what_each_text_gives_alone(texts, language):
    campaign = parse_campaign(TREES.replace('languages = ["en"]', ""))
    together = Featurizer(campaign).term_sets(texts, [language] * len(texts))
    for index, text in enumerate(texts):
        alone = Featurizer(campaign).term_sets([text], [language]).terms
        assert together.take(np.array([index])).terms.tolist() == sorted(set(alone.tolist()))


@given(st.lists(st.text("aWt1#@.:(')_é \xa0\n", max_size=50) | st.just("https://a.b"), max_size=6))
def test_the_quick_paths_find_what_the_full_pattern_does(pieces):
    text = "".join(pieces)
    stage = Featurizer(parse_campaign(TREES.replace('["en"]', '["xx"]')))
    tokens = tokenize(f" {text} ")
    assert [token for chunk in text.split() for token in tokenize(chunk)] == tokens
    expected = {term(token_kind(token), token) for token in tokens if len(token) <= 140}
    terms = stage.term_sets([text]).terms
    assert set(terms[~np.isin(kinds(terms), [Kind.STEM, Kind.STYLE])].tolist()) == expected


@given(st.text())
def test_folding_twice_changes_nothing(text):
    assert fold(fold(text)) == fold(text)


def test_endless_new_words_take_bounded_memory(monkeypatch):
    monkeypatch.setattr(featurizer, "MAX_NAMES", 1000)
    stage = Featurizer(parse_campaign(TREES))
    first = stage.term_sets(["#voteoak votes"]).terms
    for batch in range(50):
        stage.term_sets([f"word{batch}x{n}" for n in range(100)])
        assert len(stage.names) < 1300
    assert stage.term_sets(["#voteoak votes"]).terms.tolist() == first.tolist()


@given(st.sets(st.integers(0, 40)), st.lists(st.integers(0, 40)))
def test_a_vocabulary_finds_just_its_terms(known, asked):
    def colliding(numbers):
        return np.array([n % 4 + (n << 20) for n in numbers], np.uint32)

    positions, columns = Vocabulary(colliding(sorted(known))).find(colliding(asked))
    expected = [(at, sorted(known).index(n)) for at, n in enumerate(asked) if n in known]
    assert list(zip(positions.tolist(), columns.tolist(), strict=True)) == expected
