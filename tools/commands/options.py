"""Options that several commands share."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

import click
from msgspec.structs import replace

from ...models.campaign.file import load_campaign
from ...models.campaign.schema import Campaign, MethodName

if TYPE_CHECKING:
    from ..archives.overwriting import Inputs


class _OutputFile(click.Path):
    """Refuses a missing folder at once, and not after the work is done."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if not Path(value).parent.is_dir():
            self.fail(f"the folder {Path(value).parent} does not exist.", param, ctx)
        return super().convert(value, param, ctx)


OUTPUT_FILE = _OutputFile(dir_okay=False, writable=True, path_type=Path)


def refuse_overwriting(inputs: Iterable[str], outputs: Iterable[Path | None]) -> None:
    """Stop a command whose output would replace one of its inputs, or another output."""
    inputs_of(inputs).protect_from(outputs)


def inputs_of(files: Iterable[str]) -> Inputs:
    """List the files that the running command reads, with its campaign's if it has loaded one."""
    from ..archives.overwriting import Inputs

    return Inputs(list(files), *click.get_current_context().meta.get("campaign", ()))


def read_campaign(path: str) -> Campaign:
    """Load the running command's campaign, which no output may then replace."""
    loaded = load_campaign(path)
    click.get_current_context().meta["campaign"] = loaded, Path(path)
    return loaded


def use_labels(labels: Iterable[str]) -> Campaign:
    """Give the running command's campaign these sheets in place of its own, and return it."""
    meta = click.get_current_context().meta
    loaded, path = meta["campaign"]
    meta["campaign"] = replace(loaded, labels=tuple(labels)), path
    return meta["campaign"][0]


_campaign_option = partial(click.option, default="campaign.toml", show_default=True, metavar="FILE")
campaign = _campaign_option(
    "--campaign",
    callback=lambda context, parameter, path: read_campaign(path),
    help="The campaign file.",
)
campaign_file = _campaign_option(
    "--campaign", "campaign_file", help="The campaign file. A saved result needs none."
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
    """Give a command the dashboard's --host and --port."""
    return _host(_port(command))
