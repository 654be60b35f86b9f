"""Draws the training sample by hash, so that it is the same live and in a replay.

Accounts fall in strata: one for each faction whose seeds they mostly use, and one for the rest.
"""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from ...models.arrays import Indices, distinct, places_in_runs, run_starts
from ...models.bags import Bags
from ...models.methods.base import Floats
from ...models.sample import Sample
from ...models.slots import Slots
from ..reports import SamplePart, SampleRequest
from .holdings import Holdings
from .rows import join_rows
from .tallies import Tallies

SAMPLE_POSTS = 150_000
POSTS_PER_ACCOUNT = 300
RANKS = 2**16
PART_BYTES = 2**19
READABLE_ACCOUNTS = 10  # A term that fewer accounts use is never named.

Piece = tuple[np.ndarray, Bags, Indices]  # Rows, with their terms and strata.


class Census(NamedTuple):
    """By stratum, the unseeded last."""

    accounts: Floats
    posts: Floats  # Those that a sample could take.

    @classmethod
    def split(cls, total: Floats) -> Self:
        return cls(*np.split(total, 2))

    def thresholds(self) -> tuple[int, ...]:
        """Half the sample is seeded, split evenly. What a stratum cannot use goes to the others."""
        claims = np.append(np.ones(len(self.posts) - 1), len(self.posts) - 1)
        rates, budget, unserved = np.ones(len(claims)), float(SAMPLE_POSTS), claims.sum()
        for stratum in np.argsort(self.posts / claims):
            taken = min(self.posts[stratum], budget * claims[stratum] / unserved)
            rates[stratum] = taken / self.posts[stratum] if taken else 1
            budget, unserved = budget - taken, unserved - claims[stratum]
        return tuple(np.ceil(rates * RANKS).astype(int).tolist())


class Strata:
    """Tallies each account's posts by the faction whose seeds they carry."""

    def __init__(self, holdings: Holdings, factions: int) -> None:
        self._holdings = holdings
        self._columns = np.arange(factions + 1)
        self.tallies = Tallies(holdings, factions + 1, self._summarise)

    def note(self, slots: Indices, seed_labels: Indices) -> None:
        self.tallies.set(slots, np.eye(len(self._columns))[seed_labels])

    def of(self, slots: Indices) -> Indices:
        return _strata(self.tallies.of_accounts(self._holdings.owners[slots]))

    def draw(self, thresholds: Sequence[int]) -> Slots:
        """The keys of the posts in the sample."""
        holdings, slots = self._holdings, self._holdings.post_slots()
        strata = _strata(self.tallies.of_accounts(np.arange(holdings.accounts.size)))
        limits = np.array(thresholds)[strata[holdings.owners[slots]]]
        slots = slots[holdings.rows["rank"][slots] < limits]
        rows = holdings.rows.take(slots)
        order = np.lexsort((rows["digest"], rows["draw"], rows["account"], rows["rank"]))
        slots = slots[order][places_in_runs(rows["account"][order]) < POSTS_PER_ACCOUNT]
        drawn = Slots()
        # Ids can be chosen to have low ranks, so the thresholds alone are no bound.
        drawn.assign(holdings.rows["key"][slots[: 2 * SAMPLE_POSTS]])
        return drawn

    def _summarise(self, tallies: Floats) -> Floats:
        posts = tallies.sum(axis=1, keepdims=True)
        member = (_strata(tallies)[:, None] == self._columns) & (posts > 0)
        return np.hstack([member, member * np.minimum(posts, POSTS_PER_ACCOUNT)])


def _strata(tallies: Floats) -> Indices:
    seeded = tallies[:, :-1]
    return np.where(seeded.any(axis=1), seeded.argmax(axis=1), seeded.shape[1])


def in_parts(request: SampleRequest, partition: int, found: list[Piece]) -> list[SamplePart]:
    """Join what each batch of the ledger gave into a few Kafka records."""
    sizes = np.cumsum([rows.nbytes + bags.terms.nbytes for rows, bags, _ in found])
    groups = np.split(np.arange(len(found)), run_starts(sizes // PART_BYTES)[1:])
    return [
        SamplePart(
            *(request.id, partition, len(groups), number),
            join_rows([found[index][0] for index in group]),
            Bags.join([found[index][1] for index in group]),
            np.concatenate([np.empty(0, np.intp), *(found[index][2] for index in group)]),
        )
        for number, group in enumerate(groups)
    ]


def assemble(
    parts: Sequence[SamplePart], thresholds: Sequence[int], names: dict[int, str]
) -> Sample:
    """Join the partitions' parts in an order that owes nothing to the pseudonym key."""
    rows = join_rows([part.rows for part in parts])
    strata = np.concatenate([part.strata for part in parts])
    keys, account = np.unique(rows["account"], return_inverse=True)
    content = np.zeros(len(keys), np.uint64)
    np.add.at(content, account, rows["digest"].astype(np.uint64) << np.uint64(16) | rows["draw"])
    order = np.lexsort((rows["digest"], rows["draw"], account, content[account], rows["rank"]))
    starts = run_starts(account[order])
    account = np.repeat(np.arange(len(starts)), np.diff(starts, append=len(order)))
    bags = Bags.join([part.bags for part in parts]).take(order)
    firsts = order[starts]
    weight = RANKS / np.array(thresholds)[strata[firsts]]
    return Sample(bags, account, rows["rank"][firsts], weight, _readable(bags, account, names))


def _readable(bags: Bags, account: Indices, names: dict[int, str]) -> dict[int, str]:
    by_account = Bags.from_pairs(account[bags.rows()], bags.terms, 0)
    terms = np.sort(by_account.terms)
    step = READABLE_ACCOUNTS - 1
    common = distinct(terms[step:][terms[step:] == terms[:-step]])
    return {term: names[term] for term in common.tolist() if term in names}
