"""The `train` command."""

from functools import partial
from pathlib import Path
from typing import Any

import click

from ...models.supervised.names import CALIBRATIONS, DEFAULT_MODEL, PAPER_MODELS
from . import input_options, options


@click.command("train")
@input_options.files
@click.option(
    "--label", default="label", show_default=True, metavar="COLUMN", help="Holds each post's class."
)
@click.option(
    "--model",
    type=click.Choice([DEFAULT_MODEL, *PAPER_MODELS]),
    default=DEFAULT_MODEL,
    show_default=True,
    help="The Naive Bayes models are the second paper's, and need WordNet.",
)
@click.option("--calibration", type=click.Choice(CALIBRATIONS), help="For a Naive Bayes model.")
@click.option("--compare", is_flag=True, help="Also measure every other model on the same split.")
@click.option(
    "--split",
    type=click.Choice(["posts", "authors"]),
    help="What is held out.  [default: authors, if the file names them]",
)
@click.option(
    "--test-fraction",
    type=click.FloatRange(0.01, 0.5),
    default=0.2,
    show_default=True,
    help="0.1 gives the paper's 90/10 split.",
)
@click.option(
    "--max-text",
    type=click.FloatRange(0, min_open=True),
    default=50,
    show_default=True,
    metavar="MILLIONS",
    help="The most characters to learn from. Past that it takes a sample, to bound its memory.",
)
@click.option("--out", type=options.OUTPUT_FILE, help="Save the model, for a campaign's `model`.")
@options.as_json
@options.report
@input_options.reading
def command(
    files: tuple[str, ...],
    label: str,
    model: str,
    calibration: str | None,
    compare: bool,
    split: str | None,
    test_fraction: float,
    max_text: float,
    out: Path | None,
    as_json: bool,
    report: Path | None,
    reading: dict[str, Any],
) -> None:
    """Learn a classifier from labelled posts, and measure it on posts that it has not seen."""
    from ..archives import read_archives
    from ..archives.provenance import provenance
    from ..evaluation.division import divide
    from ..evaluation.fitting import chosen_models, run_training
    from ..evaluation.labelled import read_labelled
    from ..reports.publish import publish
    from ..reports.training import training_document

    options.refuse_overwriting(files, [out, report])
    models = chosen_models(model, calibration, compare)
    reading["columns"] = {"label": label} | reading["columns"]
    batches = read_archives(files, need_author=False, **reading)
    column = reading["columns"]["label"]
    data = divide(read_labelled(batches, column), split, test_fraction, max_text * 1e6)
    say = partial(click.echo, err=True)
    result, saved = run_training(data, models, provenance(files), say)
    if out:
        saved.save(out)
    publish(training_document(result), result, as_json, report)
    say(f"Saved the model as {out}." if out else "The model was not saved: add --out FILE.")
