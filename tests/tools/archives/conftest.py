import pytest

from factionwatch.tools.archives import read_archives


@pytest.fixture
def read(tmp_path):
    """Save each content as a file, under a name that says nothing of its format, and read them."""

    def read(*contents, **options):
        paths = [tmp_path / f"file{number}" for number in range(len(contents))]
        for path, content in zip(paths, contents, strict=True):
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        return [item for batch in read_archives(paths, **options) for item in batch]

    return read


@pytest.fixture
def small_chunks(monkeypatch):
    """Put the edges of reads inside every record."""
    monkeypatch.setattr("factionwatch.tools.archives.unpacking.CHUNK_BYTES", 23)
