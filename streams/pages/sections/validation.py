"""The section that shows how a coded sample was drawn, and how the model fared on it."""

from collections.abc import Sequence

from ....models.measures.validation import Agreement, Draw, Reliability, Validation
from ..charts.plot import calibration_chart
from ..document import Note, Part, Section, Table
from ..formats import counted, interval, number, percent
from ..view import View

_ESTIMATES = {"before": "Seeds alone", "codes_alone": "Codes alone", "after": "Both, as published"}


def validation_section(view: View) -> Section:
    """Report the sample's design, the shares before and after, errors and coders' agreement."""
    validation, basis = view.summary.validation, view.summary.basis
    if validation is None:
        return Section("validation", "", "", [])
    about = (
        f"A code is the label that a coder gave an account. The shares rest on {basis.text}, "
        f"drawn at random without replacement, which speak for {percent(basis.coverage)} of all "
        "accounts. No account's own code shaped the verdict or the probability that is tested here."
    )
    confusion = validation.confusion
    parts: list[Part] = [
        _design(validation.draws),
        _estimates(validation),
        confusion_table(
            "Confusion matrix", "Code", confusion.codes, confusion.verdicts, confusion.counts
        ),
        Note(
            f"Of the accounts given a faction, {percent(confusion.precision)} have it as their "
            f"code. Of those coded as a faction, {percent(confusion.recall)} were given it."
        ),
        *_calibration(
            {"Before the codes": validation.uncalibrated, "Published": validation.calibrated}
        ),
        _agreement(validation.agreement),
    ]
    terms = ["Confusion matrix", "Calibration", "Brier score", "Krippendorff's alpha"]
    return Section("validation", "Validation against coded accounts", about, parts, terms)


def confusion_table(
    title: str,
    truth: str,
    labels: Sequence[str],
    answers: Sequence[str],
    counts: Sequence[Sequence[int]],
) -> Table:
    """Give a row to each true label and a column to each answer, shaded by its part of the row."""
    rows = [[label, *map(number, row)] for label, row in zip(labels, counts, strict=True)]
    shades = [[count / max(sum(row), 1) for count in row] for row in counts]
    return Table([truth, *(f"Called {a}" for a in answers)], rows, title, shades)


def _design(draws: Sequence[Draw]) -> Table:
    fields = {
        "Accounts drawn from": "population",
        "Drawn": "size",
        "Coded": "coded",
        "Could not be told": "cant_tell",
        "Left blank": "blank",
        "Of those, skipped": "skipped",
        "No longer held": "gone",
        "Sheets": "sheets",
    }
    rows = [[name, *(number(getattr(d, key)) for d in draws)] for name, key in fields.items()]
    if any(draw.since for draw in draws):
        rows.append(
            ["Posts that arrived", *(f"{d.since or '-'} to {d.until or '-'}" for d in draws)]
        )
    return Table(["Sample", *(f"Draw {draw.draw}" for draw in draws)], rows, "Design of the sample")


def _estimates(validation: Validation) -> Table:
    estimates = [getattr(validation, key) for key in _ESTIMATES]
    rows = [[n, *(interval(e.factions[n]) for e in estimates)] for n in validation.after.factions]
    rows.append(["Unaligned, of all accounts", *(interval(e.unaligned) for e in estimates)])
    return Table(
        ["Faction", *_ESTIMATES.values()], rows, "Shares before and after, with 95% intervals"
    )


def _calibration(kinds: dict[str, Reliability]) -> list[Part]:
    curves = {
        f"{name}: Brier score {kind.brier:.3f}": [
            (b.confidence, b.correct.share or 0) for b in kind.bins
        ]
        for name, kind in kinds.items()
    }
    rows = [
        [
            f"{b.start:.0%} to {b.end:.0%}",
            number(b.accounts),
            percent(b.confidence),
            interval(b.correct),
        ]
        for b in kinds["Published"].bins
    ]
    header = ["Probability", "Accounts", "Mean probability", "Right (95% interval)"]
    return [
        calibration_chart("Calibration", "an account's likeliest faction", curves),
        Table(header, rows, "The published probabilities"),
    ]


def _agreement(agreement: Agreement | None) -> Note:
    if agreement is None:
        return Note("It was not measured, since no two sheets overlap.", lead="Coders' agreement")
    alpha = number(agreement.alpha, ".2f")
    if agreement.low is not None:
        alpha += f" (95% interval {agreement.low:.2f} to {agreement.high:.2f})"
    return Note(
        f"{agreement.coders} coders gave the same code to {agreement.agreed:,} of "
        f"{counted(agreement.accounts, 'account')}. Krippendorff's alpha is {alpha}.",
        lead="Coders' agreement",
    )
