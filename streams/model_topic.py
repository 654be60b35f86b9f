"""Releases on the models topic, in chunks that fit a Kafka record."""

from collections.abc import Iterator

from msgspec import Struct

from ..models import codec
from .release import Release

CHUNK_BYTES = 4 * 2**20


class Chunk(Struct):
    release: int
    number: int
    count: int
    data: bytes


def chunked(release: Release) -> Iterator[tuple[bytes, bytes]]:
    """Yield keys and values. Keys repeat, so compaction leaves the newest release."""
    data = codec.encode(release)
    starts = range(0, len(data), CHUNK_BYTES)
    for number, start in enumerate(starts):
        chunk = Chunk(release.id, number, len(starts), data[start : start + CHUNK_BYTES])
        yield str(number).encode(), codec.encode(chunk)


class ReleaseReader:
    def __init__(self) -> None:
        self._chunks: dict[int, Chunk] = {}

    def add(self, value: bytes) -> Release | None:
        """Return a release when its last chunk comes."""
        chunk = codec.decode(value, Chunk)
        self._chunks[chunk.number] = chunk
        own = [c.data for _, c in sorted(self._chunks.items()) if c.release == chunk.release]
        return codec.decode(b"".join(own), Release) if len(own) == chunk.count else None
