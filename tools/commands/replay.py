import signal
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ...models.campaign.schema import Campaign, MethodName
from . import input_options, options

if TYPE_CHECKING:
    from ...streams.engine import Engine


@click.command("replay")
@input_options.files
@options.campaign
@options.method
@options.as_json
@click.option("--accounts", type=options.OUTPUT_FILE, help="Write each account's faction as CSV.")
@click.option("--posts", type=options.OUTPUT_FILE, help="Write each post's faction as CSV.")
@click.option("--series", type=options.OUTPUT_FILE, help="Write the shares over time as CSV.")
@options.report
@click.option("--serve", is_flag=True, help="Serve the dashboard until interrupted.")
@input_options.speed
@options.address
@input_options.reading
def command(
    files: tuple[str, ...],
    campaign: Campaign,
    method: MethodName | None,
    as_json: bool,
    serve: bool,
    speed: float | None,
    host: str,
    port: int,
    reading: dict[str, Any],
    **outputs: Path | None,
) -> None:
    """Read archives through the workers' own stages, and print each faction's share."""
    from ...streams.engine import Engine
    from ..archives import read_archives
    from ..archives.pacing import paced
    from ..library.playback import Playback, dashboard

    options.refuse_overwriting(files, outputs.values())
    campaign = campaign.with_method(method)
    engine = Engine(campaign, keep_names=bool(outputs["accounts"] or outputs["posts"]))
    playback, batches = Playback(engine), read_archives(files, **reading)
    with ExitStack() as stack:
        if serve:
            address = stack.enter_context(dashboard(playback, host, port))
            click.echo(f"The dashboard is at {address}", err=True)
        if speed:
            for _ in playback.play(paced(batches, speed), campaign.retrain_seconds):
                pass
        else:
            for batch in batches:
                engine.add(batch)
            engine.retrain()
        _write(engine, campaign, files, outputs)
        _print(engine, as_json)
        if serve:
            playback.refresh()
            signal.signal(signal.SIGTERM, signal.default_int_handler)
            with suppress(KeyboardInterrupt):
                click.echo("Still serving. Press Ctrl-C to stop.", err=True)
                signal.pause()


def _write(
    engine: "Engine", campaign: Campaign, files: tuple[str, ...], outputs: dict[str, Path | None]
) -> None:
    from ...streams.results.exports import AccountRow, PostRow
    from ..terminal.spreadsheet import write_csv

    if path := outputs["accounts"]:
        write_csv(path, AccountRow._fields, engine.accounts())
    if path := outputs["posts"]:
        write_csv(path, PostRow._fields, engine.posts())
    if path := outputs["series"]:
        from ...streams.results.series_csv import series_csv

        text = series_csv(engine.series(), campaign.faction_names)
        path.write_text(text, encoding="utf-8", newline="")
    if path := outputs["report"]:
        from ..reports import write_replay_report

        write_replay_report(path, campaign, files, engine.summary(), engine.series())


def _print(engine: "Engine", as_json: bool) -> None:
    import msgspec
    from rich.console import Console, Group

    from ..terminal.table import details, headline

    summary = engine.summary()
    if as_json:
        click.echo(msgspec.json.encode(summary))
        for note in summary.notes:
            click.echo(note, err=True)
    else:
        Console().print(Group(headline(summary), *details(summary)))
