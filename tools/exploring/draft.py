"""Writes a commented campaign file from the camps that were found."""

import json
import textwrap
from collections.abc import Sequence

from ..terminal.quoting import one_line
from .findings import Camp

_HEAD = """\
# A factionwatch campaign, drafted by `factionwatch explore`. It runs as it is.
# A camp is a group of accounts that tag, mention and repost the same things. That may be a side,
# but also a country or a pastime. Rename each camp that is a side, and delete the others.
"""
_SEEDS = """\
# Seeds are hashtags, @accounts or words that only supporters would use. An @account stands for its
# own posts and for reposts of them. Keep about as many for each faction. To see who uses a term:
#   factionwatch explore POSTS --campaign THIS_FILE --term "#tag"
"""


def draft(
    name: str,
    camps: Sequence[Camp],
    languages: Sequence[str],
    window_hours: float | None,
    notes: Sequence[str],
) -> str:
    """Return the campaign as TOML."""
    parts = [_HEAD + "".join(map(_comment, notes)) + f"name = {_value(name)}\n"]
    parts.append(
        "# Keep posts in these languages, and those whose language is unknown.\n"
        + (f"languages = {_value(languages)}\n" if languages else '# languages = ["en"]\n')
    )
    parts.append(
        "# The trailing window, in which recent shares are measured.\n"
        + (f"window_hours = {window_hours:g}\n" if window_hours else "# window_hours = 24\n")
    )
    return "\n".join([*parts, _SEEDS, *map(_faction, camps)])


def _faction(camp: Camp) -> str:
    marks = ", ".join(mark.term for mark in camp.marks)
    about = f"{camp.accounts:,} accounts, of which these seeds reach {camp.reach:.0%}."
    seeds = "".join(
        f"    {_value(seed.term)},  # {seed.accounts:,} accounts, {seed.purity:.0%} of this camp\n"
        for seed in camp.seeds
    )
    # No post is quoted, since a campaign file is often shared and a post may be deleted.
    comments = _comment(about) + _comment(f"Its marks: {marks}")
    return f"[factions.{_value(camp.name)}]\n{comments}seeds = [\n{seeds}]\n"


def _comment(text: str) -> str:
    return "".join(f"# {line}\n" for line in textwrap.wrap(one_line(text, 2000), 98))


def _value(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)  # For text and lists of it, JSON is also TOML.
