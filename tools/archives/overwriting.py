"""Keeps an output from replacing an input, or another output."""

import os
import stat
from collections.abc import Iterable, Sequence
from pathlib import Path

from ...models.campaign.schema import Campaign
from ...models.primitives.errors import InputError
from .provenance import campaign_inputs
from .sources import Source, find_sources

Identity = tuple[int, int]  # Device and inode, which links and other spellings share.
_STDIN, _STDOUT = 0, 1


class Inputs:
    """The files that a run reads: its archives, its campaign, and those that the campaign names."""

    def __init__(
        self,
        archives: Sequence[str | Source],
        campaign: Campaign | None = None,
        campaign_file: Path | None = None,
    ) -> None:
        others = [campaign_file, *(campaign_inputs(campaign) if campaign else ())]
        sources = find_sources(archives)[0] + [Source(str(path), path) for path in others if path]
        # A program may change its folder before it writes.
        self._files = [
            (source.path.absolute() if source.path else _STDIN, source)
            for source in sources
            if source.data is None
        ]

    def protect_from(self, outputs: Iterable[Path | None]) -> None:
        """Raise InputError if one of these outputs is an input, or the same file as another."""
        written: set[Identity | str] = set()
        for output in filter(None, outputs):
            identity = _identity(output)
            if source := self._source_of(identity):
                raise InputError(f"{output} would be overwritten, but {_remedy(source)}")
            if not identity and output.exists():
                continue  # A device, such as /dev/null, loses nothing.
            if (key := identity or os.path.realpath(output)) in written:
                raise InputError(f"{output} is named twice, and would be overwritten.")
            written.add(key)

    def protect_from_stdout(self) -> None:
        """Raise InputError if standard output goes to an input, which would then never end."""
        if source := self._source_of(_identity(_STDOUT)):
            raise InputError(f"The output is redirected to a file, but {_remedy(source)}")

    def _source_of(self, identity: Identity | None) -> Source | None:
        return identity and next((s for at, s in self._files if _identity(at) == identity), None)


def _identity(file: Path | int) -> Identity | None:
    try:
        status = os.stat(file)  # noqa: PTH116
    except OSError:
        return None
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None


def _remedy(source: Source) -> str:
    if source.in_folder:
        return f"it is read as the input {source.name}. Write outside that folder."
    return f"it is read as the input {source.name}. Name another file."
