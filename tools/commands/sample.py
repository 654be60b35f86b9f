"""The `sample` command: archives or a live topic in, a sheet of accounts to code out."""

import shlex
from pathlib import Path
from typing import Any

import click

from ...models.campaign.schema import Campaign
from . import input_options, options


@click.command("sample")
@click.argument("files", nargs=-1, metavar="[FILE]...")
@options.campaign
@click.option("--size", default=100, show_default=True, help="How many accounts, in all.")
@click.option(
    "--out", type=options.OUTPUT_FILE, default="sheet.csv", show_default=True, help="The sheet."
)
@click.option("--draw", type=int, help="Another number draws another sample.  [default: 0]")
@click.option("--top-up", is_flag=True, help="Add accounts to the sheet, and keep its labels.")
@click.option(
    "--posts-each",
    type=click.IntRange(1, 100),
    default=20,
    show_default=True,
    help="The most posts to show of one account.",
)
@click.option("--live", is_flag=True, help="Draw from the campaign's topic, in place of FILE.")
@options.broker
@input_options.reading
def command(
    files: tuple[str, ...],
    campaign: Campaign,
    size: int,
    out: Path,
    draw: int | None,
    top_up: bool,
    posts_each: int,
    live: bool,
    broker: str,
    reading: dict[str, Any],
) -> None:
    """Draw accounts at random into a sheet, with their posts, for a person to code.

    FILE may be a folder, or - for stdin.
    """
    from ..coding.sampler import Sampler
    from ..library.counting import counted_posts

    if live == bool(files):
        raise click.UsageError("Give either FILE, or --live to draw from the campaign's topic.")
    options.use_labels([])  # The campaign may name the very sheet that is to be written.
    options.refuse_overwriting(files, [out])
    sampler = Sampler(campaign, out, size, draw, top_up, posts_each)
    if live:
        click.echo(sampler.from_topic(broker))
    else:
        click.echo(sampler.from_archives(counted_posts(files, campaign.languages, **reading)))
    click.echo("Fill in its label column in a spreadsheet, or run:", err=True)
    click.echo(f"  factionwatch label {shlex.quote(str(out))}", err=True)
