"""What `train` does: fit on one part of the posts, and measure the model as saved on the other."""

import time
from collections.abc import Callable, Sequence
from itertools import product
from typing import Any

import numpy as np
from msgspec.structs import asdict

from ...models.primitives.arrays import Indices
from ...models.supervised.folds import number_groups
from ...models.supervised.names import CALIBRATIONS, DEFAULT_MODEL, PAPER_MODELS
from ...models.supervised.ngrams import Ngrams
from ...models.supervised.saved import Predictor, SavedModel
from ...models.supervised.text_classifier import TextClassifier
from ...models.supervised.vectorizers import PaperVectorizer, Vectorizer
from ...models.supervised.wordnet import wordnet
from ..archives.provenance import Provenance
from .classification import Exam, Measures
from .division import Division
from .top_terms import escapes_in, top_terms
from .training import Training, title

FEW_TEST_POSTS = 100


def chosen_models(name: str, calibration: str | None, compare: bool) -> list[TextClassifier]:
    """Checks the choice, and WordNet, before any file is read."""
    settings = [(name, calibration)]
    if compare:
        settings += [(DEFAULT_MODEL, None), *product(PAPER_MODELS, (None, *CALIBRATIONS))]
    models = [TextClassifier(*setting) for setting in dict.fromkeys(settings)]
    if PaperVectorizer in {type(model.vectorizer()) for model in models}:
        wordnet()
    return models


def run_training(
    data: Division, models: Sequence[TextClassifier], source: Provenance, say: Callable[[str], None]
) -> tuple[Training, SavedModel]:
    """The first of `models` is the one reported in full and returned."""
    vectorizers = [model.vectorizer(len(data.classes)) for model in models]
    started = time.process_time()
    order, fitted, escapes = _count(data, {type(v): v for v in vectorizers})
    reading, posts, seconds = time.process_time() - started, data.train.table[order], []
    answers = np.array(data.classes, object)[posts["label"]]
    groups = number_groups(posts["author" if data.split == "authors" else "id"])
    for model, kind in zip(models, map(type, vectorizers), strict=True):
        say(f"Fitting {title(model.model, model.calibration)}")
        started = time.process_time()
        model.fit_counts(*fitted[kind], answers, groups, data.stands_for)
        seconds.append(round(reading + time.process_time() - started, 2))
    saved, (vectorizer, counts) = models[0].saved_, fitted[type(vectorizers[0])]
    words = {column: name for column, name in vectorizer.names_.items() if name not in escapes}
    voices = number_groups(posts["author"])
    most_used, leading = top_terms(saved, counts, words, posts["label"], voices)
    del fitted, counts
    exams = _examine(data, models)
    results = [
        Measures(model=model.model, calibration=model.calibration, seconds=took, **exam.marks())
        for model, took, exam in zip(models, seconds, exams, strict=True)
    ]
    training = Training(
        **asdict(results[0]),
        split=data.split,
        test_fraction=data.fraction,
        rows=data.rows,
        skipped=data.skipped,
        train_posts=len(data.train),
        test_posts=len(data.test),
        not_sampled=data.not_sampled,
        not_tested=data.not_tested,
        baseline=float((data.test.table["label"] == saved.prior.argmax()).mean()),
        most_used=most_used,
        top_terms=leading,
        comparison=results if len(results) > 1 else [],
        notes=data.notes + _cautions(data, results[0], exams[0].right),
        provenance=source,
    )
    return training, saved


def _count(
    data: Division, vectorizers: dict[type, Vectorizer]
) -> tuple[Indices, dict[type, tuple[Vectorizer, Any]], set[str]]:
    """Fit each vectorizer. Rows go by author, id and class, whatever the order of the file."""
    ngrams, parts, escapes, keys = Ngrams(keep_tokens=True), [], set(), []
    for places, names, texts in data.train.read():
        parts += ngrams.in_parts(texts)
        escapes |= escapes_in(texts)
        keys += zip(names, data.train.table["label"][places].tolist(), places.tolist(), strict=True)
    rows = np.array(sorted(range(len(keys)), key=keys.__getitem__))
    order, tokens = np.array([place for *_, place in keys])[rows], ngrams.tokens
    del keys, ngrams
    return (
        order,
        {k: (v, v.fit_terms(parts, tokens)[rows]) for k, v in vectorizers.items()},
        escapes,
    )


def _examine(data: Division, models: Sequence[TextClassifier]) -> list[Exam]:
    posts, ngrams = data.test.table, Ngrams()
    authors = number_groups(posts["author"]) if data.named else None
    exams = [Exam(Predictor(model.saved_), posts["label"], authors) for model in models]
    for places, _, texts in data.test.read():
        term_sets = ngrams(texts)
        for exam in exams:
            exam.answer(places, term_sets)
    return exams


def _cautions(data: Division, result: Measures, right: np.ndarray) -> list[str]:
    notes = []
    if untested := [name for name, measures in result.classes.items() if not measures.posts]:
        why = "a second author" if data.split == "authors" else "different texts"
        notes.append(f"Not tested, for want of {why}: {', '.join(untested)}.")
    if data.split == "posts" and data.named:
        notes.append("The test's authors were also learned from. New authors will be harder.")
    if copies := int(data.copied.sum()):
        notes.append(f"{copies:,} test posts repeat a training post's text, which flatters.")
        if copies < len(right):
            notes[-1] += f" On the others it is right {right[~data.copied].mean():.1%} of the time."
    if len(right) < FEW_TEST_POSTS:
        notes.append(f"Only {len(right)} posts were tested, so the figures are rough.")
    return notes
