"""The `explore` command: archives in, their camps and a first campaign out."""

import json
import os
import shlex
import shutil
from pathlib import Path
from typing import Any

import click

from ...models.campaign.file import MAX_FACTIONS
from . import input_options, options

_DEFAULT = Path("campaign.toml")


@click.command("explore")
@input_options.files
@click.option(
    "--factions",
    type=click.IntRange(2, MAX_FACTIONS),
    metavar="N",
    help="How many camps to find. By default, as many as are clear.",
)
@click.option(
    "--out", type=options.OUTPUT_FILE, help=f"The campaign to write.  [default: {_DEFAULT}]"
)
@click.option(
    "--term",
    "terms",
    multiple=True,
    help="Show who uses this hashtag, @account or word, and their posts. May be repeated.",
)
@click.option("--campaign", metavar="FILE", help="With --term, count the users by its factions.")
@options.as_json
@input_options.reading
def command(
    files: tuple[str, ...],
    factions: int | None,
    out: Path | None,
    terms: tuple[str, ...],
    campaign: str | None,
    as_json: bool,
    reading: dict[str, Any],
) -> None:
    """Describe archives, find their camps, and write a campaign that `replay` can run.

    FILE may be a folder, or - for stdin. No campaign is needed, and none is ever overwritten.
    """
    from ..library.explore import explored, refuse_existing

    if campaign and (factions or out or not terms):
        raise click.UsageError("--campaign goes with --term, and not with --factions or --out.")
    if out:
        refuse_existing(out)
    loaded = options.read_campaign(campaign) if campaign else None
    found = explored(files, factions, terms, loaded, reading)
    wanted = out or not terms
    path = out or (None if os.path.lexists(_DEFAULT) else _DEFAULT)
    if wanted and path and found.campaign:
        found.write(path)  # First, so that it is written even if the reader of the output leaves.
    width = min(shutil.get_terminal_size((100, 24)).columns, 100)
    click.echo(json.dumps(found.summary) if as_json else found.text(width))
    if wanted:
        click.echo(_next_step(files, path, bool(found.campaign), bool(factions)), err=True)


def _next_step(files: tuple[str, ...], path: Path | None, drafted: bool, forced: bool) -> str:
    if not drafted:
        force = "" if forced else ", or divide the accounts anyway with --factions N"
        return f"\nNo campaign was written. Choose seeds yourself with `factionwatch init`{force}."
    if not path:
        return f"\nNo campaign was written, since {_DEFAULT} exists. Name another with --out."
    replay = shlex.join(["factionwatch", "replay", *files, "--campaign", str(path)])
    return f"\nWrote {path}. Name its camps and check their seeds, then run:\n  {replay}"
