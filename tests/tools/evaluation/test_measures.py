import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

from factionwatch.models import TextClassifier
from factionwatch.models.campaign.file import campaign_warnings, load_campaign
from factionwatch.models.supervised.ngrams import Ngrams
from factionwatch.models.supervised.saved import Predictor
from factionwatch.tools.evaluation.classification import Exam, accuracy_interval
from factionwatch.tools.evaluation.votes import vote_errors
from support import ROOT
from support.labelled import columns, labelled_posts


def test_the_papers_italian_figures():
    campaign = load_campaign(ROOT / "examples" / "italy-2018.toml")
    result = {name: faction.result for name, faction in campaign.factions.items()}
    errors = vote_errors({"M5S": 31.64, "PD": 19.89, "LEGA": 18.45, "FI": 12.80}, result)
    assert errors.mae == pytest.approx(1.125)  # Printed as 1.13.
    assert errors.mape == pytest.approx(0.0607, abs=1e-4)
    assert errors.log_acc == pytest.approx(0.9391, abs=1e-4)
    assert (errors.winner, errors.winner_right) == ("M5S", True)


def test_the_us_example_has_the_papers_ten_states():
    campaign = load_campaign(ROOT / "examples" / "us-2016.toml")
    assert sum(bool(r.results and r.population) for r in campaign.regions.values()) == 10
    assert campaign_warnings(campaign) == []


@given(st.lists(st.floats(0.1, 50), min_size=2, max_size=6), st.floats(0.01, 10))
def test_an_estimate_in_proportion_to_the_result_is_perfect(result, scale):
    errors = vote_errors({n: r * scale for n, r in enumerate(result)}, dict(enumerate(result)))
    assert (errors.mae, errors.mape, errors.log_acc) == pytest.approx((0, 0, 1), abs=1e-9)


def test_zeros_ties_and_no_estimate():
    result = {"Oak": 60, "Elm": 30}
    assert vote_errors({"Oak": 1, "Elm": 0}, result).log_acc is None
    assert not vote_errors({"Oak": 0.5, "Elm": 0.5}, result).winner_right
    assert vote_errors({"Oak": None, "Elm": None}, result) is None


@pytest.mark.parametrize("authors", [{"Oak": 20, "Elm": 9}, {"Oak": 20, "Elm": 9, "Ash": 9}])
def test_the_classifiers_measures_agree_with_scikit_learn(authors):
    model = TextClassifier().fit(*columns(labelled_posts(authors), "text", "label"))
    texts, labels = columns(labelled_posts(authors, seed=1), "text", "label")
    numbers, said = np.searchsorted(model.classes_, labels), model.predict(texts)
    exam = Exam(Predictor(model.saved_), numbers, None)
    for first in (1, 0):
        exam.answer(np.arange(first, len(texts), 2), Ngrams()(texts[first::2]))
    ours = exam.marks()
    precision, recall, _, _ = metrics.precision_recall_fscore_support(labels, said, average=None)
    probabilities = model.predict_proba(texts)
    errors = [metrics.brier_score_loss(numbers == k, p) for k, p in enumerate(probabilities.T)]
    assert ours["accuracy"] == metrics.accuracy_score(labels, said) < 1
    assert ours["confusion"] == metrics.confusion_matrix(labels, said).tolist()
    assert [c.precision for c in ours["classes"].values()] == pytest.approx(precision)
    assert [c.recall for c in ours["classes"].values()] == pytest.approx(recall)
    assert ours["brier"] == pytest.approx(errors[1] if len(authors) == 2 else sum(errors))
    assert sum(point.posts for point in ours["calibration_curve"]) == len(texts)


def test_authors_who_fail_together_widen_the_interval():
    right = np.arange(1000) < 800
    assert accuracy_interval(right, None) == pytest.approx((0.774, 0.824), abs=0.001)
    assert accuracy_interval(right, np.arange(1000) // 100) == pytest.approx(
        (0.49, 0.943), abs=0.001
    )
