"""One whole training, from the seeds to a model that may be published."""

from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace

from ...campaign.schema import Campaign
from ...measures.adjustment import Votes, measure_response, no_response
from ...primitives.arrays import Floats, normalised
from ...primitives.together import together
from ..diagnostics import FEWEST_SEEDED, Diagnostics, Iteration
from ..sample import Sample
from .ballots import ballots_of
from .consistency import consistency_of
from .doubt import Doubt, doubt_of
from .estimators import Pooled
from .evidence import Evidence, Reader
from .influence import moves_without_seeds
from .learned import Learned, Words, seeds_alone
from .posterior import posterior_of
from .preparation import Prepared, Start, prepare, start_of
from .report import iteration_row, seed_table, warnings_of
from .self_training import SelfTraining
from .settings import SETTINGS, Settings

FEWEST_ACCOUNTS = 30
MEANINGLESS = (
    "The seeds do not divide the accounts: one that uses a faction's seeds is about as likely to "
    "use a rival's next. Choose hashtags that only a faction's supporters would use."
)


@dataclass(frozen=True)
class Fitted:
    """A trained model, and what was measured on the way."""

    learned: Learned
    iterations: list[Iteration]
    moves: Floats  # As `moves_without_seeds` gives them.
    doubt: Doubt


def train(campaign: Campaign, sample: Sample) -> tuple[Learned, Diagnostics]:
    """Learn a model from the sample, and say what a person should know about it."""
    start = start_of(campaign, sample, SETTINGS)
    labelled = start.population.labels.sum(axis=1)
    if len(sample.weight) < FEWEST_ACCOUNTS or (labelled > 0).sum() < 2:
        learned = replace(seeds_alone(campaign), bursts=start.bursts)
        diagnostics = _untrained(campaign, start)
    else:
        prepared = prepare(campaign, sample, start, SETTINGS)
        fitted = fit(campaign, sample, start, prepared, SETTINGS)
        learned = fitted.learned
        table = seed_table(campaign, prepared, learned.audience, fitted.moves)
        warnings = warnings_of(campaign, prepared.population.labels @ prepared.anchoring, table)
        stopped = f"All {SETTINGS.rounds} rounds ran."
        diagnostics = Diagnostics(fitted.iterations, stopped, seeds=table, warnings=warnings)

    # Any number of the undeclared may belong to a faction that has next to no seeded accounts.
    thin = start.population.labels @ (start.population.witnesses / sample.weight) < FEWEST_SEEDED
    errors = np.where(thin | ((~thin).sum() < 2), np.inf, learned.standard_error)
    meanings = start.uses @ start.population.meanings[:, :-1]
    kappa = consistency_of(sample, start.declaring, meanings)
    if meaningless := bool(kappa and kappa[0] + 2 * kappa[1] < SETTINGS.least_consistency):
        diagnostics.caveat = MEANINGLESS
    return replace(learned, standard_error=errors, meaningless=meaningless), diagnostics


def fit(
    campaign: Campaign, sample: Sample, start: Start, prepared: Prepared, settings: Settings
) -> Fitted:
    """Learn a model, and measure how far its shares depend on the choice of seeds."""
    seeds = sum(len(faction.seeds) for faction in campaign.factions.values())
    moves, (learned, rows, pooled, undeclared) = together(
        lambda: moves_without_seeds(prepared, seeds, settings),
        lambda: _self_trained(campaign, sample, start, prepared, settings),
    )
    doubt = doubt_of(pooled, prepared.population, moves, undeclared)
    learned = replace(learned, standard_error=doubt.standard_error(settings))
    return Fitted(learned, rows, moves, doubt)


def _self_trained(
    campaign: Campaign, sample: Sample, start: Start, prepared: Prepared, settings: Settings
) -> tuple[Learned, list[Iteration], Pooled, float]:
    """Run the rounds, and measure the result on the sample. Last comes the undeclared part."""
    population, voice = prepared.population, prepared.voice
    training = SelfTraining(
        population, prepared.writings, prepared.anchoring, voice.neutral, settings
    )
    rows, last = [iteration_row(0, population, population.labels.sum(axis=0) > 0, None)], None
    for last in training.rounds():
        sure = last.chances.max(axis=0) * population.on_topic >= settings.decided
        rows.append(iteration_row(len(rows), population, sure, last.accuracy))
    assert last
    lexicon, mix = training.runs.lexicon(last.counts, last.means), last.pooled.mix
    anchors = population.labels @ prepared.anchoring
    trust = np.mean(anchors / (anchors + settings.half_sure))
    words = Words(
        *(prepared.terms, prepared.topic, prepared.off_topic_odds, voice, lexicon, last.mixture),
        temperature=float(settings.verdict_temperature * trust),
    )
    learned = Learned(last.audience, mix, no_response(mix), mix * 0, start.bursts, words)

    authors = sample.account_hash[sample.account]
    evidence = Reader(campaign, learned, settings).read(sample.term_sets, authors)
    tallies = Evidence.of(sample.tallies(evidence.array()), len(mix))
    ballots = ballots_of(tallies, posterior_of(learned, tallies, settings))
    votes = Votes.of(ballots.undeclared, len(mix))
    declared, others = sample.weight @ ballots.declared, (sample.weight @ votes.factions).sum()
    response = measure_response(votes, mix, sample.weight)
    learned = replace(learned, response=response, declared_mix=normalised(declared))
    return learned, rows, last.pooled, others / (others + declared.sum() + 1e-9)


def _untrained(campaign: Campaign, start: Start) -> Diagnostics:
    population = start.population
    diagnostics = Diagnostics(stopped="Too few seeded accounts so far, so seeds alone decide.")
    if len(population.votes):
        note = "Only accounts that used a seed are decided, and the rest may differ from them."
        diagnostics.warnings = [note] * (not population.declared.all())
        diagnostics.warnings += warnings_of(campaign, population.labels.sum(axis=1), [])
    return diagnostics
