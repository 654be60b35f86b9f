"""The `forget` command."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from ...models.campaign.schema import Campaign
from ...models.primitives.errors import FactionwatchError, InputError
from . import options

if TYPE_CHECKING:
    from ...streams.kafka.cluster import Cluster


@click.command("forget")
@click.argument("accounts", nargs=-1, required=True, metavar="ACCOUNT...")
@options.campaign
@options.broker
@click.option(
    "--state",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="A collector's state folder on this machine.  [default: the user's state folder]",
)
@click.option(
    "--wait",
    type=click.FloatRange(0),
    default=30,
    show_default=True,
    metavar="SECONDS",
    help="How long to wait for running workers to answer.",
)
def command(
    accounts: tuple[str, ...], campaign: Campaign, broker: str, state: Path | None, wait: float
) -> None:
    """Erase accounts from the workers and collectors, and refuse their later posts.

    ACCOUNT is the author's id as `inspect` prints it: a number on X, a DID on Bluesky.
    """
    from ...streams.kafka.cluster import Cluster
    from ..collectors.forgetting import announce, default_folder, erase_in_folder
    from ..kafka.closing import close_accounts

    authors = list(dict.fromkeys(account.strip() for account in accounts))
    if not all(author and author.isprintable() for author in authors):
        raise InputError("An ACCOUNT is empty or unprintable. Give the id that `inspect` prints.")
    cluster = Cluster.at(broker)
    for line in erase_in_folder(state or default_folder(), campaign, authors):
        click.echo(line)
    _check_campaign(cluster, campaign)
    erased = close_accounts(cluster, campaign, authors, wait)
    for author in authors:
        click.echo(f"{author}: {_outcome(erased.get(author), campaign.posts_topic)}")
    try:
        announce(cluster, campaign, authors)
    except FactionwatchError as error:
        raise FactionwatchError(
            f"Collectors on other machines have not been told, so run this again. {error}"
        ) from None


def _check_campaign(cluster: Cluster, campaign: Campaign) -> None:
    """A campaign file that names the wrong topic must not seem to have erased anything."""
    from contextlib import closing

    from ...streams.kafka.identity_topic import SUFFIX, campaign_topics, read_identity

    topic = campaign.posts_topic
    if read_identity(cluster, topic + SUFFIX)[0]:
        return
    known = [other for other in campaign_topics(cluster) if other != topic]
    problem = f"No worker has run a campaign on the topic {topic}."
    if known:
        problem += f" If the name has changed, set `topic` to one of: {', '.join(known[:20])}."
    with cluster.explained(), closing(cluster.admin()) as admin:
        if topic not in admin.list_topics():
            raise InputError(f"{problem} Nothing was erased from Kafka.")
    click.echo(problem, err=True)


def _outcome(posts: int | None, topic: str) -> str:
    if posts is None:
        return (
            f"no worker has answered yet. The request waits in {topic}, and a worker must read it "
            "before that topic's retention ends, which is usually in three days."
        )
    if posts:
        return f"erased {posts:,} post{'' if posts == 1 else 's'}. Later ones will be refused."
    return (
        "nothing matched, as the workers hold no post of this author id. A screen name is not an "
        "id. Later posts under it will be refused."
    )
