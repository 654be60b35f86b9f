"""Who reposted whom in a replay, as a table of edges."""

from collections.abc import Mapping, Sequence

import numpy as np

from ...models.text.terms import Kind, of_kind
from .export_columns import Column, Columns
from .input_ids import InputIds
from .partition_rows import PartitionRows


def repost_edges(
    parts: Sequence[PartitionRows], ids: InputIds, sources: Mapping[int, str]
) -> Columns:
    """Return a row for each pair of an account and a source that it reposts, among the posts held.

    `sources` has the handle behind each repost term.
    """
    authors, alias_author = np.unique(np.array(ids.authors.tolist(), object), return_inverse=True)
    found = [np.empty(0, np.int64)]
    for part in parts:
        partition, held, index = part.partition, part.held, part.partition.post_index
        author = np.full(index.posts.size, -1)
        author[held.slots] = alias_author[held.aliases]
        for entry in map(partition.ledger.read, partition.ledger.batches()):
            positions, slots = index.current(entry.rows)
            by_row = np.full(len(entry.rows), -1)
            by_row[positions] = author[slots]
            reposts = entry.term_sets.keep(of_kind(entry.term_sets.terms, Kind.REPOST))
            reposter = by_row[reposts.rows()]
            found.append((reposter << 32 | reposts.terms)[reposter >= 0])
    pairs, counts = np.unique(np.concatenate(found), return_counts=True)
    terms, source = np.unique(pairs & 0xFFFFFFFF, return_inverse=True)
    return {
        "account": Column(authors, pairs >> 32),
        "source": Column(np.array([sources[term] for term in terms.tolist()], object), source),
        "reposts": Column(counts),
    }
