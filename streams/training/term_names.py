"""Picks out, from the names of all the terms that a replay met, those that a training needs."""

from collections.abc import Sequence

import numpy as np

from ...models.features.featurizer import shorter
from ...models.primitives.arrays import distinct
from ...models.text.term_sets import TermSets
from ...models.text.terms import Vocabulary
from ..ingest.prepared import Names
from .sampling import READABLE_ACCOUNTS, SamplePart


def names_in(parts: Sequence[SamplePart], batches: Sequence[Names]) -> dict[int, str]:
    """Return the names of the sample's terms that are common enough to be readable."""
    terms, step = (
        np.sort(TermSets.join([part.term_sets for part in parts]).terms),
        READABLE_ACCOUNTS - 1,
    )
    common, names = Vocabulary(distinct(terms[step:][terms[step:] == terms[:-step]])), {}
    for batch in batches:
        places = common.find(batch.terms)[0]
        for term, name in zip(
            batch.terms[places].tolist(), batch.names[places].tolist(), strict=True
        ):
            names[term] = shorter(name, names.get(term, name))
    return names
