"""The `collect` command."""

import re
import time
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ...models.campaign.schema import Campaign
from ...models.primitives.errors import FactionwatchError, InputError
from . import options

if TYPE_CHECKING:
    from ..collectors.source import Source


_UNITS = {"m": 60, "h": 3600, "d": 86400}
_EARLIEST = 1_136_073_600  # 2006, before any of the platforms.


def _since(_context: click.Context, _option: click.Parameter, value: str | None) -> float | None:
    from ...streams.ingest.formats.fields import UnreadableError
    from ...streams.ingest.formats.times import seconds

    if value is None:
        return None
    ago = re.fullmatch(r"(\d{1,6}(?:\.\d+)?) ?([mhd])", value.strip().lower())
    try:
        since = time.time() - float(ago[1]) * _UNITS[ago[2]] if ago else seconds(value)
    except UnreadableError:
        since = None
    if since is None or not _EARLIEST <= since <= time.time():
        raise click.BadParameter("give a past time, such as 12h, 3d or 2027-01-02T10:00Z.")
    return since


@click.group("collect")
def command() -> None:
    """Collect the live posts that match a campaign, until stopped.

    They go to the campaign's topic, or to a file with --output.
    """


def _collector(function: Callable[..., None]) -> Callable[..., None]:
    output = click.option(
        "--output",
        "-o",
        type=click.Path(dir_okay=False, allow_dash=True),
        help="Append plain events to this file, or - for stdout, instead of the topic.",
    )
    state = click.option(
        "--state",
        type=click.Path(file_okay=False, path_type=Path),
        help="Keeps the cursor and what was forwarded.  [default: the user's state folder]",
    )
    since = click.option(
        "--since",
        metavar="TIME",
        callback=_since,
        help="At the first start, also fetch posts from this time on, such as 12h or 2027-01-02.",
    )
    return options.campaign(options.broker(output(state(since(function)))))


@command.command()
@click.option(
    "--url",
    default="wss://jetstream2.us-east.bsky.network/subscribe",
    show_default=True,
    help="For Jetstream v2, end it in /xrpc/network.bsky.jetstream.subscribeEvents.",
)
@_collector
def bluesky(url: str, campaign: Campaign, **destination: Any) -> None:
    """From Jetstream. It needs no key."""
    from ..collectors.bluesky import Bluesky

    _refuse_bare_handles(campaign)
    _collect(Bluesky(url), "bluesky", campaign, **destination)


def _refuse_bare_handles(campaign: Campaign) -> None:
    """Such an account's posts would be passed over, and cannot be fetched later."""
    lists = [keywords for f in campaign.factions.values() for keywords in (f.seeds, f.against)]
    for keywords in (*lists, campaign.neutral):
        handles = [word for word in keywords if re.fullmatch(r"@[^@:]+\.[^@:]+", word.strip())]
        if len(handles) > sum(word.strip().lower().startswith("@did:") for word in keywords):
            raise InputError(
                f"Jetstream gives no handles, so no post would match {', '.join(handles)}. Add "
                "each account's permanent id to the same list, as in @did:plc:abc123."
            )


@command.command()
@click.option("--url", required=True, help="The server on which the token's account is.")
@_collector
def mastodon(url: str, campaign: Campaign, **destination: Any) -> None:
    """From a server's public and hashtag feeds. Set FACTIONWATCH_MASTODON_TOKEN.

    The server hides what the token's account has blocked, muted or filtered by language, which
    biases the shares. Use an account that is kept for collecting.
    """
    from ..collectors.mastodon import Mastodon

    source = Mastodon(url, campaign)
    # Deletes name a post by a number that is the server's own.
    _collect(source, f"mastodon.{source.url.raw_host}", campaign, **destination)


@command.command()
@click.option("--url", default="https://api.x.com", show_default=True)
@_collector
def x(url: str, campaign: Campaign, **destination: Any) -> None:
    """From the filtered stream, paid by the post. Set FACTIONWATCH_X_TOKEN.

    X's developer terms forbid inferring or storing a user's political affiliation.
    """
    from ..collectors.x import X

    _collect(X(url, campaign), "x", campaign, **destination)


def _collect(
    source: Source,
    name: str,
    campaign: Campaign,
    broker: str,
    output: str | None,
    state: Path | None,
    since: float | None,
) -> None:
    import asyncio
    import signal
    import sqlite3
    from contextlib import closing

    from ...streams.kafka.cluster import Cluster
    from ..archives.originals import key
    from ..collectors.collector import Collector
    from ..collectors.forgetting import Requests, default_folder
    from ..collectors.outbox import open_state
    from ..collectors.sinks import FileSink, TopicSink

    file = None if output in (None, "-") else Path(output).resolve()
    # What went to one place has not gone to another.
    place = "topic" if output is None else f"{key(str(file)):x}" if file else "stdout"
    folder = state or default_folder()
    path = folder / f"{campaign.posts_topic}.{name}.{place}.sqlite"

    async def run(collector: Collector) -> None:
        stop = asyncio.Event()
        for number in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(number, stop.set)
        await collector.run(stop)

    cluster = None if output else Cluster.at(broker)
    with (
        closing(open_state(path)) as database,
        closing(TopicSink(cluster, campaign) if cluster else FileSink(file)) as sink,
    ):
        click.echo(f"Keeping state in {path}", err=True)
        requests = Requests(path, campaign, cluster)
        try:
            asyncio.run(run(Collector(source, campaign, database, sink, requests, since)))
        except sqlite3.Error as error:
            raise FactionwatchError(f"Cannot write {path} ({error}). Check the disk.") from None
