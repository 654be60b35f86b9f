"""What someone needs to repeat a result."""

import hashlib
import shlex
import sys
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

import msgspec
import tomli_w
from msgspec import Struct

from ...models.campaign.schema import Campaign
from .sources import find_sources


class Input(Struct):
    name: str
    bytes: int | None  # None, like the digest, for a pipe.
    sha256: str | None


class Provenance(Struct):
    version: str
    command: str
    inputs: list[Input]
    campaign: str | None  # As TOML, with every default filled in.


def provenance(files: Sequence[str], campaign: Campaign | None = None) -> Provenance:
    """Folders are left out of every path, since a report is made to be passed on."""
    paths = [source.path for source in find_sources(files)[0]]
    if campaign and campaign.model:
        paths.append(Path(campaign.model))
        campaign = msgspec.structs.replace(campaign, model=Path(campaign.model).name)
    return Provenance(
        version("factionwatch"),
        shlex.join(["factionwatch", *map(_without_folder, sys.argv[1:])]),
        list(map(_describe, paths)),
        campaign and tomli_w.dumps(_without_blanks(msgspec.to_builtins(campaign))),
    )


def _describe(path: Path | None) -> Input:
    if not path or not path.is_file():
        return Input(_readable(path.name) if path else "stdin", None, None)
    with path.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    return Input(_readable(path.name), path.stat().st_size, digest)


def _without_folder(argument: str) -> str:
    option, equals, value = argument.partition("=") if argument[:2] == "--" else ("", "", argument)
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
