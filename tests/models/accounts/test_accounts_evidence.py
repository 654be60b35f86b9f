"""Too little evidence, and bad seeds."""

import numpy as np
import pytest

from factionwatch.models.campaign.schema import Faction
from support import run
from support.crowds import Trained, campaign_of, crowd
from support.labelled import write_posts


def test_a_tiny_input_gets_the_obvious_answers():
    texts = [["#voteoak", "hello"], ["#gooak"], ["#voteoak"] * 9, ["#voteelm"], ["hello"]]
    result = Trained(campaign_of(), [(None, t) for t in [*texts, ["#voteoak #voteelm"]]])
    assert result.verdicts().faction.tolist() == [0, 0, 0, 1, -1, -1]
    assert result.verdicts().posts.sum(axis=0).tolist() == [12, 1]
    share, low, high = result.estimate()
    assert share == pytest.approx([0.7, 0.3])
    assert np.all(high - low > 0.6)
    assert "seeds alone" in result.findings.stopped


def test_shares_start_with_the_first_seeded_post():
    result = Trained(campaign_of(), [(None, ["hello"])])
    assert np.isnan(result.estimate()).all()
    share, low, _ = result.estimate([(None, ["hello"]), (None, ["#voteelm"])])
    assert share == pytest.approx([0, 1], abs=1e-6)
    assert low[1] < 0.3


def test_thin_evidence_widens_the_interval_and_names_the_faction():
    rich = Trained(campaign_of(), crowd([600, 600], [0.1, 0.1], loyalty=0.5))
    thin = Trained(campaign_of(), crowd([600, 600], [0.1, 0.003], loyalty=0.5))
    assert rich.findings.warnings == []
    assert thin.findings.warnings[0].startswith("elm needs more seeds")
    (_, low, high), (_, rich_low, rich_high) = thin.estimate(), rich.estimate()
    assert high[1] - low[1] > 1.3 * (rich_high[1] - rich_low[1])
    assert low[1] < 0.5 < high[1]


def test_a_faction_whose_seeds_nobody_uses_does_not_stop_the_others():
    result = Trained(campaign_of(3), crowd([500, 100, 400], [0.1, 0, 0.1]))
    share, low, high = result.estimate()
    assert result.learned.words
    assert share[1] == pytest.approx(0, abs=1e-4)
    assert np.all((low <= [0.5, 0.1, 0.4]) & (high >= [0.5, 0.1, 0.4]))
    assert [w.split(":")[0] for w in result.findings.warnings] == ["elm needs more seeds"]
    newcomers = [(1, ["#voteelm word1"]), (2, ["ash1 ash2 #ashs"] * 2)]
    assert result.verdicts(newcomers).faction.tolist() == [1, 2]


@pytest.mark.parametrize("seed", range(3))
def test_words_that_say_nothing_leave_the_seeded_accounts_mix_and_a_wide_interval(seed):
    result = Trained(campaign_of(), crowd([1200, 300], [0.05, 0.05], loyalty=0, seed=seed))
    share, low, high = result.estimate()
    assert share[0] == pytest.approx(0.8, abs=0.07)
    assert high[0] - low[0] > 0.3
    assert np.mean(result.verdicts().faction >= 0) < 0.4


@pytest.mark.parametrize("seed", range(3))
def test_an_ambiguous_seed_does_not_narrow_the_intervals(seed):
    accounts = [
        (side, texts + ["word1 word2 #trees"] * (n % 5 == 0))
        for n, (side, texts) in enumerate(crowd([900, 600], [0.03, 0.01], loyalty=0.5, seed=seed))
    ]
    more = campaign_of().factions | {"elm": Faction(("#voteelm", "#goelm", "#trees"))}
    before, after = (
        Trained(c, accounts).estimate() for c in (campaign_of(), campaign_of(factions=more))
    )
    assert after[2][0] - after[1][0] >= before[2][0] - before[1][0]
    assert after[1][0] < 0.6 < after[2][0]


def test_meaningless_seeds_are_named_as_such_and_rule_nothing_out():
    words = {"oak": Faction(("word1", "word2", "word3", "word4")), "elm": Faction(("word5",))}
    result = Trained(campaign_of(factions=words), crowd([900, 600]))
    assert "do not divide the accounts" in result.findings.caveat
    assert np.array(result.estimate()[1:]).tolist() == [[0, 0], [1, 1]]
    assert Trained(campaign_of(), result.accounts).findings.caveat is None


def test_a_hijacked_seed_is_named_and_allowed_for():
    accounts = [
        (side, texts + ["word1 #gooak"] * (side == 1 and n % 8 == 0))
        for n, (side, texts) in enumerate(crowd([800, 1200]))
    ]
    result = Trained(campaign_of(), accounts)
    seeds = {seed.seed: seed for seed in result.findings.seeds}
    assert [name for name, seed in seeds.items() if seed.hijacked] == ["#gooak"]
    users = [side for side, texts in accounts if "#gooak" in " ".join(texts)]
    assert seeds["#gooak"].accounts == len(users)
    assert seeds["#gooak"].opponents == pytest.approx(np.mean(users), abs=0.12)
    assert any("#gooak seems hijacked" in warning for warning in result.findings.warnings)
    assert result.estimate()[0][0] == pytest.approx(0.4, abs=0.03)


def test_a_seeds_shift_is_what_training_without_it_gives():
    def campaign(*oak, **others):
        return campaign_of(factions={"oak": Faction(oak), "elm": Faction(("#voteelm",))}, **others)

    accounts = crowd([500, 500], [0.04, 0.1], loyalty=0.5, seed=1)
    result = Trained(campaign("#voteoak", "#gooak", "#unused"), accounts)
    without = Trained(campaign("#gooak", ignore=("#voteoak",)), accounts)
    shifts = {seed.seed: seed.shift for seed in result.findings.seeds}
    move = abs(without.estimate()[0][0] - result.estimate()[0][0])
    assert shifts["#voteoak"] == pytest.approx(move, abs=0.02)
    assert shifts["#voteoak"] > 0
    assert shifts["#unused"] == 0
    assert shifts["#voteelm"] is None  # Its faction has no other.
    assert any(w.startswith("elm rests on #voteelm alone") for w in result.findings.warnings)


def test_a_supervised_model_starts_self_training_where_no_seed_is_used(tmp_path):
    posts = [
        {"author": f"a{number}", "text": text, "label": ("oak", "elm")[side]}
        for number, (side, texts) in enumerate(crowd([60, 140], [0, 0], seed=5))
        for text in texts
    ]
    done = run("train", write_posts(tmp_path / "posts.csv", posts), "--out", tmp_path / "model")
    assert done.returncode == 0, done.stderr
    accounts = crowd([900, 300], [0, 0])
    assert np.isnan(Trained(campaign_of(), accounts).estimate()).all()
    share, low, high = Trained(campaign_of(model=str(tmp_path / "model")), accounts).estimate()
    assert share[0] == pytest.approx(0.75, abs=0.06)
    assert low[0] < 0.75 < high[0]
