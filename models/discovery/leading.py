"""The terms that speak most for each faction, and the hashtags that could become seeds."""

import numpy as np
from numpy.typing import NDArray

from ..campaign.schema import Campaign
from ..features.featurizer import named_tokens
from ..features.keywords import Keywords, keyword_term, learnable
from ..measures.intervals import wilson_interval
from ..measures.verdicts import UNDECIDED
from ..methods.diagnostics import LeadingTerm
from ..methods.sample import Sample
from ..primitives.arrays import Floats, distinct
from ..text.terms import Kind, Vocabulary, of_kind
from .spam import Origins

SHOWN = 15
SUGGESTED = 8
MIN_USERS = 10  # Decided ones. A lean among fewer would come near to naming their factions.
LEADS = 0.55  # What a term's lean must clearly exceed, if factions were of equal size.
FIT_TO_SEED = 0.8
MIN_SEEDED_USERS = 3
SEEDED_LEAN = 0.85  # Among a hashtag's users who also use seeds, by number and by rate.


class Usage:
    """Who uses the terms that have a readable name. Each account counts once for a term."""

    def __init__(self, campaign: Campaign, sample: Sample, faction: NDArray[np.intp]) -> None:
        self._campaign, self._names = campaign, sample.names
        terms = np.array(sorted(sample.names), np.uint32)
        self._terms = terms = terms[learnable(campaign, terms)]
        factions = len(campaign.factions)
        known = sample.term_sets.only(vocabulary := Vocabulary(terms))
        uses = *known.keep(of_kind(known.terms, Kind.HASHTAG)).find(vocabulary), len(terms)
        spam = Origins.of(sample.term_sets, sample.account).spam(*uses)
        self._fit = _vouched_for(campaign, sample, *uses) & ~spam
        authors = sample.account[decided := np.flatnonzero(faction[sample.account] != UNDECIDED)]
        known = known.take(decided)

        accounts, column = _distinct_pairs(
            np.repeat(authors.astype(np.int32), known.sizes), vocabulary.columns(known.terms)
        )
        cells = (faction * len(terms))[accounts] + column
        users = np.bincount(cells, sample.weight[accounts], factions * len(terms))
        self._users = users.reshape(factions, len(terms))
        witnesses = np.bincount(column, minlength=len(terms))

        # A thousand copies of one text are weaker evidence than a thousand texts.
        texts = vocabulary.table(*known.count_users(known.fingerprints()))[:-1]
        self._breadth = np.sqrt(witnesses * np.minimum(texts, witnesses)).clip(1)

        sizes = np.bincount(faction + 1, sample.weight, factions + 1)[1:, None]
        rates = self._users / sizes.clip(1)
        # Against the one faction that uses the term most among the rest.
        ordered = np.sort(rates, axis=0)
        self._lean = rates / (ordered[-1] + ordered[-2]).clip(1e-12) * (witnesses >= MIN_USERS)
        self._least = wilson_interval(self._lean, witnesses.clip(1))[0]

    def leading_terms(self) -> dict[str, list[LeadingTerm]]:
        """Return the terms that speak most for each faction."""
        return self._best(self._least > LEADS, SHOWN)

    def suggestions(self) -> dict[str, list[LeadingTerm]]:
        """Return each faction's new hashtags, without spam and those that opponents use."""
        named = [keyword_term(token) for token in named_tokens(self._campaign)]
        new = self._fit & ~np.isin(self._terms, named)
        return self._best(new & (self._least > FIT_TO_SEED), SUGGESTED)

    def _best(self, eligible: NDArray[np.bool_], count: int) -> dict[str, list[LeadingTerm]]:
        scores = wilson_interval(self._lean, self._breadth)[0]
        return {
            name: self._listed(number, np.flatnonzero(eligible[number]), scores[number], count)
            for number, name in enumerate(self._campaign.factions)
        }

    def _listed(
        self, faction: int, columns: np.ndarray, scores: Floats, count: int
    ) -> list[LeadingTerm]:
        listed: dict[str, LeadingTerm] = {}
        for column in columns[np.argsort(-scores[columns], kind="stable")]:
            name, users = self._names[int(self._terms[column])], self._users[:, column]
            lean = float(users[faction] / users.sum())
            # A repost also mentions its source, and a named word has its stem too.
            listed.setdefault(name.removeprefix("RT "), LeadingTerm(name, round(users.sum()), lean))
            if len(listed) == count:
                break
        return list(listed.values())


def _vouched_for(
    campaign: Campaign, sample: Sample, posts: np.ndarray, columns: np.ndarray, size: int
) -> NDArray[np.bool_]:
    """Factions by hashtags: whether, of the users who use seeds, nearly all are the faction's.

    Verdicts cannot show this, since a model that has learned a hashtag gives all its users to one
    side, opponents included.
    """
    factions, labels = len(campaign.factions), Keywords.seeds(campaign).labels(sample.term_sets)
    cells = (sample.account * factions + labels)[labels >= 0]
    seeded = np.bincount(cells, minlength=len(sample.weight) * factions).reshape(-1, factions)
    side = np.where(2 * seeded.max(axis=1) > seeded.sum(axis=1), seeded.argmax(axis=1), factions)
    accounts, column = _distinct_pairs(sample.account[posts], columns)

    def by_side(weights: Floats | None) -> np.ndarray:
        counts = np.bincount(side[accounts] * size + column, weights, (factions + 1) * size)
        return counts.reshape(factions + 1, size)[:factions]

    users = by_side(sample.weight[accounts])
    rates = users / np.bincount(side, sample.weight, factions + 1)[:factions, None].clip(1)
    return (
        (by_side(None) >= MIN_SEEDED_USERS)
        & (users >= SEEDED_LEAN * users.sum(axis=0))
        & (rates >= SEEDED_LEAN * np.sort(rates, axis=0)[-2:].sum(axis=0))
    )


def _distinct_pairs(owners: np.ndarray, columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    pairs = distinct(owners.astype(np.int64) << 32 | columns)
    return (pairs >> 32).astype(np.int32), pairs.astype(np.int32)
