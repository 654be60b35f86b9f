"""What `commands.py` and `library.py` share: their options, their posts and their table."""

import argparse
import csv
import json
import re
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import chdir
from pathlib import Path

from factionwatch.tools.bench.usage import FACTIONWATCH, Usage, measure
from factionwatch.tools.demo.simulation import CAMPAIGN_FILE

SIZES = {"small": 1000, "usual": 100_000, "ten-times": 1_000_000}
ARCHIVE, CAMPAIGN, TEXT = "posts.jsonl", "campaign.toml", "puffins and tolls"

Wanted = Callable[[str], object]
Cells = Iterator[tuple[str, str]]  # Each row's name, and its figures at one size.


def cell(usage: Usage) -> str:
    return f"{usage.seconds:.2f} s, {usage.megabytes:,.0f} MB"


def saved_result(*, people: bool = False) -> str:
    """Return the name of the archive's saved result, which is made on first use."""
    if not Path(name := "saved-with-people" if people else "saved").exists():
        measure([*FACTIONWATCH, "replay", ARCHIVE, "--save", name, *["--save-people"] * people])
    return name


def coded_sheet() -> str:
    """Return the name of a sheet of 100 accounts with their true labels, made on first use."""
    if not (path := Path("coded.csv")).exists():
        measure([*FACTIONWATCH, "sample", ARCHIVE, "--out", path])
        with path.open(encoding="utf-8-sig", newline="") as file:
            rows = {row["account"]: row for row in csv.DictReader(file)}
        with Path(ARCHIVE).open("rb") as file:
            for post in map(json.loads, file):
                rows.get(post["author"], {})["label"] = post["label"]
        with path.open("w", encoding="utf-8", newline="") as file:
            writer = csv.DictWriter(file, list(next(iter(rows.values()))))
            writer.writeheader()
            writer.writerows(rows.values())
    return path.name


def tabulate(description: str, column: Callable[[Wanted], Cells]) -> None:
    """Run `column` at each size, in a folder with that many posts, and print a Markdown table."""
    parser = argparse.ArgumentParser(description=description)
    names = ", ".join(f"{name} ({size:,})" for name, size in SIZES.items())
    parser.add_argument("--sizes", nargs="+", default=list(SIZES), help=f"Posts, or {names}.")
    parser.add_argument("--rows", default="", help="A regular expression for the rows to time.")
    options, table = parser.parse_args(), {}
    sizes = [SIZES.get(size) or int(size) for size in options.sizes]
    for size in sizes:
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            Path(CAMPAIGN).write_text(CAMPAIGN_FILE.read_text())
            _write_posts(size)
            for name, figures in column(re.compile(options.rows).search):
                table.setdefault(name, {})[size] = figures
                print(f"{size:,} posts, {name}: {figures}", file=sys.stderr)
    print("| |", " | ".join(f"{size:,} posts" for size in sizes), "|")
    print("|---" * (len(sizes) + 1) + "|")
    for name, cells in table.items():
        print(f"| `{name}` |", " | ".join(cells.get(size, "") for size in sizes), "|")


def _write_posts(count: int) -> None:
    # Imported here, so that the process of a Python call does not start with Arrow in memory.
    from factionwatch.streams.ingest.formats import encode_event
    from factionwatch.tools.bench.load import made_up

    with Path(ARCHIVE).open("wb") as file:
        for batch in made_up(count):
            file.writelines(encode_event(post) + b"\n" for post in batch)
