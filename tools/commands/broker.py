"""The `broker` command."""

import signal
from contextlib import suppress
from pathlib import Path

import click

from ...models.primitives.errors import FactionwatchError


@click.command("broker")
@click.option("--port", type=click.IntRange(1, 65535), default=9092, show_default=True)
@click.option(
    "--dir",
    "folder",
    type=click.Path(file_okay=False, path_type=Path),
    default="kafka-data",
    show_default=True,
    help="Where Kafka keeps its topics.",
)
def command(port: int, folder: Path) -> None:
    """Run a one-node Apache Kafka on loopback, and print `ready` when it is.

    It needs Java 25. The first run downloads 45 MB from Maven Central.
    """
    from ..kafka.local_broker import LocalBroker

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    broker = LocalBroker(port, folder)
    click.echo(f"Starting Kafka at {broker.address}", err=True)
    try:
        with suppress(KeyboardInterrupt):
            broker.start()
            click.echo("ready")
            status = broker.wait()
            raise FactionwatchError(f"Kafka ended with status {status}: see {folder}/broker.log")
    finally:
        broker.stop()
