"""How often the intervals from a coded sample hold the true shares, on made-up accounts.

    python benchmarks/coded_coverage.py [--draws N]

Each case has a mix of factions, a sample size, and a model that is good or bad in some way.
"""

import argparse
from itertools import product

import numpy as np

from factionwatch.models.correction.calibration import calibrate, calibrated
from factionwatch.models.correction.estimator import infer, interval
from factionwatch.models.measures.intervals import sampled
from factionwatch.models.primitives.arrays import normalised, softmax

ACCOUNTS = 3000
MIXES = {  # The last part backs no faction.
    "two, even": (0.4, 0.4, 0.2),
    "two, one rare": (0.76, 0.04, 0.2),
    "two, most unaligned": (0.2, 0.1, 0.7),
    "three": (0.5, 0.3, 0.1, 0.1),
    "six, two rare": (0.35, 0.25, 0.15, 0.07, 0.02, 0.01, 0.15),
}
SIZES = (10, 30, 100, 400)
MODELS = ("nearly perfect", "good", "biased", "useless")


def chances_of(model: str, truth: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Make a model's probabilities of the factions, from each account's true class."""
    if model == "nearly perfect":  # Its few mistakes all go one way, and a sample may see none.
        wrong = truth[:, 0].astype(bool) & (random.random(len(truth)) < 0.02 / truth[:, 0].mean())
        return np.where(wrong[:, None], np.eye(truth.shape[1])[1], truth)[:, :-1]
    scores = random.normal(size=truth.shape) + truth * (0 if model == "useless" else 2.5)
    if model == "biased":  # It is too sure, and takes half of the rarest faction for the first.
        rarest = truth[:, -2].astype(bool) & (random.random(len(truth)) < 0.5)
        scores[:, 0] += 1 + 6 * rarest
    return softmax(scores * (5 if model == "biased" else 2.5))[:, :-1]


def simulate(mix: tuple[float, ...], size: int, model: str, draws: int) -> tuple[np.ndarray, float]:
    """Return how often each share's interval held, and the width against the codes' alone."""
    random, held, narrowing = np.random.default_rng(size), [], []
    truth = np.eye(len(mix))[random.choice(len(mix), ACCOUNTS, p=mix)]
    chances, totals = chances_of(model, truth, random), truth.sum(axis=0)
    true = np.append(normalised(totals[:-1]), totals[-1] / ACCOUNTS)
    wholes = np.append([ACCOUNTS - totals[-1]] * (len(mix) - 1), ACCOUNTS)
    alone = sampled(true, wholes * size / (ACCOUNTS - size))
    for _ in range(draws):
        drawn, others = np.split(random.permutation(ACCOUNTS), [size])
        weights, held_out = calibrate(chances[drawn], truth[drawn])
        predicted = calibrated(weights, chances[others]).sum(axis=0)
        found = infer(truth[drawn] - held_out, predicted, truth[drawn].sum(axis=0), ACCOUNTS)
        said = interval(found.shares, found.worth, truth[drawn].any(axis=0))
        held.append((said.low <= true) & (true <= said.high))
        narrowing.append((said.high - said.low).sum() / (alone.high - alone.low).sum())
    return np.mean(held, axis=0), float(np.mean(narrowing))


def main() -> None:
    """Print a row for each mix and model, with a column for each size."""
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--draws", type=int, default=400, help="samples for each case")
    draws, everything = parser.parse_args().draws, []
    print(f"Mean coverage, worst share's coverage, and relative width, at {SIZES} codes")
    for (name, mix), model in product(MIXES.items(), MODELS):
        results = [simulate(mix, size, model, draws) for size in SIZES]
        everything += [held for held, _ in results]
        cells = (f"{held.mean():.2f} {held.min():.2f} {width:.2f}" for held, width in results)
        print(f"{name:21}{model:15}" + " | ".join(cells), flush=True)
    shares = np.concatenate(everything)
    print(f"All: mean {shares.mean():.3f}, worst {shares.min():.3f}")


if __name__ == "__main__":
    main()
