import json
import tomllib
from datetime import UTC, datetime

import pytest

import factionwatch
from factionwatch.tools.demo.simulation import CAMPAIGN_FILE, Simulation
from support import TREES

START = datetime(2026, 3, 1, tzinfo=UTC).timestamp()


@pytest.fixture
def trees():
    return tomllib.loads(TREES)


@pytest.fixture(scope="session")
def island_posts():
    """Made-up posts as dicts, more than one batch of them."""
    return [
        {"id": p.id, "author": p.author, "time": p.time, "text": p.text, "location": p.location}
        for p in Simulation().posts(12_000, START, START + 3 * 86400, 0.6)
    ]


@pytest.fixture(scope="session")
def island_file(island_posts, tmp_path_factory):
    path = tmp_path_factory.mktemp("private-folder") / "posts.jsonl"
    path.write_text("\n".join(map(json.dumps, island_posts)))
    return path


@pytest.fixture(scope="session")
def island(island_file):
    return factionwatch.replay(island_file, CAMPAIGN_FILE)
