"""Whether a post is about the campaign's subject at all: a Naive Bayes mixture of two topics.

Posts by declared accounts, and posts with a core term, are pinned to the campaign's topic. The
second topic takes whatever else the stream holds (Nigam and others 2000).
"""

import numpy as np
from msgspec import Struct

from ...campaign.schema import Campaign
from ...features.featurizer import languages_of
from ...features.keywords import keyword_term, stem_terms
from ...primitives.arrays import Floats, sigmoid
from ...text.side_words import side_taking_words
from ...text.terms import Kind, Terms, sorted_terms, term
from .corpus import Corpus
from .cross_fitting import Cells
from .declarations import Declarations
from .lookup import Lookup, Mark
from .names import name_terms
from .settings import Settings

CHANCE_EXCESS = 1.5
SUREST_POST = 8  # Log-odds. Naive Bayes is far too sure of a long post.


class Topic(Struct, frozen=True):
    """The log-odds that a post is on topic."""

    core: np.ndarray  # The sorted terms that put a post on topic by themselves.
    without_core: float
    weights: np.ndarray  # Folds by terms.
    digression: float = 0.0  # The part of an on-topic account's posts that look off topic.


def fit_topic(
    campaign: Campaign,
    corpus: Corpus,
    votes: Floats,
    pinned: Floats,
    declaring: np.ndarray,
    settings: Settings,
) -> Topic:
    """Fit the mixture. Each argument after the corpus has a value for each post.

    `pinned` is the weight of a declared account's post, or 0. `declaring` marks those that declare.
    """
    declared = pinned > 0
    weight = corpus.weights(votes * np.where(declared, pinned, 1))
    seeded = corpus.weights(votes) * declared
    needed = settings.core_rate * seeded.sum()
    core = _core(campaign, corpus.terms[corpus.matrix.T @ seeded >= needed + np.sqrt(needed)])
    is_core = np.isin(corpus.terms, core)
    has_core, others = corpus.matrix @ is_core.astype(np.float32) > 0, declared & ~declaring
    without_core = np.log((weight @ (others & ~has_core) + 1) / (weight @ others + 2))

    matrix = corpus.matrix.copy()
    matrix.data[is_core.take(matrix.indices)] = 0
    matrix.eliminate_zeros()
    cells = Cells(matrix, corpus.fold[corpus.account], settings.folds)
    matrix, free = cells.spread(matrix), ~(has_core | declared)
    everything, rows, weight = matrix.T @ weight, matrix[np.flatnonzero(free)], weight[free]

    def counted(off_topic: Floats) -> Floats:
        off = rows.T @ (weight * off_topic)
        return np.column_stack([(everything - off).clip(0), off])

    def log_odds(counts: Floats, totals: Floats) -> Floats:
        counts, totals = np.moveaxis(counts, -1, 0), np.moveaxis(totals, -1, 0)
        overall = (counts[0] + counts[1] + 1) / (totals[0] + totals[1] + len(corpus.terms))
        smoothing = settings.topic_smoothing * overall
        on, off = (np.log(counts[n] / (totals[n] + 1e-9) + smoothing) for n in range(2))
        return on - off

    off_topic = np.full(len(weight), 0.5, np.float32)
    for _ in range(settings.em_steps):
        counts, part = counted(off_topic), (weight @ off_topic + 1) / (weight.sum() + 2)
        scores = rows @ log_odds(
            cells.elsewhere(counts), cells.outside_folds(counts).take(cells.folds, axis=0)
        )
        off_topic = sigmoid(np.log(part / (1 - part)) - scores)
    counts = counted(off_topic)
    weights = log_odds(cells.table(counts), cells.outside_folds(counts)[:, None])
    return Topic(core, float(without_core), weights.astype(np.float16))


def post_odds(topic: Topic, posts: Lookup, settings: Settings) -> Floats:
    """Return the log-odds that posts are on topic. Their first sums are of the topic's weights."""
    prior = np.where(posts.has(Mark.ON_TOPIC), settings.core_evidence, topic.without_core)
    return (posts.sums[0] + prior).clip(-SUREST_POST, SUREST_POST)


def account_evidence(topic: Topic, odds: Floats) -> Floats:
    """Turn posts' log-odds into what each adds to the log-odds that its author is on topic."""
    return np.log((1 - topic.digression) * np.exp(odds) + topic.digression)


def sounds_on_topic(topic: Topic, evidence: Floats, settings: Settings) -> np.ndarray:
    """Return which accounts' own posts do not speak against the topic, whatever the prior says."""
    return evidence > -settings.topic_leeway * topic.digression


def digression_of(odds: Floats, others: Floats) -> float:
    """Return the highest part of any faction's posts that look off topic.

    `others` is factions by posts: the weights of labelled accounts' posts with no seed. If the
    second topic is only noise, or one faction's way of talking, it shows here and does no harm.
    """
    return float(((others @ (odds < 0) + 0.3) / (others.sum(axis=1) + 2)).max())


def off_topic_odds(digression: float, odds: Floats, weight: Floats, settings: Settings) -> float:
    """Return the prior log-odds that an undeclared account is off topic, by an adjusted count."""
    # The undeclared shaped the second topic, so they fall in it by chance more than others do.
    usual = min(CHANCE_EXCESS * digression, 0.99)
    excess = weight @ (odds < 0) / (weight.sum() + 1e-9) - usual
    part = np.clip(excess / (1 - usual), settings.least_off_topic, 1 - settings.least_off_topic)
    return float(np.log(part / (1 - part)))


def on_topic_chance(evidence: Floats, off_topic_odds: float) -> Floats:
    """Return the probability that undeclared accounts are on topic, or 0 where it is under half.

    A small chance each, summed over a flood of off-topic accounts, would outweigh all the rest.
    """
    return sigmoid(evidence - off_topic_odds) * (evidence > off_topic_odds)


def _core(campaign: Campaign, frequent: Terms) -> Terms:
    """Words such as "not" and "for" are frequent in every subject."""
    words = {word for language in languages_of(campaign) for word in side_taking_words(language)}
    core = set(frequent.tolist()) - {term(Kind.STEM, word) for word in words}
    given = [keyword_term(keyword, Kind.MENTION) for keyword in campaign.keywords]
    given += stem_terms(campaign, campaign.keywords)
    return sorted_terms([*core, *given, *name_terms(campaign), *Declarations(campaign).terms])
