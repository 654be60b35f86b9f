from pathlib import Path

import click

from ...models.primitives.errors import InputError
from . import options


@click.command("init")
@click.argument("file", type=options.OUTPUT_FILE, default="campaign.toml")
def command(file: Path) -> None:
    """Write a commented campaign file, campaign.toml by default."""
    try:
        with file.open("xb") as output:
            output.write(Path(__file__).with_name("campaign_template.toml").read_bytes())
    except FileExistsError:
        raise InputError(f"{file} already exists. Name another file.") from None
    click.echo(f"Wrote {file}. Put in your factions and seeds, then run:", err=True)
    click.echo(f"  factionwatch replay POSTS.csv --campaign {file}", err=True)
