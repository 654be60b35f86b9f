from collections import Counter

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from factionwatch.models.text.term_sets import TermSets
from factionwatch.models.text.terms import Vocabulary
from support.term_sets import term_sets_of

POSTS = st.lists(st.sets(st.integers(0, 9) | st.integers(2**32 - 3, 2**32 - 1)), max_size=10)


@given(POSTS)
def test_sums_by_post_allow_for_empty_posts(posts):
    term_sets = term_sets_of(posts)
    odd = term_sets.terms % 2 == 1
    assert term_sets.count(odd).tolist() == [sum(t % 2 for t in post) for post in posts]
    assert term_sets.any(odd).tolist() == [any(t % 2 for t in post) for post in posts]
    assert term_sets.sums(term_sets.terms).tolist() == list(map(sum, posts))
    assert term_sets.fingerprints().tolist() == [sum(post) % 2**32 for post in posts]


@given(POSTS, st.integers(1, 4))
def test_blocks_hold_every_post_once(posts, size):
    whole = term_sets_of(posts)
    rows, blocks = zip(*whole.blocks(size), strict=True)
    assert TermSets.join(blocks).terms.tolist() == whole.terms.tolist()
    assert [b.sizes.tolist() for b in blocks] == [whole.sizes[r].tolist() for r in rows]


@given(POSTS)
def test_an_account_counts_once_for_a_term(posts):
    account = np.arange(len(posts)) % 3
    pairs = {(term, row % 3) for row, post in enumerate(posts) for term in post}
    terms, users = term_sets_of(posts).count_users(account)
    found = list(zip(terms.tolist(), users.tolist(), strict=True))
    assert found == sorted(Counter(term for term, _ in pairs).items())


def test_a_large_vocabulary_tells_every_term_from_its_near_twins():
    numbers = np.unique(np.random.default_rng(0).integers(2**32, size=300_000, dtype=np.uint32))
    known = np.unique(np.concatenate([numbers[::2], numbers[:5000] << 20]))
    asked = np.concatenate([numbers, known, known ^ 1, known ^ 2**31])
    expected = np.where(np.isin(asked, known), known.searchsorted(asked), len(known))
    assert (Vocabulary(known).columns(asked) == expected).all()
