"""Options that several commands share."""

from pathlib import Path
from typing import get_args

import click

from ...models.campaign import Campaign, MethodName
from ...models.campaign_file import load_campaign

OUTPUT_FILE = click.Path(dir_okay=False, writable=True, path_type=Path)


def _load(context: click.Context, parameter: click.Parameter, path: str) -> Campaign:
    return load_campaign(path)


campaign = click.option(
    "--campaign",
    default="campaign.toml",
    show_default=True,
    metavar="FILE",
    callback=_load,
    help="The campaign file.",
)
method = click.option(
    "--method", type=click.Choice(get_args(MethodName)), help="Instead of the campaign's method."
)
broker = click.option(
    "--broker",
    default="127.0.0.1:9092",
    show_default=True,
    envvar="FACTIONWATCH_BROKER",
    metavar="HOST:PORT",
    help="Kafka's address. TLS and SASL settings come from FACTIONWATCH_KAFKA_* variables.",
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON instead of a table.")
