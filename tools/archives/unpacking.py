"""Opens a source as a stream of uncompressed bytes."""

import bz2
import codecs
import gzip
import io
import lzma
import os
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from compression import zstd
from contextlib import contextmanager, nullcontext
from functools import partial
from itertools import chain
from typing import Any

from .sources import Source

CHUNK_BYTES = 2**20
DAMAGE = (
    EOFError, OSError, zlib.error, lzma.LZMAError, zstd.ZstdError, zipfile.BadZipFile,
    tarfile.TarError,
)  # fmt: skip
_MEMBER_BYTES = 2**14  # A read that meets damage is lost whole.
# Reddit's dumps are made with --long=31, which zstd reads only if it is told to.
_open_zstd = partial(zstd.open, options={zstd.DecompressionParameter.window_log_max: 31})
_OPENERS: dict[bytes, Any] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\x28\xb5\x2f\xfd": _open_zstd,
    b"\x50\x2a\x4d\x18": _open_zstd,  # pzstd begins with a frame to skip.
    b"\xfd7zXZ": lzma.open,
}


class Stream(io.RawIOBase):
    """Counts the bytes taken from a file, and never waits for more than a pipe has ready."""

    def __init__(self, take: Callable[[int], bytes], packed: bool) -> None:
        self.position = 0
        self.compressed = packed
        self.damage = ""  # Why decompression stopped early, if it did.
        self._take = take
        self._ahead = b""

    def readable(self) -> bool:
        """Tell `io` that the stream can be read."""
        return True

    def read(self, size: int = -1) -> bytes:
        """Return the next bytes, or none at the end."""
        data, self._ahead = self._ahead[:size], self._ahead[size:]
        data = data or self._take(size)
        self.position += len(data)
        return data

    read1 = read

    def chunks(self) -> Iterator[bytes]:
        """Yield the content a piece at a time, decompressed if need be."""
        parts, size = [], 0
        try:
            while len(self._ahead) < 8 and (more := self._take(8)):
                self._ahead += more
            opener = next((o for m, o in _OPENERS.items() if self._ahead.startswith(m)), None)
            if not (opener or self.compressed):
                yield self.read(CHUNK_BYTES) + self.read(CHUNK_BYTES)
                yield from iter(lambda: self.read(CHUNK_BYTES), b"")
                return
            self.compressed = True
            # A decompressor gives a little at a time, and loses it if a larger read fails.
            with (opener or nullcontext)(self) as file:
                while part := file.read1(CHUNK_BYTES):
                    parts.append(part)
                    if (size := size + len(part)) >= CHUNK_BYTES:
                        yield b"".join(parts)
                        parts, size = [], 0
        except DAMAGE as error:
            if not self.compressed:
                raise
            self.damage = str(error) or "it ends early"
        yield b"".join(parts)


@contextmanager
def opened(source: Source) -> Iterator[Stream]:
    """Open a file, a container's member or standard input for reading."""
    with source.open() as file:
        if source.depth:
            yield Stream(lambda size: file.read(min(size, _MEMBER_BYTES)), packed=True)
        else:
            yield Stream(partial(os.read, file.fileno()), packed=False)


class Chunks(io.RawIOBase):
    """Makes pieces of bytes into a file, for the libraries that want one."""

    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks = filter(None, chunks)
        self._piece = io.BytesIO()

    def read(self, size: int = -1) -> bytes:
        """Return the next bytes, or none at the end."""
        if not (data := self._piece.read(size)):
            self._piece = io.BytesIO(next(self._chunks, b""))
        return data or self._piece.read(size)


def as_utf_8(first: bytes, rest: Iterator[bytes], encoding: str | None) -> Iterator[bytes]:
    """Recode a file as UTF-8, if its byte order mark or the user names another encoding."""
    if first.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        encoding = "utf-16"
    chunks = chain([first.removeprefix(codecs.BOM_UTF8)], rest)
    return map(str.encode, codecs.iterdecode(chunks, encoding, "replace")) if encoding else chunks
