"""Accounts that back nobody: off-topic ones, news feeds, critics, and those listed as neutral."""

import random

import numpy as np
import pytest

from factionwatch.models.campaign.schema import Faction
from factionwatch.models.discovery.explain import explain
from support.crowds import COMMON, Trained, campaign_of, crowd

CHAT = [f"chat{number}" for number in range(400)]


def political(sizes, **options):
    """Most posts name the election, as they would in a stream collected by keyword."""
    chance = random.Random(1)
    return [
        (side, [f"{text} election" if chance.random() < 0.8 else text for text in texts])
        for side, texts in crowd(sizes, **options)
    ]


def chatter(count):
    chance = random.Random(2)
    words = CHAT + COMMON[:100]
    return [(None, [" ".join(chance.choices(words, k=8))]) for _ in range(count)]


def unaligned(result, accounts=None):
    found = result.model.unaligned(result.verdicts(accounts).ballots.sum(axis=0, keepdims=True))
    return found.share[0, 0], found.low[0, 0], found.high[0, 0]


@pytest.fixture(scope="module")
def plain():
    return Trained(campaign_of(), political([1400, 600]))


@pytest.mark.parametrize("count", [200, 2000, 8000])
def test_off_topic_accounts_are_unaligned_and_leave_the_shares_alone(plain, count):
    result = Trained(campaign_of(), plain.accounts + chatter(count))
    assert result.estimate()[0] == pytest.approx(plain.estimate()[0], abs=0.02)
    assert np.mean(result.verdicts().faction[-count:] >= 0) < 0.03
    share, low, high = unaligned(result)
    assert low < count / (2000 + count) < high
    assert share - unaligned(plain)[0] > 0.75 * count / (2000 + count)


def test_a_window_full_of_chatter_keeps_the_shares_of_its_partisans(plain):
    result = Trained(campaign_of(), plain.accounts + chatter(2000))
    window = plain.accounts[:600] + chatter(2000)
    assert result.estimate(window)[0][0] == pytest.approx(0.7, abs=0.05)
    assert unaligned(result, window)[0] == pytest.approx(2000 / 2600, abs=0.05)


def test_news_feeds_raise_the_unaligned_part(plain):
    chance = random.Random(3)

    def headline():
        return f"election {' '.join(chance.choices(COMMON, k=5))} https://example.org/a"

    feeds = [(None, [headline() for _ in range(4)]) for _ in range(700)]
    result = Trained(campaign_of(), plain.accounts + feeds)
    assert unaligned(result, feeds)[0] > 0.7
    assert unaligned(result, plain.accounts)[0] < unaligned(result, feeds)[0] / 2
    _, low, high = result.estimate()
    assert low[0] < 0.7 < high[0]


def with_against(count):
    factions = campaign_of(count).factions
    return campaign_of(factions=factions | {"oak": Faction(factions["oak"].seeds, ("#neveroak",))})


def test_attacking_one_of_two_factions_backs_the_other():
    result = Trained(with_against(2), crowd([600, 400]))
    assert explain(result.campaign, result.model, "#neveroak").faction == "elm"


def test_attacking_one_of_four_factions_backs_nobody():
    critics = [(None, [f"word{n} word{n + 1} #neveroak"]) for n in range(200)]
    result = Trained(with_against(4), crowd([300] * 4) + critics)
    assert set(result.verdicts(critics).faction) == {-1}
    assert unaligned(result, critics)[0] > 0.6
    assert result.estimate()[0] == pytest.approx([0.25] * 4, abs=0.03)


@pytest.mark.parametrize("name", ["Oak", "#oak", "@oak", "Rowan", "#rowan"])
def test_a_name_speaks_for_no_side_however_much_the_rivals_use_it(name):
    accounts = [(s, [f"{t} {name}" if s else t for t in texts]) for s, texts in crowd([500, 500])]
    factions = campaign_of().factions | {"oak": Faction(("#voteoak", "#gooak"), (), ("rowan",))}
    result = Trained(campaign_of(factions=factions), accounts)
    assert explain(result.campaign, result.model, name).faction is None
    assert explain(result.campaign, result.model, f"{name} oak1 oak2 oak3 #oaks").faction == "oak"


def test_support_spreads_along_reposts_beyond_the_seeded_accounts():
    chance = random.Random(4)

    def repost(source):
        return f"RT @{source}: election {' '.join(chance.choices(COMMON, k=6))}"

    def chain(side, tree):
        near, far = f"near{tree}", f"far{tree}"
        seeded = [(side, [f"#vote{tree} word1", repost(near), repost(near)]) for _ in range(60)]
        bridge = [(side, [repost(near), repost(near), repost(far)]) for _ in range(150)]
        return seeded + bridge + [(side, [repost(far)]) for _ in range(200)]

    result = Trained(campaign_of(), chain(0, "oak") + chain(1, "elm"))
    assert np.mean(result.verdicts().faction == [side for side, _ in result.accounts]) > 0.95


def test_a_neutral_hashtag_marks_its_users_as_unaligned():
    result = Trained(campaign_of(neutral=("#breaking",)), crowd([600, 400]))
    feed = [(None, ["#breaking oak1 word3 word4"])]
    assert result.verdicts(feed).faction.tolist() == [-1]
    assert unaligned(result, feed)[0] > 0.7
