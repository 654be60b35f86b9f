"""A contender's process, as the benchmark sees it from outside."""

import json
import os
import subprocess
import sys
import time
import urllib.request
from abc import ABC, abstractmethod
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import psutil
from prometheus_client.parser import text_string_to_metric_families

from ...models.primitives.errors import FactionwatchError
from ..kafka.local_broker import free_port

PATIENCE_SECONDS = 1800


class Counts(NamedTuple):
    """Holds how many records a contender has read, and the posts and accounts among them."""

    read: int = 0
    posts: int = 0
    accounts: int = 0


class Contender(ABC):
    """Runs one stream processor as a child process, and measures it from outside."""

    def __init__(self, arguments: list[Any]) -> None:
        self._command = [sys.executable, "-Wignore", "-P", "-m", *map(str, arguments)]
        self.start()

    @abstractmethod
    def counts(self) -> Counts:
        """Return what the contender has counted so far."""

    def start(self) -> None:
        """Start the process, or start it again after `kill`."""
        environment = os.environ | {"FACTIONWATCH_KEY": "benchmark"}
        self.process = psutil.Popen(self._command, stdout=subprocess.DEVNULL, env=environment)

    def kill(self) -> None:
        """End the process at once, as kill -9 does."""
        if self.process.poll() is None:
            self.process.kill()
        self.process.wait()

    def cpu_seconds(self) -> float:
        """Return the CPU time that the process has used, without its children's."""
        times = self.process.cpu_times()
        return times.user + times.system

    def wait(self, condition: Callable[[], object]) -> None:
        """Return once the condition holds, or raise if the process ends or takes too long."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not condition():
            if self.process.poll() is not None or time.monotonic() > deadline:
                raise FactionwatchError(f"{' '.join(self._command[4:6])} did not finish.")


class Peer(Contender):
    """Runs one of the stream processors that the worker is compared with."""

    def __init__(self, name: str, broker: str, topic: str, folder: Path) -> None:
        self._counts = np.memmap(folder / "counts", np.int64, "w+", shape=len(Counts._fields))
        super().__init__([f"{__package__}.peers", name, broker, topic, folder])

    def counts(self) -> Counts:
        """Return the counts that the peer last wrote to its shared file."""
        time.sleep(0.2)
        return Counts(*self._counts.tolist())


class Worker(Contender):
    """Runs a factionwatch worker, and reads it through its HTTP API."""

    def __init__(self, campaign_file: Path, broker: str, folder: Path) -> None:
        self._port = free_port()
        self.peak_bytes = 0  # The worker's and its trainer's memory together.
        options = ["--campaign", campaign_file, "--broker", broker, "--port", self._port]
        arguments = ["factionwatch.tools.cli", "worker", *options, "--state", folder / "state"]
        super().__init__(arguments)

    def counts(self) -> Counts:
        """Return the counts in the worker's summary, or zeros until it serves one."""
        if not (summary := self.summary()):
            return Counts()
        return Counts(received(summary), summary["posts"]["counted"], summary["accounts"]["seen"])

    def summary(self) -> dict[str, Any] | None:
        """Fetch the worker's summary, if it serves one, and note its memory on the way."""
        time.sleep(0.2)
        family = [self.process, *self.process.children()]
        self.peak_bytes = max(self.peak_bytes, sum(p.memory_info().rss for p in family))
        return json.loads(self._get("/api/summary") or "null")

    def settled(self) -> bool:
        """Return whether the newest model has been trained on, and has scored, every post."""
        summary = self.summary()
        return bool(summary and summary["model"]["settled"])

    def metric(self, name: str) -> float:
        """Return the sum of a Prometheus metric over all its labels."""
        families = text_string_to_metric_families(self._get("/metrics"))
        return sum(s.value for f in families for s in f.samples if s.name == f"factionwatch_{name}")

    def _get(self, path: str) -> str:
        try:
            with urllib.request.urlopen(f"http://127.0.0.1:{self._port}{path}") as reply:
                return reply.read().decode()
        except OSError:
            return ""


def received(summary: dict[str, Any]) -> int:
    """Return how many posts a summary accounts for, whether counted, duplicate or removed."""
    return sum(summary["posts"][name] for name in ("counted", "duplicate", "removed"))
