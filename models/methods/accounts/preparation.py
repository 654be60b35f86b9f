"""All that training works out once, before self-training begins."""

from dataclasses import dataclass, replace

import msgspec
import numpy as np

from ...campaign.schema import Campaign
from ...features.keywords import learnable
from ...primitives.arrays import Floats, normalised, softmax
from ...primitives.together import together
from ...text.term_sets import TermSets
from ...text.terms import kinds
from ..sample import Sample
from .bursts import Bursts, find_bursts, post_votes
from .corpus import Corpus, corpus_of
from .declarations import Declarations
from .lexicon import Writings
from .lookup import Mark, TermIndex
from .names import name_terms
from .population import Population
from .settings import Settings
from .topic import (
    Topic,
    account_evidence,
    digression_of,
    fit_topic,
    off_topic_odds,
    on_topic_chance,
    post_odds,
    sounds_on_topic,
)
from .voice import Voice, fit_voice, neutral_likelihood, post_voices, voice_marks

SURE_HINT = 0.8
BALANCING_ACCOUNTS = 10  # Added to each faction, so that a handful do not outweigh all others.


@dataclass(frozen=True)
class Start:
    """The bursts and declarations in a sample."""

    bursts: Bursts
    votes: Floats  # For each post.
    declaring: np.ndarray  # The numbers of the posts that declare,
    uses: Floats  # and which keywords each of those uses.
    population: Population  # With every account taken to be on topic.


@dataclass(frozen=True)
class Prepared:
    """A sample that is ready for self-training."""

    population: Population
    terms: np.ndarray
    writings: Writings
    anchoring: Floats
    topic: Topic
    off_topic_odds: float
    voice: Voice


def start_of(campaign: Campaign, sample: Sample, settings: Settings) -> Start:
    """Find the bursts, and what each account declared."""
    accounts, declarations = len(sample.weight), Declarations(campaign)
    bursts, burst = find_bursts(sample, settings)
    votes = post_votes(bursts, burst, settings)
    declaring, uses = declarations.uses(sample.term_sets)
    by_account = [np.bincount(sample.account[declaring], use, accounts) for use in uses.T]
    hints = _hints(campaign, sample) if campaign.model else np.zeros((len(campaign.factions), 1))
    codes = np.zeros((accounts, len(hints) + 1)) if sample.codes is None else sample.codes
    population = Population(
        meanings=declarations.meanings,
        uses=normalised(np.array(by_account, np.float32), axis=0),
        hints=np.broadcast_to(hints, (len(hints), accounts)),
        codes=normalised(codes).T,
        stands_for=sample.weight,
        votes=np.bincount(sample.account, votes, accounts).clip(0, 1),
        distinct=np.ones(accounts),
        on_topic=np.ones(accounts),
        neutral_likelihood=np.ones(accounts),
    )
    return Start(bursts, votes, declaring, uses, population)


def prepare(campaign: Campaign, sample: Sample, start: Start, settings: Settings) -> Prepared:
    """Set the off-topic accounts aside, judge the voices of the rest, and weigh their terms."""
    corpus, population = corpus_of(campaign, sample, settings), start.population
    declaring = np.bincount(start.declaring, minlength=len(sample.account)) > 0
    known = population.declared | population.labels.any(axis=0)
    pinned = (known * _balance(population.labels))[sample.account]
    topic = fit_topic(campaign, corpus, start.votes, pinned, declaring, settings)
    by_post, voices = _topics_and_voices(campaign, sample, corpus, topic, settings)
    posts = corpus.by_account(np.ones(len(by_post)))
    others = (population.labels / np.sqrt(posts))[:, sample.account] * ~declaring
    topic = msgspec.structs.replace(topic, digression=digression_of(by_post, others))
    weight = (population.undeclared / posts)[sample.account]
    odds = off_topic_odds(topic.digression, by_post, weight, settings)
    evidence = corpus.by_account(account_evidence(topic, by_post))
    on_topic = np.maximum(
        on_topic_chance(evidence, odds) * sounds_on_topic(topic, evidence, settings), known
    )
    population = replace(population, on_topic=on_topic)

    voices = corpus.by_account(voices)
    # A thousand reposts of one seeded post show one voice, and not a thousand.
    variety = corpus.by_account(corpus.copies**-0.5) / posts
    voice = fit_voice(
        voices, posts, population.labels * variety, population.undeclared * variety, settings
    )
    likelihood = neutral_likelihood(voice, voices, posts, settings)
    population = replace(population, distinct=variety, neutral_likelihood=likelihood)

    emphasis = _emphasis(campaign, corpus, on_topic * population.votes, settings)
    writings, anchoring = _writings(corpus, emphasis, start.votes, declaring, settings)
    return Prepared(population, corpus.terms, writings, anchoring, topic, odds, voice)


