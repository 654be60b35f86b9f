"""The `bench` command, which measures the worker and a replay beside their peers."""

import signal
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click

from . import input_options, options


@click.command("bench")
@click.argument("files", nargs=-1, metavar="[FILE...]")
@click.option("--campaign", metavar="FILE", help="The archive's campaign file.")
@click.option(
    "--posts",
    type=click.IntRange(10_000),
    default=900_000,
    show_default=True,
    help="How many to time the worker on. For each 9, it warms up on 2, and the replay reads 20.",
)
@click.option("--only", type=click.Choice(["worker", "replay"]), help="Run one half alone.")
@click.option(
    "--runs",
    type=click.IntRange(1),
    default=3,
    show_default=True,
    help="How often to run each contender. The figures are medians.",
)
@click.option("--peers/--no-peers", default=True, help="Also run Kafka Streams and Polars.")
@click.option(
    "--latency/--no-latency",
    default=True,
    help="Also measure the worker's restart after kill -9, and its latency.",
)
@options.as_json
@input_options.reading
def command(
    files: tuple[str, ...],
    campaign: str | None,
    posts: int,
    only: str | None,
    runs: int,
    peers: bool,
    latency: bool,
    as_json: bool,
    reading: dict[str, Any],
) -> None:
    """Measure a worker beside Kafka Streams, and a replay beside Polars.

    The posts are made up, or are an archive's. The worker runs on a Kafka of its own. The peers
    need a JDK and the `bench` extra.
    """
    import msgspec

    from ...models.campaign.file import load_campaign
    from ..archives import read_archives
    from ..bench.contenders import Peer
    from ..bench.load import made_up
    from ..bench.printing import print_results, ratios
    from ..bench.replays import require_polars, time_replays
    from ..bench.trials import Trials
    from ..bench.workload import Workload

    if bool(files) != bool(campaign):
        raise click.UsageError("An archive and --campaign go together.")
    streams, replays, say = only != "replay", only != "worker", partial(click.echo, err=True)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that Kafka is stopped too.
    with TemporaryDirectory() as name:
        folder = Path(name)
        # The campaign is copied, so the paths in it must be absolute.
        load = Workload(load_campaign(Path(campaign).absolute()) if campaign else None, folder)
        if peers and replays:
            require_polars()
        peer_command = Peer.compile(folder) if peers and streams else None
        say("Preparing the posts.")
        source = (lambda _: read_archives(files, **reading)) if files else made_up
        load.fill(source, posts, worker=streams, latency=latency, replay=replays)
        worker = Trials(load, folder, say).run(runs, peer_command) if streams else None
        replay = time_replays(load, folder, runs, peers, say) if replays else None
    if as_json:
        figures = {"worker": worker, "replay": replay, "ratios": ratios(worker, replay)}
        click.echo(msgspec.json.encode(figures))
    else:
        print_results(worker, replay)
