"""Model versions on the models topic, in chunks that fit a Kafka record."""

from collections.abc import Iterator

from msgspec import Struct, field

from ...models.primitives import codec
from ..training.model_version import ModelVersion

CHUNK_BYTES = 4 * 2**20


class Chunk(Struct):
    """Holds one piece of an encoded model version."""

    version_id: int = field(name="release")
    number: int
    count: int
    data: bytes


def chunked(version: ModelVersion) -> Iterator[tuple[bytes, bytes]]:
    """Yield a model version's keys and values. Keys repeat, so compaction leaves the newest."""
    data = codec.encode(version)
    starts = range(0, len(data), CHUNK_BYTES)
    for number, start in enumerate(starts):
        chunk = Chunk(version.id, number, len(starts), data[start : start + CHUNK_BYTES])
        yield str(number).encode(), codec.encode(chunk)


class ModelReader:
    """Puts model versions together again from the records of the models topic."""

    def __init__(self) -> None:
        self._cache: dict[int, Chunk] = {}

    def add(self, value: bytes) -> ModelVersion | None:
        """Return a model version when its last chunk comes."""
        chunk = codec.decode(value, Chunk)
        self._cache[chunk.number] = chunk
        own = [c.data for _, c in sorted(self._cache.items()) if c.version_id == chunk.version_id]
        return codec.decode(b"".join(own), ModelVersion) if len(own) == chunk.count else None
