"""Algorithm 1 of the IOM-NN paper: networks label more posts at each iteration."""

from typing import TYPE_CHECKING

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from ..campaign.schema import Campaign
from ..features.keywords import Keywords, learnable
from ..measures.verdicts import UNDECIDED, PostVerdicts
from ..text.term_sets import TermSets
from ..text.terms import Kind, Terms, Vocabulary, kinds
from .diagnostics import Diagnostics, Iteration
from .network import Network, fit_network
from .post_labelling import PostLabelling
from .sample import Sample

if TYPE_CHECKING:
    from scipy.sparse import csr_array

MIN_EXAMPLES = 10  # For each faction, before a network is trained.
MIN_TERM_POSTS = 3


class Learned(Struct):
    """The networks that the runs trained."""

    vocabulary: np.ndarray
    runs: list[list[Network]]  # Each run's networks, one for each iteration.


class IomNn(PostLabelling):
    """Labels posts by their seeds, and then by each iteration's network in turn."""

    def __init__(self, campaign: Campaign, learned: Learned) -> None:
        super().__init__(campaign, runs=len(learned.runs))
        self._seeds = Keywords.seeds(campaign)
        self._vocabulary = Vocabulary(learned.vocabulary)
        self._networks = learned.runs

    def label(self, term_sets: TermSets) -> list[PostVerdicts]:
        """Return the posts' labels in each run."""
        seeded = self._seeds.labels(term_sets)
        runs = [_from_seeds(seeded) for _ in self._networks]
        if any(self._networks):
            posts = term_sets.matrix(self._vocabulary)
            for labels, networks in zip(runs, self._networks, strict=True):
                for iteration, network in enumerate(networks, 1):
                    _label_more(labels, posts, network, iteration, self.settings.threshold)
        return runs


def build(campaign: Campaign, learned: Learned | None) -> IomNn:
    """Return the model that workers apply."""
    return IomNn(campaign, learned or Learned(np.empty(0, np.uint32), [[]]))


def train(campaign: Campaign, sample: Sample) -> tuple[Learned, Diagnostics]:
    """Run the paper's Algorithm 1 once for each run."""
    vocabulary = _most_used_terms(campaign, sample.term_sets)
    posts = sample.term_sets.matrix(Vocabulary(vocabulary))
    seeded = Keywords.seeds(campaign).labels(sample.term_sets)
    runs = [
        _run(campaign, posts, seeded, np.random.default_rng(run))
        for run in range(campaign.iom_nn.runs)
    ]
    _, _, stopped = max(runs, key=lambda run: len(run[0]))
    table = _average([rows for _, rows, _ in runs])
    return Learned(vocabulary, [networks for networks, _, _ in runs]), Diagnostics(table, stopped)


def _most_used_terms(campaign: Campaign, term_sets: TermSets) -> Terms:
    terms, uses = np.unique(term_sets.terms, return_counts=True)
    usable = learnable(campaign, terms) & (uses >= MIN_TERM_POSTS)
    if campaign.iom_nn.features == "hashtags":
        usable &= kinds(terms) == Kind.HASHTAG
    most_used = np.argsort(-uses[usable], kind="stable")[: campaign.iom_nn.vocabulary]
    return np.sort(terms[usable][most_used])


def _run(
    campaign: Campaign, posts: csr_array, seeded: NDArray[np.intp], random: np.random.Generator
) -> tuple[list[Network], list[Iteration], str]:
    settings, labels = campaign.iom_nn, _from_seeds(seeded)
    left = int((seeded == UNDECIDED).sum())
    table = [Iteration(0, len(seeded) - left, left, 1 - left / max(len(seeded), 1), None)]
    networks: list[Network] = []
    for iteration in range(1, settings.max_iterations + 1):
        if not left:
            return networks, table, "Every post is labelled."
        examples = [
            np.flatnonzero((labels.faction == faction) & _has_terms(posts))
            for faction in range(len(campaign.factions))
        ]
        fewest = min(map(len, examples))
        if fewest < MIN_EXAMPLES:
            return networks, table, f"A faction has under {MIN_EXAMPLES} posts to learn from."
        balanced = np.concatenate([random.choice(rows, fewest, replace=False) for rows in examples])
        seed = int(random.integers(2**32))
        network, accuracy = fit_network(
            posts, balanced, labels.faction[balanced], settings.hidden_units, seed
        )
        networks.append(network)
        labelled = _label_more(labels, posts, network, iteration, settings.threshold)
        ratio, left = labelled / left, left - labelled
        table.append(Iteration(iteration, labelled, left, ratio, accuracy))
        if not settings.min_increment <= ratio <= 1 - settings.min_increment:
            return networks, table, f"The last iteration labelled {ratio:.1%} of the posts left."
    return networks, table, "It reached max_iterations."


def _from_seeds(seeded: NDArray[np.intp]) -> PostVerdicts:
    return PostVerdicts(seeded.copy(), np.ones(len(seeded)), np.zeros(len(seeded), np.intp))


def _has_terms(posts: csr_array) -> NDArray[np.bool_]:
    return np.diff(posts.indptr) > 0


def _label_more(
    labels: PostVerdicts, posts: csr_array, network: Network, iteration: int, threshold: float
) -> int:
    # A post with no known term would be labelled by the network's bias alone.
    left = np.flatnonzero((labels.faction == UNDECIDED) & _has_terms(posts))
    probabilities = network.probabilities(posts[left])
    confidence = probabilities.max(axis=1)
    sure = confidence > threshold
    labels.faction[left[sure]] = probabilities[sure].argmax(axis=1)
    labels.confidence[left[sure]] = confidence[sure]
    labels.iteration[left[sure]] = iteration
    return int(sure.sum())


def _average(tables: list[list[Iteration]]) -> list[Iteration]:
    """A run that has stopped labels nothing more."""
    rows = [tables[0][0]]
    for iteration in range(1, max(map(len, tables))):
        reached = [table[iteration] for table in tables if len(table) > iteration]
        left = round(np.mean([table[: iteration + 1][-1].left for table in tables]))
        before, accuracy = rows[-1].left, float(np.mean([row.accuracy or 0 for row in reached]))
        ratio = (before - left) / max(before, 1)
        rows.append(Iteration(iteration, before - left, left, ratio, accuracy))
    return rows
