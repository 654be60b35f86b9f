"""Records what someone needs to repeat a result."""

import hashlib
import shlex
import sys
from collections.abc import Sequence
from itertools import pairwise, starmap
from pathlib import Path

import msgspec
import tomli_w
from msgspec import Struct

from ...models.campaign.schema import Campaign
from .sources import Source, find_sources


class Input(Struct):
    """Identifies one file that was read."""

    name: str
    bytes: int | None  # None, like the digest, for a pipe or posts in memory.
    sha256: str | None


class Provenance(Struct):
    """Says which release, command, files and campaign gave a result."""

    version: str
    command: str
    inputs: list[Input]
    campaign: str | None  # As TOML, with every default filled in.


def provenance(
    files: Sequence[str | Source], campaign: Campaign | None = None, call: str | None = None
) -> Provenance:
    """Describe a run. `call` stands for the command line, where a program called the library.

    Folders are left out of every path, since a report is made to be passed on.
    """
    from importlib.metadata import version  # Slow to import, and rarely needed.

    sources = find_sources(files)[0]
    if campaign:
        sources += [Source(path.name, path) for path in campaign_inputs(campaign)]
        campaign = without_folders(campaign)
    return Provenance(
        version("factionwatch"),
        call or shlex.join(["factionwatch", *starmap(_without_folder, pairwise(sys.argv))]),
        list(map(_describe, sources)),
        campaign and tomli_w.dumps(_without_blanks(msgspec.to_builtins(campaign))),
    )


def campaign_inputs(campaign: Campaign) -> list[Path]:
    """Return the files that a campaign names."""
    return [Path(name) for name in (campaign.model, *campaign.sheets) if name]


def without_folders(campaign: Campaign) -> Campaign:
    """Return the campaign with nothing that tells where on this machine its files are."""
    model = campaign.model and _readable(Path(campaign.model).name)
    labels = tuple(_readable(Path(sheet).name) for sheet in campaign.sheets)
    return msgspec.structs.replace(campaign, model=model, labels=labels)


def _describe(source: Source) -> Input:
    if not (path := source.path) or not path.is_file():
        return Input(_readable(path.name if path else source.name), None, None)
    with path.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    return Input(_readable(path.name), path.stat().st_size, digest)


def _without_folder(before: str, argument: str) -> str:
    option, equals, value = argument.partition("=") if argument[:2] == "--" else ("", "", argument)
    if (option or before) in ("--column", "--label"):  # A column's name may hold a slash.
        return _readable(argument)
    return _readable(option + equals + (Path(value).name or value))


def _readable(name: str) -> str:
    return name.encode(errors="replace").decode()


def _without_blanks(table: dict) -> dict:
    """TOML has no null. An empty table stays, since a region may have nothing but its name."""
    return {
        key: _without_blanks(value) if isinstance(value, dict) else value
        for key, value in table.items()
        if value not in (None, (), []) and not (value == {} and key in ("results", "polls"))
    }
