"""The arguments and options of every command that reads archives."""

import functools
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from ...models.campaign.schema import MethodName
from ...models.primitives.errors import InputError
from . import options

if TYPE_CHECKING:
    from ..library.result import Result

files = click.argument("files", nargs=-1, required=True, metavar="FILE...")


def _speed(context: click.Context, parameter: click.Parameter, speed: float | None) -> float | None:
    if speed is not None and not speed > 0:
        raise click.BadParameter("give a number above 0, such as 60 for an hour a minute.")
    return speed


speed = click.option(
    "--speed",
    type=float,
    metavar="X",
    callback=_speed,
    help="Play the posts by their own times, X times as fast.",
)


def _columns(context: click.Context, parameter: click.Parameter, pairs: tuple[str, ...]) -> dict:
    from ...streams.ingest.formats.columns import FIELDS

    columns = {}
    for pair in pairs:
        field, _, name = (part.strip() for part in pair.partition("="))
        if field.lower() not in FIELDS or not name:
            raise click.BadParameter(
                f"write FIELD=NAME, where FIELD is one of {', '.join(FIELDS)}."
            )
        columns[field.lower()] = name
    return columns


def reading(command: Callable[..., Any]) -> Callable[..., Any]:
    """Give a command the reading options as one value, for `read_archives(files, **reading)`."""

    @click.option(
        "--column",
        "columns",
        multiple=True,
        metavar="FIELD=NAME",
        callback=_columns,
        help="The column that holds a field, such as text=body. May be repeated.",
    )
    @click.option(
        "--dates",
        type=click.Choice(["day-first", "month-first"]),
        help="How to read 01/02/2027, where the file does not show it.",
    )
    @click.option("--encoding", metavar="NAME", help="Of text that is not Unicode.")
    @functools.wraps(command)
    def gathered(columns: dict, dates: str | None, encoding: str | None, **others: Any) -> Any:
        return command(reading={"columns": columns, "dates": dates, "encoding": encoding}, **others)

    return gathered


def saved_result(
    files: tuple[str, ...], campaign_file: str, method: MethodName | None, *, people: bool = False
) -> Result | None:
    """Open the saved result that a command was given in place of archives, if it was."""
    from ..archives.provenance import without_folders
    from ..library.result import load
    from ..library.saved import is_saved_result

    if not (path := next(filter(is_saved_result, files), None)):
        return None
    if len(files) > 1:
        raise InputError(f"{path} is a saved result, which cannot be mixed with other files.")
    result, context = load(path, people=people), click.get_current_context()
    asked = saved = result.campaign
    if context.get_parameter_source("campaign_file") is not ParameterSource.DEFAULT:
        asked = without_folders(options.read_campaign(campaign_file)).with_method(saved.method)
    if asked.with_method(method) != saved:
        raise InputError(
            f"{path} was saved with another campaign or method. Leave out --campaign and "
            "--method, or replay the archive."
        )
    return result
