"""The section of `evaluate` that scores the methods against the archive's labels."""

from ...streams.pages.charts.plot import calibration_chart
from ...streams.pages.document import Part, Section, Table
from ...streams.pages.formats import interval, number, percent
from ...streams.pages.sections.validation import confusion_table
from ..evaluation.comparison import Evaluation
from ..evaluation.labelled import NONE
from ..evaluation.truth import LabelErrors

_YES_NO = {True: "yes", False: "no", None: "-"}


def labels_section(result: Evaluation) -> Section:
    """Show every method's errors, and the first method's in detail."""
    errors = {name: e for name, method in result.methods.items() if (e := method.against_labels)}
    if not errors or not (labels := result.labels):
        return Section("labels", "", "", [])
    verdicts = [
        [name, *(percent(part) for a in (e.posts, e.accounts) for part in (a.accuracy, a.wrong))]
        for name, e in errors.items()
    ]
    header = ["Method", "Posts right", "Posts wrong", "Accounts right", "Accounts wrong"]
    true = ", ".join(f"{name} {percent(share)}" for name, share in labels.shares.items())
    about = (
        f"Of {labels.posts:,} labelled posts and {labels.accounts:,} accounts. What is neither "
        f"right nor wrong is undecided. The true shares are {true}."
    )
    if labels.unaligned:
        about += (
            f" They leave out the {percent(labels.unaligned)} of accounts labelled as none, for "
            "which any side is wrong and no side is right."
        )
    first = errors[result.daily_method]
    names = list(labels.shares)
    title = f"Confusion matrix of accounts, by the {result.daily_method} method"
    parts: list[Part] = [
        Table(header, verdicts),
        _share_errors(result, errors, bool(labels.unaligned)),
        confusion_table(title, "Label", [*names, NONE], [*names, "no side"], first.confusion),
    ]
    if curve := [(point.predicted, point.observed) for point in first.calibration_curve]:
        title = f"Calibration of the {result.daily_method} method"
        parts.append(calibration_chart(title, "a decided account's faction", {"": curve}))
    terms = ["Decided", "Confusion matrix", "Calibration"]
    return Section("labels", "Against the labels", about, parts, terms)


def _share_errors(result: Evaluation, errors: dict[str, LabelErrors], unaligned: bool) -> Table:
    header = ["Method", "Share error, in points", "Inside the interval"]
    rows = [[name, number(e.share_error, ".1f"), _YES_NO[e.covered]] for name, e in errors.items()]
    if unaligned:
        header += ["Unaligned", "Its error, in points", "Inside its interval"]
        for row, (name, e) in zip(rows, errors.items(), strict=True):
            row.append(interval(result.methods[name].unaligned))
            row += [number(e.unaligned_error, ".1f"), _YES_NO[e.unaligned_covered]]
    return Table(header, rows)
