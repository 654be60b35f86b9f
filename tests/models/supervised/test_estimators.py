import subprocess
import sys
import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import random_array
from sklearn import naive_bayes
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

from factionwatch.models import (
    NaiveBayes,
    NbLogistic,
    NgramVectorizer,
    PaperVectorizer,
    TextClassifier,
)
from factionwatch.models.primitives.errors import InputError
from factionwatch.models.supervised.folds import calibration_folds, held_out, number_groups
from factionwatch.models.supervised.ngrams import RECIPE, Ngrams
from factionwatch.models.supervised.saved import Predictor, load_model
from factionwatch.models.text.terms import Kind, kinds
from support.labelled import columns, labelled_posts, wordnet  # noqa: F401

THREE = {"Oak": 30, "Elm": 20, "Ash": 10}
TEXTS, LABELS = columns(labelled_posts(THREE), "text", "label")


@pytest.mark.parametrize("name", ["Multinomial", "Gaussian", "Bernoulli"])
def test_naive_bayes_agrees_with_scikit_learn(name):
    counts = CountVectorizer().fit_transform(TEXTS)
    theirs = getattr(naive_bayes, f"{name}NB")().fit(counts.toarray(), LABELS)
    ours = NaiveBayes(name.lower()).fit(counts, LABELS)
    assert ours.predict_proba(counts) == pytest.approx(
        theirs.predict_proba(counts.toarray()), abs=1e-5
    )


def test_gaussian_never_makes_the_matrix_dense():
    counts = random_array((20_000, 5000), density=0.002, format="csr", rng=np.random.default_rng(0))
    tracemalloc.start()
    NaiveBayes("gaussian", "isotonic").fit(counts, np.arange(20_000) % 2).predict(counts)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20_000 * 5000 * 8 / 20


@pytest.mark.parametrize("calibration", ["sigmoid", "isotonic"])
def test_calibration_mends_overconfidence(calibration):
    def brier(model):
        texts, labels = columns(labelled_posts(each=20, seed=1, loyalty=0.7), "text", "label")
        # Each word five times over breaks Naive Bayes' independence.
        counts = 5 * CountVectorizer().fit_transform(texts)
        said = model.fit(counts[::2], labels[::2]).predict_proba(counts[1::2])[:, 1]
        return np.mean((said - (np.array(labels[1::2]) == "Oak")) ** 2)

    assert brier(NaiveBayes(calibration=calibration)) < brier(NaiveBayes()) - 0.02


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("model", [NbLogistic(), NaiveBayes("gaussian", "sigmoid")], ids=repr)
def test_scikit_learns_own_checks_pass(model):
    results = check_estimator(model, on_fail=None)
    assert len(results) > 30
    assert [(r["check_name"], r["exception"]) for r in results if r["status"] == "failed"] == []


def test_estimators_work_in_pipelines_and_searches():
    pipeline = make_pipeline(NgramVectorizer(), NbLogistic())
    assert (
        GridSearchCV(pipeline, {"nblogistic__C": [1, 10]}, cv=2).fit(TEXTS, LABELS).best_score_
        > 0.8
    )
    assert cross_val_score(make_pipeline(TextClassifier()), TEXTS, LABELS, cv=2).min() > 0.8


@pytest.mark.usefixtures("wordnet")
def test_the_papers_pipeline_merges_forms_and_synonyms_and_keeps_the_most_used():
    texts = ["The cars, and an automobile! #Zika", "Car voted; votes vote zika", "mice mouse rare"]
    vectorizer = PaperVectorizer(max_terms=4).fit(texts)
    rows = vectorizer.transform(["the automobile CAR car!", "#zika voted", "mice rare"]).toarray()
    assert sorted(vectorizer.transform(texts).sum(axis=0)) == [2, 2, 3, 3]
    assert [sorted(row[row > 0]) for row in rows] == [[3], [1, 1], [1]]


@pytest.mark.usefixtures("wordnet")
@pytest.mark.parametrize(
    "settings", [(), ("multinomial-nb",), ("gaussian-nb", "isotonic"), ("bernoulli-nb", "sigmoid")]
)
def test_the_saved_model_is_the_fitted_one(settings, tmp_path):
    model = TextClassifier(*settings).fit(TEXTS, LABELS)
    model.save(tmp_path / "model")
    said, known = Predictor(load_model(tmp_path / "model")).predict(Ngrams()([*TEXTS, ""]))
    assert said[:-1] == pytest.approx(model.predict_proba(TEXTS))
    assert known.tolist() == [True] * len(TEXTS) + [False]
    assert model.score(TEXTS, LABELS) > 0.8
    assert b"acorn" not in (tmp_path / "model").read_bytes()


@pytest.mark.parametrize("texts", ["one text", [["a"], ["b"]], ["a", None]])
def test_what_is_not_a_list_of_texts_is_refused(texts):
    with pytest.raises(InputError, match="list of texts"):
        NgramVectorizer().fit(texts)


@given(st.lists(st.text(max_size=40), max_size=6))
def test_a_texts_terms_do_not_depend_on_its_neighbours(texts):
    together, alone = Ngrams()(texts), [Ngrams()([text]) for text in texts]
    assert together.terms.tolist() == [term for bag in alone for term in bag.terms.tolist()]
    assert (kinds(together.terms) == Kind.EXTRA).all()


def test_the_terms_change_only_with_their_name():
    terms = Ngrams()(["Vote, vote #Oak! https://example.org/a é 🌳"]).terms
    assert (RECIPE, len(terms), int(terms.sum())) == ("ngrams-1", 20, 70180256180)


@given(st.lists(st.tuples(st.integers(0, 12), st.integers(0, 2)), min_size=2, max_size=60))
def test_no_group_is_on_both_sides_and_calibration_keeps_every_class(rows):
    groups = number_groups([str(group) for group, _ in rows])
    labels = np.unique([label for _, label in rows], return_inverse=True)[1]
    test = held_out(groups, labels, 0.2)
    assert not set(groups[test]) & set(groups[~test])
    assert all(set(labels[~back]) == set(labels) for back in calibration_folds(groups, labels))


def test_scoring_needs_no_scikit_learn_or_nltk(tmp_path):
    TextClassifier().fit(TEXTS, LABELS).save(tmp_path / "model")
    script = f"""
import sys, factionwatch.models
assert "numpy" not in sys.modules
from factionwatch.models.methods.supervised import Ngrams, Predictor, load_model
Predictor(load_model({str(tmp_path / "model")!r})).predict(Ngrams()(["acorn"]))
print(sorted({{"sklearn", "nltk"}} & sys.modules.keys()))"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[]\n"


def test_terms_are_cut_at_any_space_and_at_no_other_control_character():
    found = Ngrams()(["a\x07b\x1cc\xa0https://x.org\u3000Oak", "", " \n"])
    assert (found.sizes.tolist(), int(found.terms.sum())) == ([13, 0, 0], 46113220725)
