"""The `watch` command."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import TYPE_CHECKING

import click

from ...models.campaign.schema import Campaign
from . import options

if TYPE_CHECKING:
    from ...streams.results.summary import Summary

# Workers send a heartbeat every two seconds, and a score every sixty at least.
QUIET_SECONDS, UNPUBLISHED_SECONDS = 20, 80


@click.command("watch")
@options.campaign
@options.broker
@options.as_json
@click.option("--once", is_flag=True, help="Print the newest summary and end.")
def command(campaign: Campaign, broker: str, as_json: bool, once: bool) -> None:
    """Show the scores topic as a live table."""
    import msgspec

    from ..terminal.table import headline, show_live

    summaries = islice(_summaries(campaign, broker), 1 if once else None)
    with suppress(KeyboardInterrupt):
        if as_json:
            for summary in summaries:
                click.echo(msgspec.json.encode(summary))
        else:
            show_live(map(headline, summaries))


def _summaries(campaign: Campaign, broker: str) -> Iterator[Summary]:
    import time

    import msgspec

    from ...streams.kafka.cluster import Cluster
    from ...streams.kafka.topics import Topics
    from ...streams.results.summary import read_summary

    cluster, topics = Cluster.at(broker), Topics(campaign)
    topics.create(cluster, [topics.scores])
    newest, flagged = None, False
    with cluster.reading(topics.scores) as reader, cluster.reading(topics.reports) as heartbeats:
        reader.skip_to_newest()
        click.echo(f"Reading {topics.scores}, which the workers write.", err=True)
        while True:
            records = reader.poll()
            newest = records[-1] if records else newest
            stale = newest and newest.timestamp / 1000 < time.time() - QUIET_SECONDS
            if newest and stale and newest.timestamp / 1000 > time.time() - UNPUBLISHED_SECONDS:
                stale = heartbeats.last_written() < time.time() - QUIET_SECONDS
            if newest and (records or (stale and not flagged)):
                flagged = stale
                with suppress(msgspec.DecodeError):
                    summary = read_summary(newest.value or b"")
                    if stale:
                        summary.notes.insert(0, f"No worker has published since {summary.time}.")
                    yield summary
