"""The `label` command."""

from pathlib import Path

import click

from . import options


@click.command("label")
@click.argument("sheet", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--campaign", metavar="FILE", help="Offer its factions, in place of the sheet's own.")
@click.option(
    "--host",
    default="127.0.0.1",
    show_default=True,
    help="Where the page listens. Off loopback it needs FACTIONWATCH_TOKEN.",
)
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="By default, any free one.")
def command(sheet: Path, campaign: str | None, host: str, port: int) -> None:
    """Serve a page for coding a sheet, one account at a time. Each answer is saved at once."""
    import asyncio

    from ..coding.answers import OpenSheet
    from ..coding.server import serve

    factions = options.read_campaign(campaign).faction_names if campaign else None

    def announce(address: str) -> None:
        click.echo(f"Code {sheet} at {address}")
        click.echo("Each answer is saved at once. Press Ctrl-C to stop.", err=True)

    asyncio.run(serve(OpenSheet(sheet, factions), host, port, announce))
