"""Term sets from plain numbers."""

import numpy as np

from factionwatch.models.text.term_sets import TermSets


def term_sets_of(posts):
    terms = [term for post in posts for term in sorted(post)]
    return TermSets(np.array(terms, np.uint32), np.array(list(map(len, posts)), np.int32))
