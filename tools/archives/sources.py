"""Finds the files to read, in folders and in zip files."""

import re
import sys
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence, Sized
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path, PurePath, PurePosixPath
from typing import IO, Any

from ...models.primitives.errors import InputError

SAVED_RESULT = b"FWRESULT"  # How the file that `replay --save` writes begins.
X_POSTS = re.compile(r"(?:community-)?tweets?(?:-part\d+)?\.js")  # In X's account archive.
X_CONTEXT = ("account.js", "profile.js", "note-tweet.js")
_SUFFIXES = {
    ".json", ".jsonl", ".ndjson", ".csv", ".tsv", ".tab", ".txt", ".parquet", ".pq", ".xlsx"
}  # fmt: skip
_PACKED = {".gz", ".bz2", ".zst", ".zstd", ".xz", ".zip", ".tar", ".tgz"}


class AmbiguousError(InputError):
    """The file holds posts, but can be read in more than one way."""


@dataclass(frozen=True)
class Source:
    """One thing to read: a file, a container's member, standard input, or posts in memory."""

    name: str
    path: Path | None  # None unless it is a file of its own.
    in_folder: bool = False
    data: Any = None  # A data frame, or an iterable of dicts.
    member: tuple[zipfile.ZipFile, zipfile.ZipInfo] | None = None
    stream: IO[bytes] | None = None  # A member that can be read only once, as in a tar file.
    sheet: Callable[[], IO[bytes]] | None = None  # Opens a workbook's sheet as CSV.
    depth: int = 0  # How many containers it lies within.

    @property
    def repeatable(self) -> bool:
        """Whether it can be read a second time, as a pipe or a generator cannot."""
        if self.data is None:
            return self.size is not None or self.sheet is not None
        return isinstance(self.data, Sized)

    @property
    def size(self) -> int | None:
        """The size in bytes, or None if it is not a file."""
        if self.member:
            return self.member[1].file_size
        return self.path.stat().st_size if self.path and self.path.is_file() else None

    @property
    def file_name(self) -> str:
        """The name without its folders."""
        return PurePath(self.name).name

    def beside(self, file_name: str) -> Source | None:
        """Return the file of this name in the same folder, if there is one."""
        name = self.name.removesuffix(self.file_name) + file_name
        if self.member:
            archive, own = self.member
            info = archive.NameToInfo.get(str(PurePosixPath(own.filename).with_name(file_name)))
            return info and replace(self, name=name, member=(archive, info))
        path = self.path and self.path.with_name(file_name)
        return replace(self, name=name, path=path) if path and path.is_file() else None

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """Open it for reading, as it is stored."""
        if self.member:
            try:
                file = self.member[0].open(self.member[1])
            except (RuntimeError, zipfile.BadZipFile, OSError, ValueError) as error:
                cause = "it needs a password" if self.member[1].flag_bits & 1 else error
                raise InputError(
                    f"{self.name}: cannot be unpacked ({cause}). Unpack it, and name the folder."
                ) from None
        elif self.sheet:
            file = self.sheet()
        else:
            file = (
                self.path.open("rb") if self.path else nullcontext(self.stream or sys.stdin.buffer)
            )
        with file as opened:
            yield opened


def find_sources(files: Sequence[str | Source]) -> tuple[list[Source], list[Path]]:
    """List what there is to read, and the files in folders that are left out for their names."""
    sources, left_out = [], []
    for given in files:
        name = given.name if isinstance(given, Source) else str(given)
        path = Path(name)
        if isinstance(given, Source):
            sources.append(given)
        elif name == "-":
            sources.append(Source("stdin", None))
        elif path.is_dir():
            known, others = sort_out(f.relative_to(path) for f in path.rglob("*") if f.is_file())
            if not known:
                raise InputError(
                    f"{name} holds no file that ends in {', '.join(sorted(_SUFFIXES))}."
                )
            sources += [Source(str(path / file), path / file, in_folder=True) for file in known]
            left_out += [path / file for file in others]
        elif path.exists():
            sources.append(Source(name, path))
        else:
            raise InputError(f"{name}: No such file or directory. Check the path.")
    return sources, left_out


def sort_out[Name: PurePath](files: Iterable[Name]) -> tuple[list[Name], list[Name]]:
    """Part a folder's files into archives and others. Hidden files are in neither list."""
    known, others = [], []
    shown = sorted(f for f in files if not any(p.startswith((".", "_", "~$")) for p in f.parts))
    # The rest of X's archive is its viewer, its pictures, and private matter such as messages.
    data = {file.parent for file in shown if X_POSTS.fullmatch(file.name)}
    viewers = {folder.with_name("assets") for folder in data if folder.name == "data"}
    for file in shown:
        if file.parent in data and (X_POSTS.fullmatch(file.name) or file.name in X_CONTEXT):
            known.append(file)
        elif viewers and not viewers.isdisjoint(file.parents):
            continue
        elif file.suffix.lower() in _SUFFIXES | _PACKED | {""}:
            known.append(file)
        elif not (file.suffix == ".js" or file.parent.name.endswith("_media")) or not data:
            others.append(file)
    return known, others
