import runpy

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from factionwatch.models.correction.agreement import agreement_of
from factionwatch.models.correction.calibration import calibrate
from factionwatch.models.correction.estimator import infer, interval
from support import ROOT

SIMULATION = runpy.run_path(str(ROOT / "benchmarks/coded_coverage.py"))


@pytest.mark.parametrize(
    ("mix", "size", "model"),
    [
        ("two, even", 100, "nearly perfect"),
        ("two, one rare", 30, "biased"),
        ("two, most unaligned", 10, "useless"),
        ("six, two rare", 100, "biased"),
    ],
)
def test_intervals_hold_however_poor_the_model(mix, size, model):
    held, width = SIMULATION["simulate"](SIMULATION["MIXES"][mix], size, model, 120)
    assert held.mean() >= 0.92
    assert held.min() >= 0.88
    assert width < (1.1 if model == "useless" else 0.9)


def test_an_accounts_own_code_never_shapes_its_prediction():
    random = np.random.default_rng(0)
    chances, codes = random.dirichlet([1] * 3, 40)[:, :2], np.eye(3)[random.integers(3, size=40)]
    weights, held_out = calibrate(chances, codes)
    codes[7] = np.roll(codes[7], 1)
    other_weights, other = calibrate(chances, codes)
    assert other_weights != pytest.approx(weights, abs=0.01)
    assert other[7] == pytest.approx(held_out[7], abs=1e-4)


@given(st.integers(2, 6), st.integers(10, 40), st.integers(0, 10**6), st.integers(0, 1000))
def test_shares_sum_to_one_and_lie_within_their_intervals(factions, size, outside, seed):
    random = np.random.default_rng(seed)
    codes = random.multinomial(1, random.dirichlet([0.3] * (factions + 1)), size) * 1.0
    codes[0] = np.eye(factions + 1)[0]
    _, held_out = calibrate(random.dirichlet([0.1] * (factions + 1), size)[:, :-1], codes)
    found = infer(codes - held_out, outside * held_out.mean(0), codes.sum(0), size + outside)
    said = interval(found.shares, found.worth, codes.any(axis=0))
    assert said.share[:-1].sum() == pytest.approx(1)
    assert (np.diff([0 * said.low, said.low, said.share, said.high], axis=0) >= 0).all()
    assert said.high.max() <= 1


def test_alpha_is_that_of_krippendorffs_worked_example():
    """Four coders, twelve units and missing values, from his note of 2011 on computing it."""
    coders = ["123321412..", "1233224125.", ".3332342251", "12332441251"]
    units = [[row[unit] for row in coders] for unit in range(11)] + [["3"]]
    codes = np.array([[unit.count(value) for value in "12345"] for unit in units], float)
    found = agreement_of(codes, 4)
    assert (found.accounts, found.agreed, round(found.alpha, 3)) == (11, 8, 0.743)
    assert found.low < 0.6 < 0.9 < found.high


def test_alpha_needs_an_overlap_and_two_different_codes():
    assert agreement_of(np.eye(3), 2) is None
    assert agreement_of(np.array([[2.0, 0, 0]] * 5), 2).alpha is None
