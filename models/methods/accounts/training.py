"""One whole cycle, from the seeds to a model that may be published."""

import numpy as np
from msgspec.structs import replace

from ...campaign.schema import Campaign
from ...primitives.arrays import Floats
from ..diagnostics import Diagnostics
from ..sample import Sample
from .corpus import corpus_of
from .cycle import Round
from .doubt import SEEDS_ALONE, doubt_of
from .drift import Cycle, checked_cycle
from .influence import moves_without_seeds
from .learned import Learned, Priors, Response
from .report import iteration_table, seed_table, warnings_of
from .seeds import Seeds
from .shares import measure_response
from .start import Start, start_of

MIN_ACCOUNTS = 30
IMPOSSIBLE = -20  # Log-odds.


def seeds_alone(campaign: Campaign) -> Learned:
    factions = len(campaign.factions)
    even = np.full(factions, 1 / factions)
    return Learned(
        rounds=0,
        priors=Priors(Seeds(campaign).owners, np.zeros((2, factions))),
        response=Response(even, np.eye(factions), np.zeros((2, factions, factions))),
        doubt=np.outer(SEEDS_ALONE, np.ones(factions)),
    )


def train(campaign: Campaign, sample: Sample) -> tuple[Learned, Diagnostics]:
    seeds = Seeds(campaign)
    seeded_posts, uses = seeds.uses(sample.term_sets)
    everyone = start_of(campaign, sample, seeds.owners, seeded_posts, uses)
    if len(sample.account_hash) < MIN_ACCOUNTS or everyone.labels.any(axis=1).sum() < 2:
        return _untrained(campaign, everyone, "Too few accounts so far, so seeds alone decide.")
    corpus = corpus_of(campaign, sample, seeded_posts)
    heard = everyone.heard(corpus.said)
    if heard.sum() < 2:
        reason = "The seeded accounts posted too little else, so seeds alone decide."
        return _untrained(campaign, everyone, reason)
    start = everyone.of_factions(heard)
    cycle = checked_cycle(corpus, start)
    if not cycle.final:
        return _untrained(campaign, everyone, cycle.stopped)

    moves = moves_without_seeds(corpus, start)
    learned = _learned(start, cycle, cycle.final, moves)
    learned = _widened(learned, seeds_alone(campaign), heard)
    diagnostics = Diagnostics(
        iterations=iteration_table(start, cycle),
        stopped=cycle.stopped,
        seeds=seed_table(campaign, everyone, corpus.said, learned.priors.audience, moves),
    )
    diagnostics.warnings = warnings_of(campaign, everyone.witnesses(corpus.said), diagnostics)
    return learned, diagnostics


def _untrained(campaign: Campaign, start: Start, reason: str) -> tuple[Learned, Diagnostics]:
    diagnostics = Diagnostics(stopped=reason)
    if len(start.posts):
        note = "Only accounts that used a seed are decided, and the rest may differ from them."
        seeded = start.labels.sum(axis=1)
        diagnostics.warnings = [note] * (not start.seeded.all())
        diagnostics.warnings += warnings_of(campaign, seeded, diagnostics)
    return seeds_alone(campaign), diagnostics


def _learned(start: Start, cycle: Cycle, final: Round, moves: Floats) -> Learned:
    return Learned(
        rounds=len(cycle.passed),
        priors=final.priors,
        response=measure_response(final.tallies, final.prior, final.posterior, start.weight),
        doubt=doubt_of(start, cycle, final, moves),
        lexicon=replace(final.lexicon, leans=final.lexicon.leans.astype(np.float16)),
        rays=final.rays,
    )


def _widened(learned: Learned, plain: Learned, heard: np.ndarray) -> Learned:
    """Add the factions that there was nothing to learn about. Their seeds alone speak for them.

    Their other accounts are hidden in the other factions' shares, so all doubt grows.
    """
    if heard.all():
        return learned
    assert learned.rays
    spread = np.eye(len(heard))[heard]  # From the factions heard to all of them.
    owners, response = plain.priors.audience, learned.response
    unseeded = learned.priors.unseeded @ spread + np.outer([IMPOSSIBLE, 0], ~heard)
    known = owners[:, heard].any(axis=1, keepdims=True)
    return replace(
        learned,
        priors=Priors(np.where(known, learned.priors.audience @ spread, owners), unseeded),
        response=Response(
            response.seeded_mix @ spread,
            spread.T @ response.seeded @ spread + np.diag(~heard),
            spread.T @ response.unseeded @ spread,
        ),
        doubt=np.hypot(learned.doubt @ spread, plain.doubt * np.where(heard, 0.5, 1)),
        rays=replace(learned.rays, directions=(spread.T @ learned.rays.directions).astype("f4")),
    )
