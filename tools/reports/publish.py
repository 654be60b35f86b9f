"""Shows a report in the terminal, as JSON or as a page."""

from pathlib import Path

import click
import msgspec
from rich.console import Console

from ...streams.pages.document import Document, Note
from ..evaluation.comparison import Evaluation
from ..evaluation.training import Training
from ..terminal.grid import printable
from ..terminal.sections import section_lines
from .page import write_page


def publish(
    document: Document, result: Evaluation | Training, as_json: bool, page: Path | None
) -> None:
    """Print the result as JSON or the document as tables, and write any page."""
    if page:
        command = "train" if isinstance(result, Training) else "evaluate"
        write_page(page, command, document, result.provenance)
    if as_json:
        click.echo(msgspec.json.encode(result))
        for part in document.sections[0].parts:
            if isinstance(part, Note):
                Console(stderr=True, soft_wrap=True).print(printable(part.text))
        return
    console = Console()
    if not console.is_terminal:
        console.width = 160
    console.print(printable(document.title, "bold"))
    for section in document.sections:
        for line in section_lines(section):
            console.print(line)
