"""What tests share: running the command, waiting, and requirements that CI may not skip."""

import os
import subprocess
import sys
import time
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
FACTIONWATCH = str(Path(sys.executable).with_name("factionwatch"))
TREES = """
name = "Trees"
languages = ["en"]

[factions.Oak]
seeds = ["#voteoak"]

[factions.Elm]
seeds = ["#voteelm"]
"""


def run(*arguments, stdin=None, **options):
    """Run the installed command as a user would."""
    command = [FACTIONWATCH, *map(str, arguments)]
    return subprocess.run(command, input=stdin, capture_output=True, encoding="utf-8", **options)


def lacking(what):
    """Skip a test whose requirement is missing, except in CI, where that is a failure."""
    if os.environ.get("CI"):
        pytest.fail(what)
    pytest.skip(what)


def eventually(condition, seconds=60, explain=lambda: ""):
    """Return the condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still false after {seconds} s {explain()}"
        time.sleep(0.1)
    return value
