import click

from ...models.campaign import Campaign
from ...models.errors import InputError
from . import options


@click.command("forget")
@click.argument("accounts", nargs=-1, required=True, metavar="ACCOUNT...")
@options.campaign
@options.broker
def command(accounts: tuple[str, ...], campaign: Campaign, broker: str) -> None:
    """Erase accounts from the workers, and refuse their later posts.

    ACCOUNT is the author's id as `inspect` prints it: a number on X, a DID on Bluesky.
    """
    from ...streams.events import Event
    from ...streams.kafka import Cluster
    from ..sender import Sender

    authors = [account.strip() for account in accounts]
    if not all(author and author.isprintable() for author in authors):
        raise InputError("An ACCOUNT is empty or unprintable. Give the id that `inspect` prints.")
    with Sender(Cluster.at(broker), campaign) as sender:
        sender.send([Event(kind="close", author=author) for author in authors])
    click.echo(
        f"Sent to {campaign.posts_topic}. Workers will erase what they hold under exactly these "
        "author ids. A screen name is not an id.",
        err=True,
    )
