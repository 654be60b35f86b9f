"""What workers rely on."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from factionwatch.models.discovery import discover
from factionwatch.models.discovery.judged import Judged
from factionwatch.models.methods import accounts
from factionwatch.models.methods.accounts.corpus import fold_of
from factionwatch.models.methods.accounts.evidence import Evidence
from factionwatch.models.primitives import codec
from support.crowds import Trained, campaign_of, crowd, sample_of

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


@pytest.fixture(scope="module")
def trained():
    return Trained(campaign_of(3), crowd([300, 200, 200]))


def test_the_same_sample_gives_the_same_model_which_survives_storage(trained):
    stored = codec.encode(trained.learned)
    assert codec.encode(accounts.train(trained.campaign, trained.sample)[0]) == stored
    loaded = accounts.build(trained.campaign, codec.decode(stored, accounts.Learned))
    ballots = Judged.by(loaded, trained.sample).verdicts().ballots
    assert np.array_equal(ballots, trained.verdicts().ballots)


def test_a_row_is_the_same_alone_as_in_a_batch(trained):
    model, sample = trained.model, trained.sample
    account_hash = sample.account_hash[sample.account]
    evidence = model.score(sample.term_sets, account_hash)
    ballots = model.judge(evidence).ballots
    shares = model.estimate(ballots).share
    for row in np.arange(0, 2000, 97)[:, None]:
        assert np.array_equal(
            model.score(sample.term_sets.take(row), account_hash[row]), evidence[row]
        )
        assert model.judge(evidence[row]).ballots == pytest.approx(ballots[row], abs=1e-5)
        assert model.estimate(ballots[row]).share == pytest.approx(shares[row], nan_ok=True)


@pytest.mark.parametrize("learned", [True, False])
def test_no_posts_give_no_ballots_and_no_shares(trained, learned):
    model = trained.model if learned else accounts.build(trained.campaign, None)
    evidence = model.score(trained.sample.term_sets.take(np.arange(0)), np.zeros(0, np.uint16))
    assert model.estimate(model.judge(evidence).ballots).share.shape == (0, 3)
    verdicts = model.judge(np.zeros((1, evidence.shape[1])))
    assert verdicts.faction.tolist() == [-1]
    assert not np.hstack([verdicts.ballots, verdicts.posts]).any()
    for dust in (0, 1e-9, -1e-9):
        assert np.isnan(model.estimate(verdicts.ballots + dust).share).all()


def test_an_accounts_own_fold_teaches_nothing_about_its_posts():
    people = crowd([300, 300])
    folds = fold_of(sample_of(campaign_of(), people).account_hash, 10)
    marked = [
        (side, [f"{text} pinecone" for text in texts] if side == fold == 0 else texts)
        for (side, texts), fold in zip(people, folds, strict=True)
    ]
    result = Trained(campaign_of(), marked)
    term_sets = sample_of(campaign_of(), [(None, ["pinecone word1"] * 2)]).term_sets
    evidence = result.model.score(term_sets, np.array([0, 1], np.uint16))
    own_fold, other_fold = Evidence.of(evidence, 2).lean[:, 0]
    assert abs(own_fold) < other_fold / 4


WORDS = ["#voteoak", "#voteelm", "#voteash", "#gooak", "acorn", "avenue", "rain", "@ann", ""]
TEXTS = st.lists(st.sampled_from(WORDS), max_size=3).map(" ".join)
KINDS = st.tuples(st.lists(TEXTS, min_size=1, max_size=3), st.sampled_from([1, 2, 15, 40]))


@settings(max_examples=150)
@given(st.lists(KINDS, max_size=6))
def test_any_crowd_gives_proper_shares_or_none(kinds):
    result = Trained(campaign_of(3), [(None, texts) for texts, n in kinds for _ in range(n)])
    codec.encode(discover(result.campaign, Judged.by(result.model, result.sample), result.findings))
    share, low, high = result.estimate()
    if any("#" in text for texts, _ in kinds for text in texts):
        assert share.sum() == pytest.approx(1)
        assert np.all((low >= 0) & (low <= share) & (share <= high) & (high <= 1 + 1e-9))
    else:
        assert np.isnan([share, low, high]).all()


def test_a_few_fixed_texts_are_counted_as_they_stand():
    oak, elm = ["acorn shade", "sturdy timber"], ["avenue canopy", "graceful street"]
    people = [(0, oak)] * 250 + [(0, [*oak, "#voteoak"])] * 50
    people += [(1, elm)] * 50 + [(1, [*elm, "#voteelm"])] * 150
    result = Trained(campaign_of(), people)
    assert result.verdicts().faction.tolist() == [side for side, _ in people]
    assert result.estimate()[0] == pytest.approx([0.6, 0.4], abs=0.01)
