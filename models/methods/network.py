"""IOM-NN's network, and its training by Adam with early stopping.

It learns the weights that scikit-learn's `MLPClassifier` would, in a fraction of the time.
"""

from math import ceil
from typing import TYPE_CHECKING

import numpy as np
from msgspec import Struct
from msgspec.structs import astuple

from ..primitives.arrays import Floats, Indices, softmax

if TYPE_CHECKING:
    from scipy.sparse import csr_array

LEARNING_RATE = 0.01
PENALTY = 0.01  # On the squares of the weights.
HELD_BACK = 0.15  # The part of the examples that decides when to stop.
MAX_EPOCHS = 30
PATIENCE = 2  # Epochs in a row that may gain less than LEAST_GAIN in accuracy.
LEAST_GAIN = 1e-4
_DECAYS = 0.9, 0.999  # Of Adam's means of the gradient, and of its square.
_EPSILON = 1e-8


class Network(Struct):
    """One hidden ReLU layer, then a softmax."""

    hidden_weights: np.ndarray
    hidden_bias: np.ndarray
    output_weights: np.ndarray
    output_bias: np.ndarray

    def probabilities(self, posts: csr_array) -> Floats:
        """Return posts by factions."""
        return softmax(self.layers(posts)[1])

    def layers(self, posts: csr_array) -> tuple[Floats, Floats]:
        """Return what the hidden layer gives, and the output layer's scores."""
        hidden = posts @ self.hidden_weights
        hidden += self.hidden_bias
        np.maximum(hidden, 0, out=hidden)
        return hidden, hidden @ self.output_weights + self.output_bias


def fit_network(
    posts: csr_array, examples: Indices, labels: Indices, hidden_units: int, seed: int
) -> tuple[Network, float]:
    """Learn from some rows of `posts`, as many of each faction. Return the held-back accuracy too.

    `labels` has the faction of each of the `examples`.
    """
    random, factions = np.random.RandomState(seed), int(labels.max()) + 1
    # Two factions get one logistic unit, for the second.
    truth = np.eye(factions, dtype=np.float32)[labels, 1 if factions == 2 else 0 :]
    width: int = posts.shape[1]  # pyright: ignore
    network = Network(
        *_layer(width, hidden_units, random), *_layer(hidden_units, truth.shape[1], random)
    )
    order, back = _hold_back(labels, random)
    held, optimisers = posts[examples[back]], list(map(_Adam, astuple(network)))
    # Each step updates every weight, so large inputs take few, large steps.
    size = int(np.clip(len(labels) // 25, 4, 1024))
    best, accuracy, stalled = network, -np.inf, 0
    for _ in range(MAX_EPOCHS):
        order = random.permutation(order)
        for batch in np.split(order, range(size, len(order), size)):
            gradients = _gradients(network, posts[examples[batch]], truth[batch])
            for optimiser, gradient in zip(optimisers, gradients, strict=True):
                optimiser.step(gradient)
        said = _chances(network.layers(held)[1])
        answers = said[:, 0] > 0.5 if factions == 2 else said.argmax(axis=1)
        right = float((answers == labels[back]).mean())
        stalled = stalled + 1 if right < accuracy + LEAST_GAIN else 0
        if right > accuracy:
            best, accuracy = Network(*map(np.copy, astuple(network))), right
        if stalled > PATIENCE:
            break
    if factions == 2:  # A logistic unit is a softmax against zero.
        best.output_weights = np.pad(best.output_weights, ((0, 0), (1, 0)))
        best.output_bias = np.pad(best.output_bias, (1, 0))
    return best, accuracy


def _layer(inputs: int, outputs: int, random: np.random.RandomState) -> list[Floats]:
    """Glorot's starting weights, and biases."""
    bound = np.sqrt(6 / (inputs + outputs))
    shapes = (inputs, outputs), outputs
    return [random.uniform(-bound, bound, shape).astype(np.float32) for shape in shapes]


def _hold_back(labels: Indices, random: np.random.RandomState) -> tuple[Indices, Indices]:
    """The examples to learn from, and those held back. Two factions are held back evenly."""
    count = ceil(HELD_BACK * len(labels))
    if labels.max() > 1:
        order = random.permutation(len(labels))
        return order[count:], order[:count]
    sizes = np.full(2, (len(labels) - count) // 2)
    if count % 2:
        sizes[random.permutation(2)[0]] += 1
    parts = [np.split(random.permutation(np.flatnonzero(labels == k)), [sizes[k]]) for k in (0, 1)]
    learning, back = (random.permutation(np.concatenate(pair)) for pair in zip(*parts, strict=True))
    return learning, back


def _chances(scores: Floats) -> Floats:
    from scipy.special import expit  # Slow to import, and only training needs it.

    return expit(scores) if scores.shape[1] == 1 else softmax(scores)


def _gradients(network: Network, posts: csr_array, truth: Floats) -> list[Floats]:
    """Of the mean penalised log loss, for each of the network's arrays."""
    hidden, scores = network.layers(posts)
    errors = _chances(scores) - truth
    blame = np.dot(errors, network.output_weights.T)
    blame *= hidden > 0
    sums = [posts.T @ blame, blame.sum(axis=0), hidden.T @ errors, errors.sum(axis=0)]
    sums[0] += PENALTY * network.hidden_weights
    sums[2] += PENALTY * network.output_weights
    return [np.divide(total, len(truth), out=total) for total in sums]


class _Adam:
    """Moves one array of weights. It works in place, since new arrays cost more than the sums."""

    def __init__(self, weights: Floats) -> None:
        self._weights, self._steps = weights, 0
        self._mean, self._square, self._spare = (np.zeros_like(weights) for _ in range(3))
        self._move = np.zeros(weights.shape)

    def step(self, gradient: Floats) -> None:
        (first, second), spare, move = _DECAYS, self._spare, self._move
        self._steps += 1
        self._mean *= first
        self._mean += np.multiply(gradient, 1 - first, out=spare)
        self._square *= second
        self._square += np.multiply(np.square(gradient, out=spare), 1 - second, out=spare)
        rate = LEARNING_RATE * np.sqrt(1 - second**self._steps) / (1 - first**self._steps)
        np.multiply(self._mean, -rate, out=move)
        move /= np.add(np.sqrt(self._square, out=spare), _EPSILON, out=spare)
        self._weights += move
