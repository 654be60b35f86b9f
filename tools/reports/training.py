"""The report of `train`."""

from collections.abc import Mapping
from functools import partial

from ...models.supervised.names import PAPER_MODELS
from ...streams.results.shares import Share
from ..evaluation.classification import Bin, Measures
from ..evaluation.training import Training, title
from ..terminal.table import interval, percent
from . import plots
from .document import Document, Plot, Section, Table, number
from .replay import term_plot


def training_document(result: Training) -> Document:
    span = f"95% interval {percent(result.low)} to {percent(result.high)}"
    headline = [
        ("Accuracy", percent(result.accuracy), span),
        ("Brier score", f"{result.brier:.3f}", "0 is perfect"),
        ("Baseline", percent(result.baseline), "always the largest class"),
    ]
    if authors := result.authors:
        unseen = "unseen " * (result.split == "authors")
        headline.insert(
            2,
            ("Authors right", percent(authors.accuracy), f"of {authors.authors:,} {unseen}authors"),
        )
    name = f"{title(result.model, result.calibration)}, tested on unseen {result.split}"
    sections = [_classes(result), _comparison(result), _terms(result), _rows(result)]
    return Document("train", name, headline, result.notes, sections, result.provenance)


def _classes(result: Training) -> Section:
    names = list(result.classes)
    rows = [
        [name, number(c.posts), percent(c.precision), percent(c.recall)]
        + (list(map(number, answers)) if len(names) <= 6 else [])
        for (name, c), answers in zip(result.classes.items(), result.confusion, strict=True)
    ]
    header = ["Class", "Test posts", "Precision", "Recall"]
    header += [f"Called {name}" for name in names] if len(names) <= 6 else []
    few = len(names) <= 8
    return Section(
        "Each class",
        f"On the {result.test_posts:,} held-out posts. Of those, {result.undecided:,} had no known "
        "term, got no answer, and count as wrong.",
        [
            Table(header, rows),
            Plot(
                "Confusion matrix",
                partial(plots.confusion, names, result.confusion),
                3.4 if few else 6,
                few,
            ),
            _curves("Calibration curve", {"": result}),
        ],
    )


def _curves(name: str, models: Mapping[str, Measures]) -> Plot:
    classes = list(next(iter(models.values())).classes)
    subject = classes[1] if len(classes) == 2 else "the answer"
    curves = {label: _steady(model.calibration_curve) for label, model in models.items()}
    return Plot(name, partial(plots.calibration, name, curves, subject), half=True)


def _steady(curve: list[Bin]) -> list[tuple[float, float]]:
    """A bin with a tiny part of the posts is mostly noise."""
    least = 0.005 * sum(point.posts for point in curve)
    return [(point.predicted, point.observed) for point in curve if point.posts >= least]


def _comparison(result: Training) -> Section:
    models = {title(m.model, m.calibration): m for m in result.comparison}
    about = "Every model on the same split. Seconds are CPU time to fit."
    if not models:
        return Section("All models", about, [])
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
    bars = [
        Plot(name, partial(plots.bars, name, values, plots.PALETTE[0], style), 2.9, half=True)
        for name, values, style in (
            ("Accuracy", {name: m.accuracy for name, m in models.items()}, ".1%"),
            ("Brier score (lower is better)", {name: m.brier for name, m in models.items()}, ".3f"),
        )
    ]
    curves = [
        _curves(kind, {m.calibration or "plain": m for m in models.values() if m.model == kind})
        for kind in PAPER_MODELS
    ]
    header = ["Model", "Accuracy (95% interval)", "Brier", "Authors right", "Seconds"]
    return Section("All models", about, [Table(header, rows), *bars, *curves])


def _terms(result: Training) -> Section:
    paint = plots.colours(dict.fromkeys(result.top_terms))
    lists = [(name, terms, paint[name]) for name, terms in result.top_terms.items()]
    lists.append(("Most used", result.most_used, plots.GREY))
    shown = [(name, {t.term: t.posts for t in terms}, c) for name, terms, c in lists if terms]
    return Section(
        "Top terms",
        "The words that weigh most for each class, and how many of its training posts have them.",
        [term_plot(*item) for item in shown],
    )


def _rows(result: Training) -> Section:
    rows = result.rows
    counts = {
        "Read": rows.read,
        "Empty label": rows.unlabelled,
        "No text": rows.no_text,
        "Repeated or deleted": rows.repeated,
        "Class too small": rows.rare_class,
        "Learned from": result.train_posts,
        "Tested": result.test_posts,
    }
    return Section(
        "Rows",
        f"{result.test_fraction:.0%} of each class's {result.split} were held out. Nothing was "
        "fitted on them.",
        [Table(list(counts), [list(map(number, counts.values()))])],
    )
