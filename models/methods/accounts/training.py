"""One whole cycle, from the seeds to a model that may be published."""

import numpy as np

from ...campaign import Campaign
from ...findings import Findings, Iteration
from ...sample import Sample
from ..base import UNDECIDED
from .corpus import corpus_of
from .cycle import Round, Start, rounds
from .learned import Learned, Priors, Response
from .model import decide
from .seeds import Seeds
from .shares import measure_response
from .tallies import normalized

MIN_SEEDED = 3
MIN_ACCOUNTS = 30


def seeds_alone(campaign: Campaign) -> Learned:
    factions = len(campaign.factions)
    return Learned(
        rounds=0,
        priors=Priors(Seeds(campaign).owners, np.zeros((2, factions))),
        response=Response(
            np.full(factions, 1 / factions), np.eye(factions), np.zeros((2, factions, factions))
        ),
        doubt=np.outer([0.03, 0.25], np.ones(factions)),
    )


def train(campaign: Campaign, sample: Sample) -> tuple[Learned, Findings]:
    seeds = Seeds(campaign)
    accounts = len(sample.rank)
    posts, uses = seeds.uses(sample.bags)
    by_account = np.array([np.bincount(sample.account[posts], use, accounts) for use in uses.T])
    start = Start(
        np.bincount(sample.account).astype(np.float32),
        sample.weight,
        normalized(by_account).astype(np.float32),
        seeds.owners.astype(np.float32),
    )
    if accounts < MIN_ACCOUNTS or start.labels.sum(axis=1).min() < MIN_SEEDED:
        return seeds_alone(campaign), Findings(stopped="too few accounts with seeds")
    corpus = corpus_of(campaign, sample, posts)
    if (start.labels @ (corpus.said > 0)).min() < 1:
        return seeds_alone(campaign), Findings(stopped="too few accounts with seeds")
    history = list(rounds(corpus, start))
    last = history[-1]
    learned = Learned(
        len(history),
        last.priors,
        measure_response(
            last.tallies, last.tallies.prior(last.priors), last.posterior, sample.weight
        ),
        np.outer([0.01, 0.025], np.ones(len(campaign.factions))),
        corpus.lexicon(last.leans),
        last.rays,
    )
    rows = [_row(number, r, start) for number, r in enumerate(history, 1)]
    return learned, Findings(iterations=rows, stopped="all rounds done")


def _row(number: int, result: Round, start: Start) -> Iteration:
    tallies = result.tallies
    faction, _ = decide(tallies, tallies.prior(result.priors), result.posterior)
    labelled = int((faction != UNDECIDED).sum())
    tested = start.labels * (tallies.said > 0)
    right = result.likelihood.argmax(axis=0) == np.arange(len(tested))[:, None]
    accuracy = float(((tested * right).sum(axis=1) / tested.sum(axis=1)).mean())
    return Iteration(number, labelled, len(faction) - labelled, labelled / len(faction), accuracy)
