"""Shows a summary at a Python prompt and in a notebook, in the command's own words."""

import io
from html import escape

from rich.console import Console, Group
from rich.text import Text

from ...streams.pages.markup import isolated
from ...streams.results.summary import Summary
from ..terminal.grid import Grid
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
    if isinstance(part, Grid):
        return html_table(part.header, part.rows)
    text, stressed = escape(isolated(str(part))), isinstance(part, Text) and part.style
    return f"<p><strong>{text}</strong></p>" if stressed else f"<p>{text}</p>"
