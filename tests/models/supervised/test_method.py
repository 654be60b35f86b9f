import pickle

import msgspec
import numpy as np
import pytest

from factionwatch.models import TextClassifier
from factionwatch.models.campaign.file import parse_campaign
from factionwatch.models.methods import featurizer_of, supervised
from factionwatch.models.primitives import codec
from factionwatch.models.primitives.errors import InputError
from factionwatch.streams.engine import Engine
from factionwatch.streams.ingest.events import Event
from support import TREES
from support.labelled import columns, labelled_posts


@pytest.fixture(scope="module")
def model():
    return TextClassifier().fit(*columns(labelled_posts(each=20, loyalty=0.7), "text", "label"))


def campaign_of(path, text=TREES):
    return msgspec.structs.replace(
        parse_campaign(text), method="supervised", model=path and str(path)
    )


@pytest.fixture
def campaign(model, tmp_path):
    model.save(tmp_path / "model")
    return campaign_of(tmp_path / "model")


def replayed(campaign, posts):
    engine = Engine(campaign, keep_names=True)
    engine.add([Event(**post) for post in posts])
    engine.retrain()
    return engine


def test_replay_gives_each_post_the_models_answer(model, campaign):
    posts = labelled_posts(seed=1)
    texts, rows = columns(posts, "text")[0], list(replayed(campaign, posts).posts())
    assert campaign.faction_names != list(model.classes_)
    assert [row.faction for row in rows] == list(model.predict(texts))
    expected = model.predict_proba(texts).max(axis=1)
    assert [row.confidence for row in rows] == pytest.approx(expected, abs=0.002)


def test_shares_follow_a_mix_that_the_model_never_saw(campaign):
    posts = labelled_posts({"Oak": 400, "Elm": 1600}, each=1, seed=2, loyalty=0.7)
    oak = replayed(campaign, posts).summary().factions["Oak"]
    assert oak.accounts / 2000 > 0.3  # Counting verdicts would be far out.
    assert oak.share == pytest.approx(0.2, abs=0.05)
    assert oak.low < 0.2 < oak.high


def test_a_window_shows_its_own_mix(campaign):
    before = labelled_posts({"Oak": 4000, "Elm": 2000}, each=1, seed=3, loyalty=0.7)
    after = labelled_posts({"Oak": 400, "Elm": 1600}, each=1, seed=4, loyalty=0.7)
    posts = [post | {"time": 1.7e9} for post in before]
    posts += [post | {"time": 1.71e9, "author": f"new {post['author']}"} for post in after]
    summary = replayed(campaign, posts).summary()
    assert summary.factions["Oak"].share == pytest.approx(0.55, abs=0.05)
    recent = summary.window.factions["Oak"]
    assert recent.low < 0.2 < recent.share < 0.3


def test_a_post_with_no_known_term_is_undecided(campaign):
    summary = replayed(campaign, [{"id": "1", "author": "a", "text": "zzz"}]).summary()
    assert (summary.posts.classified, summary.factions["Oak"].share) == (0, None)


def test_a_worker_without_the_file_reads_posts_and_waits(tmp_path):
    engine = Engine(campaign_of(tmp_path / "absent"))
    engine.add([Event(**post) for post in labelled_posts()])
    summary = engine.summary()
    assert (summary.posts.counted, summary.factions["Oak"].share) == (360, None)


def test_starting_labels_are_in_the_campaigns_order(campaign):
    term_sets = featurizer_of(campaign).term_sets(["acorn timber shade", "avenue beetle canopy"])
    assert np.diag(supervised.starting_labels(campaign, term_sets)).min() > 0.7


def test_other_factions_are_refused(campaign):
    with pytest.raises(InputError, match=r"classes are Elm, Oak.*factions are Oak, Ash"):
        supervised.campaign_model(campaign_of(campaign.model, TREES.replace("Elm", "Ash")))


def test_files_that_are_no_model_are_refused(model, campaign, tmp_path):
    sound = (tmp_path / "model").read_bytes()
    misfit = codec.encode(
        msgspec.structs.asdict(model.saved_) | {"columns": model.saved_.columns + 1}
    )
    for data in (b"", sound[:-9], misfit, pickle.dumps({"classes": ["Oak", "Elm"]})):
        (tmp_path / "model").write_bytes(data)
        with pytest.raises(InputError, match="not a saved model"):
            supervised.campaign_model(campaign)
    for path, message in ((tmp_path / "absent", "cannot read"), (None, "needs a model")):
        with pytest.raises(InputError, match=message):
            supervised.campaign_model(campaign_of(path))


def test_a_window_has_the_shares_that_its_posts_would_have_alone(campaign):
    before = labelled_posts({"Oak": 2400, "Elm": 600}, each=1, seed=5, loyalty=0.7)
    after = labelled_posts({"Oak": 300, "Elm": 1200}, each=1, seed=6, loyalty=0.7)
    posts = [post | {"time": 1.7e9} for post in before]
    posts += [post | {"time": 1.71e9, "author": f"new {post['author']}"} for post in after]
    alone = replayed(campaign, after).summary().factions["Oak"].share
    window = replayed(campaign, posts).summary().window.factions["Oak"].share
    assert window == pytest.approx(alone, abs=0.01)
