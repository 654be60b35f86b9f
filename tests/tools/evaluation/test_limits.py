import random
import tracemalloc
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from factionwatch.models import NgramVectorizer
from factionwatch.models.primitives import spool
from factionwatch.models.supervised.ngrams import Ngrams
from factionwatch.models.supervised.saved import Predictor, load_model
from factionwatch.streams.ingest.events import Event
from factionwatch.tools.evaluation import labelled
from factionwatch.tools.evaluation.fair_sample import fair_sample
from factionwatch.tools.evaluation.keys import last_of_each
from factionwatch.tools.evaluation.timeline import Timeline
from support.commands import figures, invoke
from support.labelled import columns, labelled_posts, wordnet, write_posts  # noqa: F401

LOPSIDED = labelled_posts({"Oak": 450, "Elm": 50}, loyalty=0.6)


def test_a_sample_keeps_rare_classes_and_quiet_authors():
    authors = np.array([0] * 900 + list(range(1, 101)) + [200] * 20, np.uint64)
    labels, draws = (authors == 200).astype(int), np.random.default_rng(0).permutation(1020)
    chosen = fair_sample(labels, authors, draws, np.full(1020, 100), 15_000)
    assert Counter(authors[chosen].tolist()) == {0: 30, 200: 20} | dict.fromkeys(range(1, 101), 1)


def test_a_sample_is_announced_and_owes_nothing_to_the_order(tmp_path, monkeypatch):
    monkeypatch.setattr(spool, "IN_MEMORY", 1000)
    for name, posts in (("a", LOPSIDED), ("b", random.Random(0).sample(LOPSIDED, len(LOPSIDED)))):
        archive = write_posts(tmp_path / "p.csv", posts)
        result = figures("train", archive, "--max-text", 0.03, "--out", tmp_path / name)
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()
    assert result["train_posts"] + result["not_sampled"] == 4 * result["test_posts"] == 2400
    assert 400 < result["train_posts"] <= 600
    assert f"a sample of {result['train_posts']} of the 2,400" in result["notes"][0]


@pytest.mark.usefixtures("wordnet")
@pytest.mark.parametrize(
    "options",
    [
        "",
        *(
            f"--model multinomial-nb {c}"
            for c in ("", "--calibration sigmoid", "--calibration isotonic")
        ),
    ],
)
def test_a_model_of_a_sample_expects_the_whole_mix(options, tmp_path):
    archive = write_posts(tmp_path / "p.csv", LOPSIDED)
    figures("train", archive, "--max-text", 0.03, *options.split(), "--out", tmp_path / "m")
    model = load_model(tmp_path / "m")
    said, _ = Predictor(model).predict(Ngrams()(columns(LOPSIDED, "text")[0]))
    assert model.prior == pytest.approx([0.1, 0.9])
    assert said.mean(axis=0) == pytest.approx([0.1, 0.9], abs=0.04)


def test_a_limit_on_terms_keeps_the_most_used():
    vectorizer = NgramVectorizer(max_terms=1).fit(["an oak tree", "one oak leaf", "big oak tree"])
    assert list(vectorizer.names_.values()) == ["oak"]


def test_endless_labels_are_refused_while_reading(tmp_path, monkeypatch):
    monkeypatch.setattr(labelled, "MAX_SPELLINGS", 200)
    done = invoke("train", write_posts(tmp_path / "p.csv", LOPSIDED), "--label", "id")
    assert done.exit_code == 2
    assert "has over 200 classes" in done.stderr


@given(st.lists(st.tuples(*[st.integers(0, 3)] * 3), max_size=12))
def test_the_highest_ranked_of_each_key_is_found(rows):
    ranked = sorted(range(len(rows)), key=rows.__getitem__)
    expected = list({rows[at][0]: at for at in ranked}.values())
    assert last_of_each(*np.array(rows, np.uint64).reshape(-1, 3).T).tolist() == expected


def long_posts():
    """Forty megabytes of text, over four days that come in turn."""
    for batch in range(40):
        numbers = range(50 * batch, 50 * batch + 50)
        yield [
            Event(
                id=str(n),
                author=f"a{n}",
                text=f"{n:4} " * 4000,
                time=n % 4 * 9e4,
                label="AB"[n % 2],
            )
            for n in numbers
        ]


def add_to_timeline(batches):
    timeline = Timeline()
    for batch in batches:
        timeline.add(batch)
    assert timeline.calendar().days_with_posts == 4


def read_for_training(batches):
    posts = labelled.read_labelled(batches, "label").posts
    assert sum(len(text) for *_, texts in posts.read() for text in texts) == 40_000_000


@pytest.mark.parametrize("read", [add_to_timeline, read_for_training])
def test_the_text_read_is_not_held_in_memory(read, monkeypatch):
    monkeypatch.setattr(spool, "IN_MEMORY", 1000)
    tracemalloc.start()
    try:
        read(long_posts())
        assert tracemalloc.get_traced_memory()[1] < 10_000_000
    finally:
        tracemalloc.stop()
