"""The `evaluate` command."""

from functools import partial
from pathlib import Path
from typing import Any, get_args

import click

from ...models.campaign.schema import Campaign, MethodName
from . import input_options, options


@click.command("evaluate")
@input_options.files
@options.campaign
@click.option(
    "--method",
    "asked",
    type=click.Choice(get_args(MethodName)),
    multiple=True,
    help="Compare only these. May be repeated.",
)
@click.option(
    "--label",
    metavar="COLUMN",
    help="Holds each post's true faction.  [default: label, if there is one]",
)
@click.option(
    "--days",
    type=click.IntRange(0),
    help="The most days on which to say what the monitor would have said. Each is a retraining."
    "  [default: 10, or 3 under iom-nn]",
)
@options.as_json
@options.report
@input_options.reading
def command(
    files: tuple[str, ...],
    campaign: Campaign,
    asked: tuple[MethodName, ...],
    label: str | None,
    days: int | None,
    as_json: bool,
    report: Path | None,
    reading: dict[str, Any],
) -> None:
    """Run every method on one archive, against results, polls and labels, by region and by day."""
    from ..archives import read_archives
    from ..archives.provenance import provenance
    from ..evaluation.comparison import chosen_methods, evaluate
    from ..reports.evaluation import evaluation_document
    from ..reports.publish import publish

    options.refuse_overwriting(files, [report])
    methods = chosen_methods(campaign, asked)
    reading["columns"] |= {"label": label} if label else {}
    batches, say = read_archives(files, **reading), partial(click.echo, err=True)
    result = evaluate(campaign, batches, methods, days, provenance(files, campaign), say)
    publish(evaluation_document(campaign, result), result, as_json, report)
