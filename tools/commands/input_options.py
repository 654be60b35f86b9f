"""The arguments and options of every command that reads archives."""

import functools
from collections.abc import Callable
from typing import Any

import click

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


def _encoding(context: click.Context, parameter: click.Parameter, name: str | None) -> str | None:
    try:
        b"  ".decode(name or "utf-8", "replace")
    except (LookupError, UnicodeError):
        raise click.BadParameter("name a text encoding, such as cp1252 or utf-16-le.") from None
    return name


def reading(command: Callable[..., Any]) -> Callable[..., Any]:
    """Passes the command one value, `reading`, for `read_archives(files, **reading)`."""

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
    @click.option(
        "--encoding", metavar="NAME", callback=_encoding, help="Of text that is not Unicode."
    )
    @functools.wraps(command)
    def gathered(columns: dict, dates: str | None, encoding: str | None, **others: Any) -> Any:
        return command(reading={"columns": columns, "dates": dates, "encoding": encoding}, **others)

    return gathered
