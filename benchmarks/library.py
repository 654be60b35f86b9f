"""Times the Python API on made-up posts, and prints a Markdown table of CPU seconds.

python benchmarks/library.py [POSTS...]
"""

import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pandas as pd

import factionwatch
from factionwatch.streams.ingest.formats import encode_event
from factionwatch.tools.bench.load import made_up
from factionwatch.tools.demo.simulation import CAMPAIGN_FILE


def measure(size: int, folder: Path) -> dict[str, float]:
    """Return the CPU time of each call on this many posts."""
    seconds = {}

    def timed(name: str, call: Callable[..., Any], *arguments: Any) -> Any:
        started = time.process_time()
        answer = call(*arguments)
        seconds[name] = time.process_time() - started
        return answer

    archive, saved = folder / "posts.jsonl", folder / "saved.result"
    with archive.open("wb") as file:
        file.writelines(encode_event(post) + b"\n" for batch in made_up(size) for post in batch)
    frame = pd.read_json(archive, lines=True, dtype=False)
    timed("`replay` of a file", factionwatch.replay, archive, CAMPAIGN_FILE)
    result = timed("`replay` of a pandas frame", factionwatch.replay, frame, CAMPAIGN_FILE)
    timed("`accounts.to_pandas()`", lambda: result.accounts.to_pandas())
    timed("`posts.to_pandas()`", lambda: result.posts.to_pandas())
    timed("`save`", result.save, saved)
    timed("`load`, then `classify`", lambda: factionwatch.load(saved).classify("puffins"))
    return seconds


if __name__ == "__main__":
    sizes = list(map(int, sys.argv[1:])) or [1000, 30_000, 300_000]
    with tempfile.TemporaryDirectory() as folder:
        measure(100, Path(folder))  # So that no figure includes the imports.
        columns = [measure(size, Path(folder)) for size in sizes]
    print("| |", " | ".join(f"{size:,} posts" for size in sizes), "|")
    print("|---" * (len(sizes) + 1) + "|")
    for name in columns[0]:
        print(f"| {name} |", " | ".join(f"{column[name]:.2f} s" for column in columns), "|")
