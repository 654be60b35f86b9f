"""Bursts of copied text."""

import random

import numpy as np
import pytest

from support.crowds import COMMON, Trained, campaign_of, crowd

SLOGAN = "our avenues deserve better shade, so stand together #voteelm"
CHANCE = random.Random(0)


@pytest.fixture(scope="module")
def plain():
    return Trained(campaign_of(), crowd([1200, 800]))


def coordinated(result):
    return result.model.coordinated(result.verdicts().ballots).sum()


def test_an_ordinary_crowd_has_no_burst(plain):
    assert coordinated(plain) == 0


@pytest.mark.parametrize("count", [40, 5000])
@pytest.mark.parametrize(
    "vary",
    [
        lambda n: SLOGAN,
        lambda n: "stand together #voteelm",
        lambda n: f"@reader{n} @reader{n + 1} @reader{n % 3} {SLOGAN}",
        lambda n: f"{SLOGAN} {n} https://example.org/{n}",
        lambda n: f"{n % 7} {SLOGAN.upper()}!! {'🌲🌳🌴'[n % 3]}",
        lambda n: f"{CHANCE.choice(COMMON)} {SLOGAN} {CHANCE.choice(COMMON)}",
        lambda n: " ".join(w for i, w in enumerate(SLOGAN.split()) if i != n % 8),
    ],
    ids=["same", "short", "mentions", "number", "emoji", "words added", "a word dropped"],
)
def test_a_brigade_is_counted_and_barely_moves_the_shares(plain, vary, count):
    result = Trained(campaign_of(), plain.accounts + [(None, [vary(n)]) for n in range(count)])
    assert coordinated(result) == count
    assert result.estimate()[0] == pytest.approx(plain.estimate()[0], abs=0.01)


def test_an_account_that_also_writes_its_own_posts_keeps_its_vote(plain):
    joined = [(side, texts + [SLOGAN] * side) for side, texts in plain.accounts]
    result = Trained(campaign_of(), joined)
    assert coordinated(result) == 800
    assert result.estimate()[0][0] == pytest.approx(0.6, abs=0.03)


def test_reposts_of_a_popular_post_are_no_burst(plain):
    result = Trained(campaign_of(), plain.accounts + [(1, [f"RT @star: {SLOGAN}"])] * 2000)
    assert coordinated(result) == 0
    assert result.estimate()[0][0] == pytest.approx(0.3, abs=0.04)


def test_copies_that_come_after_the_training_count_for_as_little(plain):
    result = Trained(campaign_of(), plain.accounts + [(None, [SLOGAN])] * 1000)
    later = result.accounts + [(None, [f"@reader {SLOGAN} 77"])] * 1000
    assert np.allclose(result.estimate(later)[0], result.estimate()[0], atol=0.005)
