"""The leave-out estimator of how well one term gives an account's side away.

It is Gentzkow, Shapiro and Taddy's (2019). An account's terms are judged by the rates of the other
accounts alone, so sides that differ only by chance score 0 however few their accounts are.
"""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from ..measures.intervals import Z
from ..primitives.arrays import Floats, Indices, normalised, numbered, run_starts
from .observed import FEWEST_ACCOUNTS
from .shapes import Measure


@dataclass(frozen=True)
class Giveaways:
    """Uses of terms, each with how far it speaks for its user's side against every other."""

    side: Indices  # For each account,
    starts: Indices  # and where its pairs start.
    account: Indices  # For each distinct pair of an account and a term,
    weight: Floats  # the term's part of the account's terms,
    own: Floats  # its rate among the other accounts of the same side,
    rates: Floats  # and factions by pairs: its rate in each faction.


def giveaways(account: Indices, term: Indices, sides: Indices, factions: int) -> Giveaways:
    """Collect uses of terms, which are numbered from 0. `sides` has each account's faction."""
    pairs = np.sort(account.astype(np.int64) << 32 | term)
    starts = run_starts(pairs)
    counts, pairs = np.diff(starts, append=len(pairs)), pairs.take(starts)
    firsts = run_starts(pairs >> 32)
    side, lengths = sides[pairs[firsts] >> 32], np.diff(firsts, append=len(pairs))
    account, sizes = np.repeat(np.arange(len(firsts)), lengths), np.bincount(side, None, factions)
    terms, term = numbered(pairs & 0xFFFFFFFF, int(term.max(initial=0)) + 1)
    weight = counts / np.repeat(np.add.reduceat(counts, firsts), lengths)
    cells = np.repeat(side * len(terms), lengths) + term
    sums = np.bincount(cells, weight, factions * len(terms))
    others = sums.take(cells) - weight
    own = others * (others > 1e-9) / np.repeat(np.maximum(sizes - 1, 1)[side], lengths)
    rates = sums.reshape(factions, len(terms)) / np.maximum(sizes, 1)[:, None]
    return Giveaways(side, firsts, account, weight, own, rates.take(term, axis=1))


def separations(uses: Giveaways) -> tuple[Measure | None, dict[tuple[int, int], Measure]]:
    """Return the mean over pairs of factions, and each pair's. Too thin a pair is left out."""
    factions, accounts = len(uses.rates), len(uses.side)
    scores, influences, heard = np.zeros((3, factions, accounts))
    for rival, rates in enumerate(uses.rates):
        total = uses.own + rates
        lead, weight = (uses.own - rates) / total.clip(1e-300), uses.weight * (total > 0)
        heard[rival] = np.add.reduceat(weight, uses.starts)
        # An account also shapes the rates by which the others are judged.
        for table, values in ((scores, lead), (influences, lead - lead**2 / 2)):
            table[rival] = np.add.reduceat(weight * values, uses.starts) / heard[rival].clip(1e-9)

    pairs, values, overall = {}, [], np.zeros(accounts)
    for pair in combinations(range(factions), 2):
        halves = [
            (np.flatnonzero((uses.side == a) & (heard[b] > 0)), b) for a, b in (pair, pair[::-1])
        ]
        if min(len(members) for members, _ in halves) < FEWEST_ACCOUNTS:
            continue
        errors = np.zeros(accounts)
        for members, rival in halves:
            influence = influences[rival, members]
            errors[members] = (influence - influence.mean()) / (len(members) - 1)
        values.append(np.mean([scores[rival, members].mean() for members, rival in halves]))
        pairs[pair], overall = _measure(values[-1], errors), overall + errors
    return (_measure(np.mean(values), overall / len(values)) if values else None), pairs


def audiences(uses: Giveaways) -> Floats:
    """Return factions by factions and then mixed: whose terms each faction's accounts use.

    A term is a faction's if that faction has over two thirds of its rates, without the account's.
    """
    factions, side = len(uses.rates), uses.side[uses.account]
    rates = uses.rates.copy()
    rates[side, np.arange(len(side))] = uses.own
    parts = normalised(rates, axis=0)
    owner = np.where(parts.max(axis=0, initial=0) > 2 / 3, parts.argmax(axis=0), factions)
    cells = side * (factions + 1) + owner
    table = np.bincount(cells, uses.weight * rates.any(axis=0), factions * (factions + 1))
    return normalised(table.reshape(factions, factions + 1) * 1.0)


def _measure(value: float | np.floating, errors: Floats) -> Measure:
    margin = Z * np.linalg.norm(errors)
    return Measure(*np.array([value, value - margin, value + margin]).clip(0, 1).round(4).tolist())
