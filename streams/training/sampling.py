"""Draws the training sample by hash, so that it is the same live and in a replay.

Accounts fall in strata: one for each faction whose seeds they mostly use, and one for the rest.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from msgspec import Struct, field

from ...models.analysis.timeline import Timeline
from ...models.methods.sample import Sample
from ...models.primitives.arrays import Floats, Indices, run_starts
from ...models.primitives.columns import Columns, PerClass
from ...models.text.term_sets import TermSets
from ...models.text.terms import Terms
from ..ingest.rows import ACCOUNT_HASH, POST_HASH, effective_times, is_dated, join_rows
from ..sheets.codebook import Codebook, Sighting

SAMPLE_POSTS = 150_000
ACCOUNT_HASHES = 2**16
PART_BYTES = 2**19
READABLE_ACCOUNTS = 10  # A term that fewer accounts use is never named.

Piece = tuple[np.ndarray, TermSets, Indices]  # Rows, with their terms and strata.
Naming = Callable[[Terms], dict[int, str]]  # Gives the names that it has of these terms, at least.


class SampleRequest(Struct, tag=True, frozen=True):
    """Asks every partition for its part of a training sample."""

    id: int
    fingerprint: int = field(name="campaign")
    digest: int
    thresholds: tuple[int, ...]  # For each stratum: accounts ranked below it are taken.
    timeline: Timeline | None = None


class SamplePart(Struct):
    """Some of one partition's sampled posts, small enough for one Kafka record."""

    request: int
    partition: int
    count: int  # How many parts the partition sends.
    number: int
    rows: np.ndarray
    term_sets: TermSets = field(name="bags")
    strata: np.ndarray
    sighting: Sighting | None = None  # In part 0, if the campaign has sheets.


@dataclass(frozen=True)
class Census(Columns):
    """How much there is to sample in each stratum, the unseeded last."""

    accounts: PerClass
    posts: PerClass  # Those that a sample could take.

    @classmethod
    def split(cls, total: Floats) -> Self:
        """Read the sum of the partitions' censuses."""
        return cls.of(total, len(total) // 2 - 1)

    def thresholds(self) -> tuple[int, ...]:
        """Half the sample is seeded, split evenly. What a stratum cannot use goes to the others."""
        claims = np.append(np.ones(len(self.posts) - 1), len(self.posts) - 1)
        rates, budget, unserved = np.ones(len(claims)), float(SAMPLE_POSTS), claims.sum()
        for stratum in np.argsort(self.posts / claims):
            taken = min(self.posts[stratum], budget * claims[stratum] / unserved)
            rates[stratum] = taken / self.posts[stratum] if taken else 1
            budget, unserved = budget - taken, unserved - claims[stratum]
        return tuple(np.ceil(rates * ACCOUNT_HASHES).astype(int).tolist())


def in_parts(
    request: SampleRequest, partition: int, found: list[Piece], sighting: Sighting | None = None
) -> list[SamplePart]:
    """Join what each batch of the ledger gave into a few Kafka records."""
    sizes = np.cumsum([rows.nbytes + term_sets.terms.nbytes for rows, term_sets, _ in found])
    groups = np.split(np.arange(len(found)), run_starts(sizes // PART_BYTES)[1:])
    return [
        SamplePart(
            *(request.id, partition, len(groups), number),
            join_rows([found[index][0] for index in group]),
            TermSets.join([found[index][1] for index in group]),
            np.concatenate([np.empty(0, np.intp), *(found[index][2] for index in group)]),
            None if number else sighting,
        )
        for number, group in enumerate(groups)
    ]


def assemble(
    parts: Sequence[SamplePart],
    thresholds: Sequence[int],
    naming: Naming,
    codebook: Codebook | None = None,
    *,
    by_arrival: bool = False,
) -> Sample:
    """Join the partitions' parts in an order that owes nothing to the pseudonym key."""
    rows = join_rows([part.rows for part in parts])
    strata = np.concatenate([part.strata for part in parts])
    keys, account = np.unique(rows["account"], return_inverse=True)
    content = np.zeros(len(keys), np.uint64)
    np.add.at(content, account, rows["digest"].astype(np.uint64) << np.uint64(16) | rows[POST_HASH])
    order = np.lexsort(
        (rows["digest"], rows[POST_HASH], account, content[account], rows[ACCOUNT_HASH])
    )
    starts = run_starts(account[order])
    account = np.repeat(np.arange(len(starts)), np.diff(starts, append=len(order)))
    term_sets = TermSets.join([part.term_sets for part in parts]).take(order)
    firsts = order[starts]
    weight = ACCOUNT_HASHES / np.array(thresholds)[strata[firsts]]
    times = np.where(is_dated(rows) | by_arrival, effective_times(rows), np.nan)[order]
    readable = _readable(term_sets, account, naming)
    sample = Sample(term_sets, account, rows[ACCOUNT_HASH][firsts], weight, readable, times=times)
    return _with_codes(sample, rows.take(order), codebook) if codebook else sample


def _with_codes(sample: Sample, rows: np.ndarray, codebook: Codebook) -> Sample:
    """A coded account is taken whatever its hash, and so stands for itself alone."""
    coded = np.flatnonzero(codebook.names(rows["account"], rows["handle"]))
    counts = codebook.codes(rows.take(coded))
    codes, drawn = (
        np.zeros((len(sample.weight), counts.shape[1])),
        np.zeros(len(sample.weight), bool),
    )
    np.maximum.at(codes, sample.account[coded], counts)
    drawn[sample.account[coded]] = codebook.sampled(rows["account"][coded])
    weight = np.where(codes.any(axis=1), 1, sample.weight)
    return replace(sample, weight=weight, codes=codes, drawn=drawn)


def _readable(term_sets: TermSets, account: Indices, naming: Naming) -> dict[int, str]:
    terms, users = term_sets.count_users(account)
    common = terms[users >= READABLE_ACCOUNTS]
    names = naming(common)
    return {term: names[term] for term in common.tolist() if term in names}
