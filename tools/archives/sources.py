"""Finds the files to read, and opens each as a stream of uncompressed bytes."""

import bz2
import codecs
import gzip
import io
import lzma
import os
import sys
import zlib
from collections.abc import Iterator, Sequence, Sized
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

from ...models.primitives.errors import InputError

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

CHUNK_BYTES = 2**20
SAVED_RESULT = b"FWRESULT"  # How the file that `replay --save` writes begins.
_SUFFIXES = {".json", ".jsonl", ".ndjson", ".csv", ".tsv", ".tab", ".txt", ".parquet", ".pq"}
_COMPRESSED = {".gz", ".bz2", ".zst", ".zstd", ".xz"}
_OPENERS: dict[bytes, Any] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\x28\xb5\x2f\xfd": zstd.open,
    b"\x50\x2a\x4d\x18": zstd.open,  # pzstd begins with a frame to skip.
    b"\xfd7zXZ": lzma.open,
}


class AmbiguousError(InputError):
    """The file holds posts, but can be read in more than one way."""


@dataclass(frozen=True)
class Source:
    """One thing to read: a file, standard input, or posts that are already in memory."""

    name: str
    path: Path | None  # None for standard input, and for `data`.
    in_folder: bool = False
    data: Any = None  # A data frame, or an iterable of dicts.

    @property
    def repeatable(self) -> bool:
        """Whether it can be read a second time, as a pipe or a generator cannot."""
        if self.data is None:
            return self.size is not None
        return isinstance(self.data, Sized)

    @property
    def size(self) -> int | None:
        """The size in bytes, or None if it is not a file."""
        return self.path.stat().st_size if self.path and self.path.is_file() else None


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
            inside = [
                file
                for file in sorted(path.rglob("*"))
                if file.is_file() and not any(p[0] in "._" for p in file.relative_to(path).parts)
            ]
            known = {
                file for file in inside if file.suffix.lower() in _SUFFIXES | _COMPRESSED | {""}
            }
            if not known:
                raise InputError(
                    f"{name} holds no file that ends in {', '.join(sorted(_SUFFIXES))}."
                )
            sources += [Source(str(file), file, in_folder=True) for file in sorted(known)]
            left_out += [file for file in inside if file not in known]
        elif path.exists():
            sources.append(Source(name, path))
        else:
            raise InputError(f"{name}: No such file or directory. Check the path.")
    return sources, left_out


class Stream(io.RawIOBase):
    """Counts the bytes taken from a file, and never waits for more than a pipe has ready."""

    def __init__(self, descriptor: int) -> None:
        self.position = 0
        self.compressed = False
        self.damage = ""  # Why decompression stopped early, if it did.
        self._descriptor = descriptor
        self._ahead = b""

    def readable(self) -> bool:
        return True

    def read(self, size: int = -1) -> bytes:
        data, self._ahead = self._ahead[:size], self._ahead[size:]
        data = data or os.read(self._descriptor, size)
        self.position += len(data)
        return data

    def chunks(self) -> Iterator[bytes]:
        """Yield the content a piece at a time, decompressed if need be."""
        while len(self._ahead) < 8 and (more := os.read(self._descriptor, 8)):
            self._ahead += more
        opener = next((o for magic, o in _OPENERS.items() if self._ahead.startswith(magic)), None)
        if not opener:
            yield self.read(CHUNK_BYTES) + self.read(CHUNK_BYTES)
            yield from iter(lambda: self.read(CHUNK_BYTES), b"")
            return
        self.compressed = True
        # A decompressor gives a little at a time, and loses it if a larger read fails.
        parts, size = [], 0
        try:
            with opener(self) as file:
                while part := file.read1(CHUNK_BYTES):
                    parts.append(part)
                    if (size := size + len(part)) >= CHUNK_BYTES:
                        yield b"".join(parts)
                        parts, size = [], 0
        except (EOFError, OSError, zlib.error, lzma.LZMAError, zstd.ZstdError) as error:
            self.damage = str(error)
        yield b"".join(parts)


@contextmanager
def opened(source: Source) -> Iterator[Stream]:
    """Open a file or standard input for reading."""
    with ExitStack() as stack:
        file = stack.enter_context(source.path.open("rb")) if source.path else sys.stdin
        yield Stream(file.fileno())


def as_utf_8(first: bytes, rest: Iterator[bytes], encoding: str | None) -> Iterator[bytes]:
    """Recode a file as UTF-8, if its byte order mark or the user names another encoding."""
    if first.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        encoding = "utf-16"
    chunks = chain([first.removeprefix(codecs.BOM_UTF8)], rest)
    return map(str.encode, codecs.iterdecode(chunks, encoding, "replace")) if encoding else chunks
