import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn.neural_network import MLPClassifier

from factionwatch.models.methods.network import fit_network


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize(("factions", "each"), [(2, 10), (2, 100), (2, 110), (3, 70)])
def test_it_learns_what_scikit_learn_does(factions, each):
    draw, labels = np.random.default_rng(each), np.repeat(np.arange(factions), each)
    chances = draw.random((factions, 40))[labels] / 3
    posts = csr_array((draw.random(chances.shape) < chances).astype(np.float32))
    reference = MLPClassifier(
        (8,),
        batch_size=max(len(labels) // 25, 4),
        learning_rate_init=0.01,
        alpha=0.01,
        early_stopping=True,
        validation_fraction=0.15,
        n_iter_no_change=2,
        max_iter=30,
        random_state=7,
    ).fit(posts, labels)
    network, accuracy = fit_network(posts, np.arange(len(labels)), labels, 8, 7)
    assert accuracy == reference.best_validation_score_
    assert network.probabilities(posts) == pytest.approx(reference.predict_proba(posts), abs=1e-4)