def _balance(labels: Floats) -> Floats:
    """Weights that make the factions' labelled accounts about equal in sum, and 1 for others."""
    sizes = labels.sum(axis=1) + BALANCING_ACCOUNTS
    return np.where(labels.any(axis=0), sizes.mean() / sizes @ normalised(labels, axis=0), 1)


def _topics_and_voices(
    campaign: Campaign, sample: Sample, corpus: Corpus, topic: Topic, settings: Settings
) -> Floats:
    """Each post's log-odds of being on topic, and its voice."""
    marked = voice_marks(campaign) | {Mark.ON_TOPIC: topic.core}
    index = TermIndex(marked, corpus.terms, topic.weights[None])
    blocks = index.look_up(sample.term_sets, corpus.fold[corpus.account])
    return np.hstack([[post_odds(topic, posts, settings), post_voices(posts)] for posts in blocks])


def _emphasis(campaign: Campaign, corpus: Corpus, weight: Floats, settings: Settings) -> Floats:
    """Inverse account frequency, times the weight of the term's kind."""
    used = corpus.terms_by_account(np.ones(len(corpus.account)))
    used.data[:] = 1
    users = weight @ used
    masked = np.isin(corpus.terms, [*name_terms(campaign), *Declarations(campaign).terms])
    usable = learnable(campaign, corpus.terms) & ~masked & (users > 1.2)
    by_kind = np.array(settings.emphasis)[kinds(corpus.terms)]
    return (np.log1p(weight.sum() / (users + 1)) * by_kind * usable).astype(np.float32)


def _writings(
    corpus: Corpus, emphasis: Floats, votes: Floats, declaring: np.ndarray, settings: Settings
) -> tuple[Writings, Floats]:
    """Training judges an account by its posts with no seed, so that all are judged alike."""
    length = np.sqrt(corpus.matrix @ emphasis**2)
    full_length = float(np.median(length[length > 0])) if length.any() else 1
    read = votes * (length > 0)
    has_others = corpus.by_account(read * ~declaring) > 0
    read *= ~(declaring & has_others[corpus.account])
    reading, teaching = together(
        lambda: corpus.terms_by_account(read / length.clip(1e-9)),
        lambda: corpus.terms_by_account(votes / np.sqrt(corpus.copies)),
    )
    teaching.data = np.minimum(teaching.data, np.sqrt(teaching.data))
    for matrix in (reading, teaching):
        matrix.data *= emphasis[matrix.indices]
        matrix.eliminate_zeros()
    teaching.data /= np.repeat((teaching**2).sum(axis=1) ** 0.25, np.diff(teaching.indptr))
    posts = corpus.by_account(read).astype(np.float32)
    # A thousand reposts of one seeded post are one test, and not a thousand.
    alone = settings.seed_post_anchor * corpus.by_account(read / corpus.copies)
    anchoring = np.where(has_others, posts.clip(0, 1), alone.clip(0, settings.seed_post_anchor))
    return Writings(emphasis, full_length, teaching, reading, posts, corpus.fold), anchoring


def _hints(campaign: Campaign, sample: Sample) -> Floats:
    from ..supervised import starting_labels

    # The answer to an empty post is the mix that the model was trained on, which is taken out.
    empty, posts = (
        TermSets(np.empty(0, np.uint32), np.zeros(1, np.int32)),
        np.bincount(sample.account),
    )
    logs = np.log(starting_labels(campaign, TermSets.join([sample.term_sets, empty])).clip(1e-9))
    sums = [np.bincount(sample.account, row, len(posts)) for row in (logs - logs[-1])[:-1].T]
    return (softmax(np.array(sums) / np.sqrt(posts), axis=0) >= SURE_HINT) * 1.0
