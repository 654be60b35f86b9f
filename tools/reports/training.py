"""The report of `train`."""

from collections import Counter
from collections.abc import Mapping

from ...models.measures.intervals import Share
from ...models.supervised.names import PAPER_MODELS
from ...streams.pages.charts.bars import bar_chart
from ...streams.pages.charts.plot import calibration_chart
from ...streams.pages.colours import MUTED, colours_of
from ...streams.pages.document import Chart, Document, Facts, Note, Part, Section, Table
from ...streams.pages.formats import interval, number, percent
from ...streams.pages.sections.validation import confusion_table
from ...streams.pages.wording import losses
from ..evaluation.classification import Bin, Measures
from ..evaluation.training import Training, title

MOST_CONFUSED = 24  # With more classes, the matrix is left to --json.


def training_document(result: Training) -> Document:
    """Say how often the model is right, and then where it goes wrong."""
    name = f"{title(result.model, result.calibration)}, tested on unseen {result.split}"
    sections = [
        _answer(result),
        _classes(result),
        _comparison(result),
        _terms(result),
        _rows(result),
    ]
    tested = f"Learned from {result.train_posts:,} posts, and tested on {result.test_posts:,}."
    return Document(name, sections, " ".join([tested, *losses(result.skipped)]))


def _answer(result: Training) -> Section:
    facts = {
        "Accuracy": interval(Share(result.accuracy, result.low, result.high)),
        "Baseline": percent(result.baseline),
        "Brier score": f"{result.brier:.3f}",
    }
    if authors := result.authors:
        unseen = "unseen " * (result.split == "authors")
        facts[f"Authors right, of {authors.authors:,} {unseen}authors"] = percent(authors.accuracy)
    headline = f"Right on {percent(result.accuracy)} of {result.test_posts:,} test posts"
    parts = [Facts(facts), *(Note(note, "warn") for note in result.notes)]
    return Section("answer", headline, "", parts, ["95% interval", "Baseline", "Brier score"])


def _classes(result: Training) -> Section:
    names = list(result.classes)
    rows = [
        [name, number(c.posts), percent(c.precision), percent(c.recall)]
        for name, c in result.classes.items()
    ]
    parts: list[Part] = [Table(["Class", "Test posts", "Precision", "Recall"], rows)]
    if len(names) <= MOST_CONFUSED:
        parts.append(confusion_table("Confusion matrix", "Label", names, names, result.confusion))
    about = (
        f"Of the test posts, {result.undecided:,} had no known term and got no answer. They count "
        "as wrong, and are in neither the matrix nor the curve."
    )
    parts.append(_curves("Calibration curve", {"": result}))
    terms = ["Precision", "Recall", "Confusion matrix", "Calibration"]
    return Section("classes", "Each class", about * bool(result.undecided), parts, terms)


def _curves(name: str, models: Mapping[str, Measures]) -> Chart:
    classes = list(next(iter(models.values())).classes)
    subject = classes[1] if len(classes) == 2 else "the answer"
    curves = {label: _steady(model.calibration_curve) for label, model in models.items()}
    return calibration_chart(name, subject, curves)


def _steady(curve: list[Bin]) -> list[tuple[float, float]]:
    """A bin with a tiny part of the posts is mostly noise."""
    least = 0.005 * sum(point.posts for point in curve)
    return [(point.predicted, point.observed) for point in curve if point.posts >= least]


def _comparison(result: Training) -> Section:
    models = {title(m.model, m.calibration): m for m in result.comparison}
    if not models:
        return Section("models", "", "", [])
    rows = [
        [
            name,
            interval(Share(m.accuracy, m.low, m.high)),
            f"{m.brier:.3f}",
            percent(m.authors and m.authors.accuracy),
            f"{m.seconds:.1f}",
        ]
        for name, m in models.items()
    ]
    accuracy = {name: m.accuracy for name, m in models.items()}
    brier = {name: m.brier for name, m in models.items()}
    curves = [
        _curves(kind, {m.calibration or "plain": m for m in models.values() if m.model == kind})
        for kind in PAPER_MODELS
    ]
    parts = [
        Table(["Model", "Accuracy (95% interval)", "Brier", "Authors right", "Seconds"], rows),
        bar_chart("Accuracy", "Higher is better.", accuracy, MUTED, ".1%"),
        bar_chart("Brier score", "Lower is better.", brier, MUTED, ".3f"),
        *curves,
    ]
    about = "Every model on the same split. Seconds are CPU time to fit."
    return Section("models", "All models", about, parts)


def _terms(result: Training) -> Section:
    colours = colours_of(dict.fromkeys(result.top_terms))
    lists = [(name, terms, colours[name]) for name, terms in result.top_terms.items()]
    lists.append(("Most used", result.most_used, MUTED))
    about = "The training posts that have each word."
    charts = [
        bar_chart(
            name, about, dict(Counter({t.term: t.posts for t in terms}).most_common()), colour
        )
        for name, terms, colour in lists
        if terms
    ]
    return Section("terms", "Top terms", "The words that weigh most for each class.", charts)


def _rows(result: Training) -> Section:
    rows = result.rows
    counts = {
        "Read": rows.read,
        "Empty label": rows.unlabelled,
        "No text": rows.no_text,
        "Repeated or deleted": rows.repeated,
        "Class too small": rows.rare_class,
        "Past the limit on text": result.not_sampled,
        "Held out, but a copy": result.not_tested,
        "Learned from": result.train_posts,
        "Tested": result.test_posts,
    }
    about = (
        f"{result.test_fraction:.0%} of each class's {result.split} were held out. Nothing was "
        "fitted on them."
    )
    return Section("rows", "Rows", about, [Facts({k: number(n) for k, n in counts.items()})])
