import json

import pytest

from support import run


@pytest.mark.usefixtures("broker")
def test_every_contender_runs_and_gives_the_replays_counts():
    done = run("bench", "--posts", "10000", "--json")
    assert done.returncode == 0, done.stderr
    results = json.loads(done.stdout)
    speeds = {name: speed["posts"] for name, speed in results["speeds"].items()}
    assert speeds == {"factionwatch": 8000, "Textbook Faust": 8000, "Quix Streams": 8000}
    assert results["posts_held"] == 10_000
    assert results["retrainings"] >= 1
