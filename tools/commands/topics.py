"""The `topics` command."""

import click

from ...models.campaign.schema import Campaign
from . import options


@click.command("topics")
@options.campaign
@options.broker
@click.option("--create", is_flag=True, help="Create the missing topics, and mend the others.")
def command(campaign: Campaign, broker: str, create: bool) -> None:
    """Print the Kafka commands that create a campaign's topics, or create them.

    Workers do this themselves, except on a cluster where they may not.
    """
    import shlex
    from contextlib import closing

    from ...streams.kafka.cluster import Cluster
    from ...streams.kafka.layout import create_missing, mend
    from ...streams.kafka.topics import Topics

    cluster, topics = Cluster.at(broker), Topics(campaign)
    if not create:
        for name, layout in topics.layouts.items():
            words = ["kafka-topics.sh", "--bootstrap-server", ",".join(cluster.servers), "--create"]
            words += ["--topic", name, "--partitions", str(layout.partitions)]
            words += [
                word for pair in layout.settings.items() for word in ("--config", "=".join(pair))
            ]
            click.echo(shlex.join(words))
        return
    with cluster.explained(), closing(cluster.admin()) as admin:
        created = [f"Created {name}." for name in create_missing(admin, topics.layouts)]
        findings = mend(admin, topics.layouts, overrule=True, unread=[topics.posts, topics.packs])
    for line in created + findings.changed + findings.left:
        click.echo(line)
    click.echo(f"The topics of {topics.posts} are ready.")
