"""What a process and all its descendants cost in time and memory."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any, Self

import msgspec
import psutil

from ...models.primitives.errors import FactionwatchError

FACTIONWATCH = [sys.executable, "-Wignore", "-P", "-m", "factionwatch.tools.cli"]
SAMPLE_SECONDS, SHARING_SECONDS = 0.05, 0.5


class Usage(msgspec.Struct):
    """Holds what one job cost."""

    seconds: float
    cpu_seconds: float
    megabytes: float  # At the peak.


class Meter:
    """Samples the tree of processes under one, from a thread, for as long as it is entered."""

    def __init__(self, pid: int) -> None:
        self._root, self._done = psutil.Process(pid), threading.Event()
        self._cpu: dict[psutil.Process, float] = {}
        self._shared: dict[psutil.Process, int] = {}
        self._thread = threading.Thread(target=self._watch, daemon=True)
        self._sharing_due = self._peak = 0.0

    def __enter__(self) -> Self:
        self._started = time.monotonic()
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._seconds = time.monotonic() - self._started
        self._done.set()
        self._thread.join()
        self._sample()

    @property
    def usage(self) -> Usage:
        """The time that it was entered for, the tree's CPU time and its peak memory."""
        return Usage(self._seconds, sum(self._cpu.values()), self._peak / 1e6)

    def _watch(self) -> None:
        self._sample()
        while not self._done.wait(SAMPLE_SECONDS):
            self._sample()

    def _sample(self) -> None:
        """Sum the proportional set sizes, so that a page which processes share counts once.

        Those are slow to read, so in between they are taken to move as the resident sizes do.
        """
        tree, total = family(self._root), 0
        if set(tree) != self._shared.keys() or time.monotonic() > self._sharing_due:
            self._shared = {process: _shared_bytes(process) for process in tree}
            self._sharing_due = time.monotonic() + SHARING_SECONDS
        for process in tree:
            with suppress(psutil.Error):
                self._cpu[process] = sum(process.cpu_times()[:2])
                total += max(0, process.memory_info().rss - self._shared[process])
        self._peak = max(self._peak, total)


def family(root: psutil.Process) -> list[psutil.Process]:
    """Return a process and its descendants, or nothing once it has gone."""
    try:
        return [root, *root.children(recursive=True)]
    except psutil.Error:
        return []


def _shared_bytes(process: psutil.Process) -> int:
    try:
        memory = process.memory_full_info()
    except psutil.Error:
        return 0
    return memory.rss - getattr(memory, "pss", memory.rss)  # Only Linux has it.


def measure(command: Sequence[Any]) -> tuple[Usage, bytes]:
    """Run a command to its end, and return what it cost and the start of what it printed."""
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        process = subprocess.Popen(list(map(str, command)), stdout=output, stderr=errors)
        try:
            with Meter(process.pid) as meter:
                _, status, counted = os.wait4(process.pid, 0)
        finally:
            process.kill()
        output.seek(0)
        errors.seek(0)
        if status:
            said = errors.read().decode(errors="replace").strip().rpartition("\n")[2]
            raise FactionwatchError(f"A measured command failed. {said}")
        usage = meter.usage
        # The system's count is exact, but leaves out any descendant that nobody waited for.
        usage.cpu_seconds = max(usage.cpu_seconds, counted.ru_utime + counted.ru_stime)
        return usage, output.read(10**7)


def replayed(*arguments: Any) -> tuple[Usage, dict[str, Any]]:
    """Run `factionwatch replay`, and return what it cost and its summary."""
    usage, output = measure([*FACTIONWATCH, "replay", *arguments, "--json"])
    return usage, json.loads(output)


def median_of(runs: Iterable[Any]) -> Any:
    """Return a struct like those given, with the median of each field."""
    runs = list(runs)
    return type(runs[0])(
        *map(statistics.median_low, zip(*map(msgspec.structs.astuple, runs), strict=True))
    )
