"""The `forget` command."""

import click

from ...models.campaign.schema import Campaign
from ...models.primitives.errors import InputError
from . import options


@click.command("forget")
@click.argument("accounts", nargs=-1, required=True, metavar="ACCOUNT...")
@options.campaign
@options.broker
def command(accounts: tuple[str, ...], campaign: Campaign, broker: str) -> None:
    """Erase accounts from the workers, and refuse their later posts.

    ACCOUNT is the author's id as `inspect` prints it: a number on X, a DID on Bluesky.
    """
    from ...streams.ingest.events import Event
    from ...streams.kafka.cluster import Cluster
    from ..kafka.event_producer import EventProducer

    authors = [account.strip() for account in accounts]
    if not all(author and author.isprintable() for author in authors):
        raise InputError("An ACCOUNT is empty or unprintable. Give the id that `inspect` prints.")
    with EventProducer(Cluster.at(broker), campaign) as producer:
        producer.send([Event(kind="close", author=author) for author in authors])
    click.echo(
        f"Sent to {campaign.posts_topic}. Workers will erase what they hold under exactly these "
        "author ids. A screen name is not an id.",
        err=True,
    )
