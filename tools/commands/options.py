"""Options that several commands share."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, get_args

import click

from ...models.campaign.file import load_campaign
from ...models.campaign.schema import Campaign, MethodName


class _OutputFile(click.Path):
    """Refuses a missing folder at once, and not after the work is done."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if not Path(value).parent.is_dir():
            self.fail(f"the folder {Path(value).parent} does not exist.", param, ctx)
        return super().convert(value, param, ctx)


OUTPUT_FILE = _OutputFile(dir_okay=False, writable=True, path_type=Path)


def refuse_overwriting(inputs: Iterable[str], outputs: Iterable[Path | None]) -> None:
    campaign_file = click.get_current_context().meta.get("campaign_file")
    taken = {Path(name).resolve() for name in (*inputs, campaign_file) if name}
    for output in filter(None, outputs):
        if output.resolve() in taken:
            raise click.UsageError(f"{output} is named twice, and would be overwritten.")
        taken.add(output.resolve())


def _load(context: click.Context, parameter: click.Parameter, path: str) -> Campaign:
    context.meta["campaign_file"] = path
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
report = click.option("--report", type=OUTPUT_FILE, help="Write one self-contained HTML page.")
_host = click.option(
    "--host",
    default="127.0.0.1",
    show_default=True,
    help="Where the dashboard listens. Off loopback it needs FACTIONWATCH_TOKEN.",
)
_port = click.option("--port", type=click.IntRange(0, 65535), default=6066, show_default=True)


def address(command: Callable[..., None]) -> Callable[..., None]:
    return _host(_port(command))
