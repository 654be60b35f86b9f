"""The `inspect` command: shows how archives are read."""

import sys
from typing import Any

import click

from . import input_options, options


@click.command("inspect")
@input_options.files
@input_options.reading
def command(files: tuple[str, ...], reading: dict[str, Any]) -> None:
    """Print the events that archives yield, one plain event a line.

    What was skipped, and why, goes to stderr. FILE may be a folder, or - for stdin.
    """
    from ...streams.ingest.events import Event
    from ...streams.ingest.formats import encode_event
    from ..archives import read_archives

    options.inputs_of(files).protect_from_stdout()
    for batch in read_archives(files, **reading, progress=not sys.stdout.isatty()):
        lines = [encode_event(item) for item in batch if type(item) is Event]
        sys.stdout.buffer.write(b"\n".join([*lines, b""]))
        sys.stdout.buffer.flush()
