"""The `replay` command: archives or a saved result in, shares out."""

import signal
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ...models.campaign.schema import MethodName
from . import input_options, options

if TYPE_CHECKING:
    from ...streams.results.summary import Summary
    from ..library.result import Result


@click.command("replay")
@input_options.files
@options.campaign_file
@options.method
@click.option(
    "--labels",
    multiple=True,
    metavar="SHEET",
    help="A coded sheet, instead of the campaign's. Repeat it for each coder.",
)
@options.as_json
@click.option("--accounts", type=options.OUTPUT_FILE, help="Write each account's faction as CSV.")
@click.option("--posts", type=options.OUTPUT_FILE, help="Write each post's faction as CSV.")
@click.option("--series", type=options.OUTPUT_FILE, help="Write the shares over time as CSV.")
@click.option("--graph", type=options.OUTPUT_FILE, help="Write the repost graph as GEXF.")
@options.report
@click.option(
    "--save", type=options.OUTPUT_FILE, help="Save the figures and model, to name later as FILE."
)
@click.option("--save-people", is_flag=True, help="Also save each account's and post's faction.")
@click.option("--serve", is_flag=True, help="Serve the dashboard until interrupted.")
@input_options.speed
@options.address
@input_options.reading
def command(
    files: tuple[str, ...],
    campaign_file: str,
    method: MethodName | None,
    labels: tuple[str, ...],
    as_json: bool,
    save_people: bool,
    serve: bool,
    speed: float | None,
    host: str,
    port: int,
    reading: dict[str, Any],
    **outputs: Path | None,
) -> None:
    """Read archives through the workers' own stages, and print each faction's share.

    FILE may be a folder, - for stdin, or a result that --save wrote.
    """
    from ..library.playback import Playback, Snapshot, dashboard

    if save_people and not outputs["save"]:
        raise click.UsageError("--save-people needs --save FILE.")
    people = bool(save_people or outputs["accounts"] or outputs["posts"] or outputs["graph"])
    with ExitStack() as stack:

        def show(monitor: Snapshot) -> None:
            if serve:
                address = stack.enter_context(dashboard(monitor, host, port))
                click.echo(f"The dashboard is at {address}", err=True)

        if result := input_options.saved_result(files, campaign_file, method, people=people):
            if speed or labels:
                option = "--speed" if speed else "--labels"
                raise click.UsageError(f"{option} needs an archive, and this is a saved result.")
            options.refuse_overwriting(files, outputs.values())
            show(monitor := Snapshot(result.monitor))
        else:
            from ..archives import read_archives
            from ..archives.pacing import paced
            from ..archives.provenance import provenance
            from ..library.replay import Replay

            sheets = options.read_campaign(campaign_file).sheets
            campaign = options.use_labels(labels or sheets).with_method(method)
            (inputs := options.inputs_of(files)).protect_from(outputs.values())
            run = Replay(campaign, people=people)
            show(monitor := Playback(run.engine))
            if speed:
                batches = paced(read_archives(files, **reading), speed)
                for _ in monitor.play(batches, campaign.retrain_seconds):
                    pass
            else:
                run.read(files, **reading)
            result = run.result(partial(provenance, files, campaign), inputs)
        _write(result, outputs, save_people)
        _print(result.monitor.summary(), as_json)
        if serve:
            monitor.refresh()
            _wait()


def _write(result: Result, outputs: dict[str, Path | None], save_people: bool) -> None:
    from ...models.primitives.cores import in_threads
    from ...streams.results.series_csv import series_csv

    # These two come first, since they list the inputs, and an export may go into their folder.
    if path := outputs["save"]:
        result.save(path, people=save_people)
    if path := outputs["report"]:
        result.report(path)
    tables = [name for name in ("accounts", "posts") if outputs[name]]
    in_threads(lambda name: getattr(result, name).to_csv(outputs[name]), tables)
    if path := outputs["graph"]:
        result.graph(path)
    if path := outputs["series"]:
        text = series_csv(result.monitor.series(), result.campaign.faction_names)
        path.write_text(text, encoding="utf-8", newline="")


def _print(summary: Summary, as_json: bool) -> None:
    import msgspec

    if as_json:
        click.echo(msgspec.json.encode(summary))
        for note in summary.notes:
            click.echo(note, err=True)
        return
    from rich.console import Console, Group

    from ..terminal.table import details, headline

    Console().print(Group(headline(summary), *details(summary)))


def _wait() -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        click.echo("Still serving. Press Ctrl-C to stop.", err=True)
        signal.pause()
