"""The `worker` command."""

from pathlib import Path

import click

from ...models.campaign.schema import Campaign
from . import options


@click.command("worker")
@options.campaign
@options.broker
@click.option(
    "--state",
    type=click.Path(file_okay=False, path_type=Path),
    default="state",
    show_default=True,
    help="This worker's own folder for its RocksDB tables.",
)
@options.address
def command(campaign: Campaign, broker: str, state: Path, host: str, port: int) -> None:
    """Run one worker: agents, retraining, the dashboard and metrics.

    Start more, with the same FACTIONWATCH_KEY, to share the load.
    """
    from ...streams.kafka.cluster import Cluster
    from ...streams.worker.lifecycle import run_worker

    run_worker(campaign, Cluster.at(broker), state.resolve(), host, port)
