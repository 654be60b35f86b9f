"""A text's terms owe nothing to its neighbours in a batch, or to what was seen before."""

from hypothesis import given, settings
from hypothesis import strategies as st

from factionwatch.models.campaign.file import parse_campaign
from factionwatch.models.features.featurizer import Featurizer
from factionwatch.models.text.reposts import reposted_account
from factionwatch.models.text.tokens import tokenize
from support import TREES

CAMPAIGN = parse_campaign(TREES)
PARTS = [
    *("RT", "rt", " ", " ", "\n", "\xa0", "@", "＠", "oak", "@oak:", ".", "“", "#", "!", "é"),
    *("https://", "t.co/x", "voting", "a" * 15, "b" * 31, "c" * 47),
]
TEXTS = st.lists(st.lists(st.sampled_from(PARTS), max_size=7).map("".join), max_size=8)
WARM = Featurizer(CAMPAIGN)


def listed(term_sets):
    return [term_sets.take([row]).terms.tolist() for row in range(len(term_sets))]


@given(TEXTS)
@settings(max_examples=150, derandomize=True, deadline=None)
def test_a_batch_gives_what_each_text_gives_alone_with_its_source_named(texts):
    texts = [*texts, "RT", "@oak hello", "RT @oak: hello", "so RT @oak: hello"]
    alone = [Featurizer(CAMPAIGN).term_sets([t], None, [reposted_account(t)]) for t in texts]
    assert listed(WARM.term_sets(texts)) == [one.terms.tolist() for one in alone]


@given(
    st.lists(st.sampled_from([*"(“@#_1aW.:!…”'/-", "www", "did", "n't"]), max_size=6).map("".join)
)
@settings(max_examples=1500, derandomize=True, deadline=None)
def test_the_short_cut_for_simple_chunks_changes_no_token(chunk):
    assert tokenize(chunk) == tokenize(f"{chunk} ")  # With a space, it is not simple.


def test_words_that_differ_only_far_along_have_different_terms():
    words = [f"#{'a' * length}{end}" for length in range(70) for end in "xy"]
    assert len(set(WARM.term_sets(words).terms.tolist())) == len(words)


def test_a_named_source_wins_over_the_text():
    named, written = listed(WARM.term_sets(["RT @oak: hi"] * 2, None, ["elm", ""]))
    assert len(named) == len(written)
    assert named != written
