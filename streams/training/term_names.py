"""Picks out, from the names of all the terms that a replay met, those that a training needs."""

from collections.abc import Sequence

from ...models.features.featurizer import shorter
from ...models.text.terms import Terms, Vocabulary
from ..ingest.prepared import Names


def names_among(batches: Sequence[Names], terms: Terms) -> dict[int, str]:
    """Return the names that the batches have for these distinct terms."""
    wanted, names = Vocabulary(terms), {}
    for batch in batches:
        places = wanted.find(batch.terms)[0]
        for term, name in zip(
            batch.terms[places].tolist(), batch.names[places].tolist(), strict=True
        ):
            names[term] = shorter(name, names.get(term, name))
    return names
