from dataclasses import replace

import numpy as np
import pytest

from factionwatch.models.discovery.explain import explain
from factionwatch.models.discovery.judged import Judged
from factionwatch.models.methods import accounts
from support.crowds import Trained, campaign_of, crowd, sample_of


@pytest.fixture(scope="module")
def trained():
    return Trained(campaign_of(), crowd([1200, 800], seed_rates=[0.03, 0.12]))


@pytest.mark.parametrize(
    ("sizes", "seed_rates"),
    [
        ([400, 1200], [0.2, 0.02]),
        ([1300, 300], [0.06, 0.06]),
        ([600, 450, 300, 250, 200, 200], [0.02, 0.1, 0.05, 0.2, 0.05, 0.1]),
    ],
)
def test_shares_are_right_however_much_each_faction_uses_its_seeds(sizes, seed_rates):
    result = Trained(campaign_of(len(sizes)), crowd(sizes, seed_rates))
    share, low, high = result.estimate()
    truth = np.array(sizes) / sum(sizes)
    assert share == pytest.approx(truth, abs=0.04)
    assert share.sum() == pytest.approx(1)
    assert np.all((low < truth) & (truth < high) & (high - low < 0.2))
    said, true = result.verdicts().faction, np.array([side for side, _ in result.accounts])
    assert np.mean(said == true) > 0.75
    assert np.mean((said != true) & (said >= 0)) < 0.06


@pytest.mark.parametrize("posts", [(1, 2, 3, 5, 10), (1,)])
@pytest.mark.parametrize("oak", [0.4, 0.15, 0.85])
def test_a_group_shows_its_own_mix_and_not_the_one_trained_on(trained, oak, posts):
    sizes = [round(4000 * oak), round(4000 * (1 - oak))]
    share, low, high = trained.estimate(crowd(sizes, [0.03, 0.12], seed=1, posts=posts))
    assert share[0] == pytest.approx(oak, abs=0.05)
    assert low[0] < oak < high[0]


def test_a_few_more_posts_move_the_shares_a_little(trained):
    more = trained.accounts + crowd([12, 8], [0.03, 0.12], seed=2)
    assert Trained(campaign_of(), more).estimate()[0] == pytest.approx(
        trained.estimate()[0], abs=0.005
    )


def test_ten_thousand_posts_are_one_vote(trained):
    flood = (1, [f"#voteelm elm{n % 20} word{n % 300}" for n in range(10_000)])
    assert trained.verdicts([flood]).posts.tolist() == [[0, 10_000]]
    after = trained.estimate([*trained.accounts, flood])[0]
    assert after == pytest.approx(trained.estimate()[0], abs=0.001)


def test_accounts_with_nothing_to_read_are_undecided_and_do_not_move_the_shares(trained):
    silent = [(None, [""]), (None, ["zzz qqq"])] * 500
    assert set(trained.verdicts(silent).faction) == {-1}
    assert np.isnan(trained.estimate(silent)).all()
    assert trained.estimate(trained.accounts + silent)[0] == pytest.approx(
        trained.estimate()[0], abs=0.002
    )


def test_the_interval_allows_for_bland_accounts_that_sound_like_everyone_else(trained):
    idle = [(None, [" ".join(t.split()[:8]) for t in texts]) for _, texts in crowd([700], seed=3)]
    result = Trained(campaign_of(), trained.accounts + idle)
    _, low, high = result.estimate()
    assert low[0] < 0.6 < high[0]


def test_a_sample_that_favours_seeded_accounts_gives_the_same_shares(trained):
    def seeded(texts):
        return any("#vote" in text or "#go" in text for text in texts)

    drawn = [a for n, a in enumerate(trained.accounts) if seeded(a[1]) or n % 2]
    weight = np.array([1.0 if seeded(texts) else 2.0 for _, texts in drawn])
    sample = replace(sample_of(campaign_of(), drawn), weight=weight)
    learned, findings = accounts.train(campaign_of(), sample)
    shares = Judged.by(accounts.build(campaign_of(), learned), trained.sample).shares()
    assert shares[0] == pytest.approx(0.6, abs=0.02)
    first = findings.iterations[0]
    assert first.labelled + first.left == pytest.approx(2000, rel=0.03)


def test_learned_terms_are_the_reasons_for_a_text(trained):
    answer = explain(trained.campaign, trained.model, "word1 Elm3, elm4 and #Elms")
    assert answer.faction == "elm"
    assert {(r.term, r.faction) for r in answer.reasons[:3]} == {
        ("Elm3", "elm"),
        ("elm4", "elm"),
        ("#Elms", "elm"),
    }
