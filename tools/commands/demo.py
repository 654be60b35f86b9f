"""The `demo` command: a fictional campaign, beside its known truth."""

import signal
import sys
from contextlib import suppress
from itertools import chain

import click


@click.command("demo")
@click.option(
    "--seconds",
    type=click.FloatRange(0, 86400),
    default=60,
    show_default=True,
    help="How long the ten simulated days take.",
)
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="The dashboard's port.")
@click.option(
    "--broker",
    metavar="HOST:PORT",
    help="Send the posts to Kafka instead, for workers to read, and go on until stopped.",
)
def command(seconds: float, port: int, broker: str | None) -> None:
    """Play a fictional referendum through the real pipeline, beside its known truth.

    Opinion swings half-way, the camps draw apart, and a brigade pastes a slogan. Some accounts
    are news feeds or off topic. On a terminal the dashboard stays up until Ctrl-C.
    """
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        _send(seconds, broker) if broker else _play(seconds, port)


def _play(seconds: float, port: int) -> None:
    from rich.console import Group

    from ...models.campaign.file import load_campaign
    from ...streams.engine import Engine
    from ..demo.simulation import CAMPAIGN_FILE, CONTEXT, Simulation
    from ..demo.story import Truth, hours
    from ..library.playback import Playback, dashboard
    from ..terminal.table import headline, show_live

    campaign, truth, watched = load_campaign(CAMPAIGN_FILE), Truth(), sys.stdout.isatty()
    playback = Playback(Engine(campaign))
    with dashboard(playback, "127.0.0.1", port) as address:
        click.echo(f"All posts are made up. The dashboard is at {address}", err=True)
        posts = map(truth.add, hours(Simulation(context=CONTEXT), seconds))
        show_live(
            Group(
                headline(summary, {"Truth": truth.shares(), "Truth, 24 h": truth.shares(24)}),
                truth.sentence(),
            )
            for count, summary in enumerate(playback.play(posts, campaign.retrain_seconds))
            if watched or summary.model.settled or count % 10 == 0
        )
        if watched:
            click.echo(f"The dashboard stays at {address}. Press Ctrl-C to stop.", err=True)
            signal.pause()


def _send(seconds: float, broker: str) -> None:
    import time

    from ...models.campaign.file import load_campaign
    from ...streams.kafka.cluster import Cluster
    from ..demo.simulation import CAMPAIGN_FILE, CONTEXT, Simulation
    from ..demo.story import ever_after, hours
    from ..kafka.event_producer import EventProducer

    campaign, seed = load_campaign(CAMPAIGN_FILE), int(time.time())
    simulation = Simulation(seed, CONTEXT)
    with EventProducer(Cluster.at(broker), campaign) as producer:
        click.echo(
            f"Sending made-up posts. Start workers with --campaign {CAMPAIGN_FILE}", err=True
        )
        for posts in chain(hours(simulation, seconds, seed), ever_after(simulation)):
            producer.send(posts)
