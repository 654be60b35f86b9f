"""The `bench` command, which measures a worker beside other stream processors."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

import click

from . import input_options, options

if TYPE_CHECKING:
    from ..bench.trials import Results


@click.command("bench")
@click.argument("files", nargs=-1, metavar="[FILE...]")
@click.option("--campaign", metavar="FILE", help="The archive's campaign file.")
@click.option(
    "--posts",
    type=click.IntRange(10_000),
    default=1_000_000,
    show_default=True,
    help="How many to time. Half as many again are sent to measure latency.",
)
@click.option("--peers/--no-peers", default=True, help="Also run the other stream processors.")
@options.as_json
@input_options.reading
def command(
    files: tuple[str, ...],
    campaign: str | None,
    posts: int,
    peers: bool,
    as_json: bool,
    reading: dict[str, Any],
) -> None:
    """Measure a worker on a Kafka of its own, with made-up posts or an archive's.

    The peers are a textbook Faust app and, if the `bench` extra is installed, Quix Streams.
    """
    import msgspec

    from ...models.campaign.file import load_campaign
    from ..archives import read_archives
    from ..bench.load import made_up, records_of
    from ..bench.trials import Trials
    from ..demo.simulation import CAMPAIGN_FILE
    from ..kafka.local_broker import LocalBroker, free_port

    if bool(files) != bool(campaign):
        raise click.UsageError("An archive and --campaign go together.")
    settings, total = load_campaign(campaign or CAMPAIGN_FILE), posts * 3 // 2
    if not campaign:  # The demo retrains far more often than a campaign does by default.
        default = type(settings)(name="", factions={}).retrain_seconds
        settings = msgspec.structs.replace(settings, retrain_seconds=default)
    click.echo("Preparing the posts and Kafka.", err=True)
    records = records_of(read_archives(files, **reading) if files else made_up(total), total)
    with TemporaryDirectory() as folder:
        broker = LocalBroker(free_port(), Path(folder, "kafka"))
        trials = Trials(settings, records, broker.address, Path(folder))
        try:
            broker.start()
            trials.worker()
            if peers:
                click.echo("Running the peers.", err=True)
                trials.peers()
        finally:
            broker.kill()
    click.echo(msgspec.json.encode(trials.results)) if as_json else _print(trials.results)


def _print(results: "Results") -> None:
    from rich.console import Console

    from ..terminal.grid import Grid

    ours = results.speeds["factionwatch"].cpu_microseconds
    rows = [
        [
            name,
            f"{s.posts:,}",
            f"{s.cpu_microseconds:.1f}",
            f"{s.cpu_microseconds / ours:.1f}",
            f"{s.posts_per_second:,.0f}",
        ]
        for name, s in results.speeds.items()
    ]
    Console().print(Grid(["Contender", "Posts", "CPU µs a post", "Ratio", "Posts a second"], rows))
    click.echo(
        "Every contender's counts of posts and accounts equal a replay's.\n"
        f"The trainer's process added {results.trainer_cpu_microseconds:.1f} CPU µs a post.\n"
        f"Serving again {results.restart_seconds:.1f} s after kill -9, with "
        f"{results.posts_held:,} posts held.\n"
        f"Post to published score at {results.latency_posts_per_second:,.0f} posts a second, "
        f"while retraining: median {results.latency_p50_seconds:.2f} s, "
        f"p99 {results.latency_p99_seconds:.2f} s.\n"
        f"A retraining cycle took {results.retraining_seconds:.1f} s "
        f"(mean of {results.retrainings}).\n"
        f"Peak memory, with the trainer: {results.peak_megabytes:,.0f} MB."
    )
