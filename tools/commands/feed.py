"""The `feed` command."""

from itertools import chain
from typing import Any

import click

from ...models.campaign.schema import Campaign
from . import input_options, options


@click.command("feed")
@input_options.files
@options.campaign
@options.broker
@input_options.speed
@input_options.reading
def command(
    files: tuple[str, ...],
    campaign: Campaign,
    broker: str,
    speed: float | None,
    reading: dict[str, Any],
) -> None:
    """Send archives to the campaign's topic. FILE may be a folder, or - for stdin.

    Feeding a file again is safe: workers count each post once.
    """
    from ...streams.ingest.events import Event
    from ...streams.kafka.cluster import Cluster
    from ..archives import read_archives
    from ..archives.pacing import paced
    from ..kafka.event_producer import EventProducer

    cluster = Cluster.at(broker)
    batches = read_archives(files, **reading)
    # A fault in a file shows before any wait for Kafka. A pipe may be quiet for long.
    first = [] if "-" in files else [next(batches)]
    batches = chain(first, batches)
    sent = 0
    with EventProducer(cluster, campaign) as producer:
        for batch in paced(batches, speed) if speed else batches:
            events = [item for item in batch if type(item) is Event]
            producer.send(events)
            sent += len(events)
    click.echo(f"Sent {sent:,} event{'' if sent == 1 else 's'} to {producer.topic}.")
