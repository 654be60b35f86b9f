"""What `train` does: hold some posts out, fit on the rest, and measure the model as saved."""

import time
from collections.abc import Callable, Sequence
from itertools import product

import numpy as np
from msgspec.structs import asdict

from ...models.primitives.errors import InputError
from ...models.supervised.folds import held_out, number_groups
from ...models.supervised.names import CALIBRATIONS, DEFAULT_MODEL, PAPER_MODELS
from ...models.supervised.ngrams import Ngrams
from ...models.supervised.saved import Predictor, SavedModel
from ...models.supervised.text_classifier import TextClassifier
from ...models.supervised.vectorizers import PaperVectorizer
from ...models.supervised.wordnet import wordnet
from ...streams.pages.wording import losses
from ..archives.provenance import Provenance
from .classification import Measures, measure
from .labelled import Labelled, RowCounts
from .top_terms import TopTerm, top_terms, without_escapes

FEW_TEST_POSTS = 100


class Training(Measures, kw_only=True):
    """All that `train --json` prints."""

    schema: int = 1
    split: str
    test_fraction: float
    rows: RowCounts
    skipped: dict[str, int]
    train_posts: int
    test_posts: int
    baseline: float  # The accuracy of always giving the training part's largest class.
    most_used: list[TopTerm]
    top_terms: dict[str, list[TopTerm]]
    comparison: list[Measures]
    notes: list[str]
    provenance: Provenance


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
    data: Labelled,
    models: Sequence[TextClassifier],
    split: str | None,
    fraction: float,
    source: Provenance,
    say: Callable[[str], None],
) -> tuple[Training, SavedModel]:
    """The first of `models` is the one reported in full and returned."""
    split, groups, test, notes = _divide(data, split, fraction)
    texts, labels = np.array([post.text for post in data.posts], object), data.labels
    named = any(post.author for post in data.posts)
    voices = number_groups([post.author or f"\0{post.id}" for post in data.posts])
    authors = np.unique(voices[test], return_inverse=True)[1] if named else None
    test_term_sets, answers = Ngrams()(texts[test].tolist()), np.array(data.classes)[labels[~test]]
    fitted, results = {}, []
    for model in models:
        say(f"Fitting {title(model.model, model.calibration)}")
        started, vectorizer = time.process_time(), model.vectorizer()
        if (kind := type(vectorizer)) not in fitted:
            counts = vectorizer.fit_transform(texts[~test])
            fitted[kind] = vectorizer, counts, time.process_time() - started
        vectorizer, counts, reading = fitted[kind]
        started = time.process_time()
        model.fit_counts(vectorizer, counts, answers, groups[~test])
        seconds = round(reading + time.process_time() - started, 2)
        fields = measure(Predictor(model.saved_), test_term_sets, labels[test], authors)
        results.append(
            Measures(model=model.model, calibration=model.calibration, seconds=seconds, **fields)
        )
    saved, (vectorizer, counts, _) = models[0].saved_, next(iter(fitted.values()))
    words = without_escapes(vectorizer.names_, texts)
    most_used, leading = top_terms(saved, counts, words, labels[~test], voices[~test])
    training = Training(
        **asdict(results[0]),
        split=split,
        test_fraction=fraction,
        rows=data.rows,
        skipped=data.skipped,
        train_posts=int((~test).sum()),
        test_posts=int(test.sum()),
        baseline=float((labels[test] == saved.prior.argmax()).mean()),
        most_used=most_used,
        top_terms=leading,
        comparison=results if len(results) > 1 else [],
        notes=notes + _cautions(data, results[0], texts, test, split == "posts" and named),
        provenance=source,
    )
    return training, saved


def title(model: str, calibration: str | None) -> str:
    """Name a model with its calibration."""
    return f"{model}, {calibration}" if calibration else model


def _divide(
    data: Labelled, asked: str | None, fraction: float
) -> tuple[str, np.ndarray, np.ndarray, list[str]]:
    """Returns the split used, the posts' groups, which posts are held out, and notes."""
    named, notes = any(post.author for post in data.posts), []
    if asked == "authors" and not named:
        raise InputError(
            "--split authors: the file names no authors. Name their column with "
            "--column author=NAME, or use --split posts."
        )
    if named and asked != "posts":
        groups = number_groups([post.author or f"\0{post.id}" for post in data.posts])
        test = held_out(groups, data.labels, fraction)
        if _usable(data.labels, test):
            return "authors", groups, test, notes
        if asked:
            raise InputError(
                "--split authors: too few authors to hold some out. Two classes need at least "
                "two each. Use --split posts."
            )
        notes.append("There are too few authors to hold some out, so posts were split instead.")
    groups = number_groups([post.id for post in data.posts])
    test = held_out(groups, data.labels, fraction)
    if not _usable(data.labels, test):
        raise InputError("Too few rows to hold some out: most share an id. Check the id column.")
    return "posts", groups, test, notes


def _usable(labels: np.ndarray, test: np.ndarray) -> bool:
    return len(set(labels[test])) >= 2 and set(labels[~test]) == set(labels)


def _cautions(
    data: Labelled, result: Measures, texts: np.ndarray, test: np.ndarray, same_authors: bool
) -> list[str]:
    notes, rows, learned = losses(data.skipped), data.rows, set(texts[~test])
    if rows.unlabelled:
        notes.append(f"{rows.unlabelled:,} rows with an empty label were left out.")
    if rows.rare_class:
        notes.append(f"{rows.rare_class:,} posts were left out, as their classes are too small.")
    if untested := [name for name, measures in result.classes.items() if not measures.posts]:
        notes.append(f"Not tested, for want of a second author: {', '.join(untested)}.")
    if same_authors:
        notes.append("The test's authors were also learned from. New authors will be harder.")
    if (copies := sum(text in learned for text in texts[test])) > 0.01 * test.sum():
        notes.append(f"{copies:,} test posts repeat a training post's text, which flatters.")
    if test.sum() < FEW_TEST_POSTS:
        notes.append(f"Only {test.sum()} posts were tested, so the figures are rough.")
    return notes
