"""Shows a summary at a Python prompt and in a notebook, in the command's own words."""

import io
from html import escape

from rich.console import Console, Group
from rich.table import Table
from rich.text import Text

from ...streams.results.summary import Summary
from ..terminal.table import headline
from .table import html_table


def as_text(summary: Summary) -> str:
    """Write the shares, the verdict and the notes as plain text."""
    text = io.StringIO()
    Console(file=text, width=100, color_system=None, force_jupyter=False).print(headline(summary))
    return text.getvalue().rstrip()


def as_html(summary: Summary) -> str:
    """Write the shares, the verdict and the notes as HTML."""
    return f'<div class="tex2jax_ignore mathjax_ignore">{_html(headline(summary))}</div>'


def _html(part: object) -> str:
    if isinstance(part, Group):
        return "".join(map(_html, part.renderables))
    if isinstance(part, Table):
        rows = zip(*(column.cells for column in part.columns), strict=True)
        return html_table([column.header for column in part.columns], rows)
    text, stressed = escape(str(part)), isinstance(part, Text) and part.style
    return f"<p><strong>{text}</strong></p>" if stressed else f"<p>{text}</p>"
