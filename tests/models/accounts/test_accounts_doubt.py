"""The intervals allow for the choice of seeds."""

import random
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from factionwatch.models.campaign.schema import Faction
from factionwatch.models.methods.accounts.estimators import by_ranks
from factionwatch.models.methods.accounts.preparation import prepare, start_of
from factionwatch.models.methods.accounts.settings import SETTINGS
from factionwatch.models.methods.accounts.training import fit
from support.crowds import Trained, campaign_of, crowd, sample_of


def with_a_following(seed, part=0.4):
    """Some of oak's accounts have a subject and a hashtag of their own."""
    chance = random.Random(seed)

    def fan(text):
        words = [f"bark{chance.randrange(30)}" for _ in range(2)]
        return " ".join([text, *words, *["#bark"] * (chance.random() < 0.3)])

    accounts = crowd([800, 800], loyalty=0.5, seed=seed, posts=(1, 1, 2, 3))
    return [
        (side, [fan(text) for text in texts] if side == 0 and chance.random() < part else texts)
        for side, texts in accounts
    ]


def seeded(oak, elm=("#voteelm", "#goelm")):
    return campaign_of(factions={"oak": Faction(oak), "elm": Faction(elm)})


def fitted(campaign, accounts):
    sample = sample_of(campaign, accounts)
    start = start_of(campaign, sample, SETTINGS)
    return fit(campaign, sample, start, prepare(campaign, sample, start, SETTINGS), SETTINGS)


@pytest.mark.parametrize("seed", range(3))
def test_a_lone_seed_with_a_following_misleads_the_share_but_not_the_interval(seed):
    campaign = seeded(("#bark",), ("#voteelm",))
    share, low, high = Trained(campaign, with_a_following(seed, 0.6)).estimate()
    assert share[0] < 0.4
    assert low[0] < 0.5 < high[0]


def test_seeds_that_disagree_widen_the_interval():
    accounts = with_a_following(0)
    alike, unlike = (fitted(seeded((one, "#gooak")), accounts) for one in ("#voteoak", "#bark"))
    assert unlike.doubt.measured[0] > 2 * alike.doubt.measured[0]
    assert unlike.learned.standard_error[0] ** 2 >= unlike.doubt.measured[0]


def test_a_seed_that_nobody_uses_is_no_second_opinion():
    accounts, elm = with_a_following(0), ("#voteelm",)
    alone, padded, two = (
        fitted(seeded(oak, elm), accounts).doubt
        for oak in (("#voteoak",), ("#voteoak", "#unused"), ("#voteoak", "#gooak"))
    )
    assert padded.standard_error(SETTINGS) == pytest.approx(alone.standard_error(SETTINGS))
    assert alone.measured.tolist() == [0, 0]
    assert two.assumed[0] < alone.assumed[0]
    bare = alone.standard_error(replace(SETTINGS, seed_sd=0))
    assert np.all(alone.standard_error(SETTINGS) > bare)


@given(st.integers(200, 3800))
def test_ranks_give_the_true_mix_of_factions_that_lie_apart(oaks):
    place = np.arange(4000.0)
    anchors, apart = np.array([place < oaks, place >= oaks]) * 1.0, np.full(2, 100)
    logs = by_ranks(np.array([-place, place]), anchors, np.ones(4000), apart, SETTINGS).logs
    assert 1 / (1 + np.exp(logs[1] - logs[0])) == pytest.approx(oaks / 4000, abs=0.005)
