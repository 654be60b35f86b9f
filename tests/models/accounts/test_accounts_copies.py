import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from factionwatch.models.methods.accounts import copies
from factionwatch.models.methods.accounts.settings import SETTINGS
from support.term_sets import term_sets_of

WORDS = st.integers(0, 11)


@given(
    st.lists(st.sets(WORDS, min_size=2), max_size=8),
    st.lists(st.sets(WORDS | st.integers(0, 99)), max_size=12),
    st.sampled_from([0, 1]),
    st.sampled_from([5, 2**20]),
)
def test_the_index_finds_what_comparing_every_pair_finds(cores, posts, slack, at_once):
    expected = [
        (row, number)
        for row, post in enumerate(posts)
        for number, core in enumerate(cores)
        if (shared := len(post & core))
        and shared + slack >= SETTINGS.copy_overlap * len(core)
        and shared + slack >= SETTINGS.copy_core_part * len(post)
    ]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(copies, "_COMPARED", at_once)
        found = copies.Cores(term_sets_of(cores), SETTINGS, slack).matches(term_sets_of(posts))
    assert list(map(tuple, np.transpose(found).tolist())) == expected
