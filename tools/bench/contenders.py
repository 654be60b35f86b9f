"""The worker and its peer, as the benchmark sees their processes from outside."""

import json
import os
import subprocess
import time
import urllib.request
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple, Self

import psutil
from prometheus_client.parser import text_string_to_metric_families

from ...models.primitives.errors import FactionwatchError
from ..kafka.local_broker import class_path, free_port, java_program
from .usage import FACTIONWATCH, family

PATIENCE_SECONDS, POLL_SECONDS = 1800, 0.25
ARTIFACTS = "org.apache.kafka:kafka-streams:4.4.0+org.apache.lucene:lucene-analysis-common:10.6.1"
ARTIFACTS_DIGEST = "1109802a97de922a9051daa6d0f357977cb5192a0186caeac0cbcd02769d669f"


class Counts(NamedTuple):
    """Holds how many records a contender has read, and the posts and accounts among them."""

    read: int = 0
    posts: int = 0
    accounts: int = 0


class Contender(ABC):
    """Runs one stream processor as a child process, for as long as it is entered."""

    name: str

    def __init__(self, command: list[Any], folder: Path) -> None:
        self._command, self._log = list(map(str, command)), folder / "log"

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()

    @abstractmethod
    def counts(self) -> Counts:
        """Return what the contender has counted so far."""

    def settled(self) -> bool:
        """Return whether its model has learned from every post so far."""
        return True

    def start(self) -> None:
        """Start the process, or start it again after `kill`."""
        environment, pipe = os.environ | {"FACTIONWATCH_KEY": "benchmark"}, subprocess.PIPE
        with self._log.open("ab") as log:
            self.process = psutil.Popen(
                self._command, bufsize=0, stdin=pipe, stdout=pipe, stderr=log, env=environment
            )

    def kill(self) -> None:
        """End the process and its descendants at once, as kill -9 does."""
        for process in family(self.process):
            with suppress(psutil.Error):
                process.kill()
        self.process.wait()

    def cpu_seconds(self) -> tuple[float, float]:
        """Return the CPU time of the process alone, and of it with its descendants."""
        tree = 0.0
        for process in family(self.process):
            with suppress(psutil.Error):
                tree += sum(process.cpu_times()[:4])
        return sum(self.process.cpu_times()[:2]), tree

    def wait(self, condition: Callable[[], object], pause: float = POLL_SECONDS) -> None:
        """Return once the condition holds, or raise if the process ends or takes too long."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not condition():
            if self.process.poll() is not None or time.monotonic() > deadline:
                said = self._log.read_text(errors="replace").strip().rpartition("\n")[2]
                raise FactionwatchError(f"{self.name} did not finish. {said}")
            time.sleep(pause)


class Peer(Contender):
    """Runs the worker's job on Kafka Streams, with Java's default settings."""

    name = "Kafka Streams"

    @staticmethod
    def compile(folder: Path) -> list[str]:
        """Build the peer in a folder, and return the command that runs it."""
        java, javac = java_program("java"), java_program("javac")
        if not (java and javac):
            raise FactionwatchError(
                "The Kafka Streams peer needs a JDK, 25 or later. Install one, as with `apt "
                "install openjdk-25-jdk-headless` or `brew install openjdk@25`, or add --no-peers."
            )
        jars = class_path(Peer.name, ARTIFACTS, ARTIFACTS_DIGEST, "add --no-peers")
        source = Path(__file__).with_name("StreamsPeer.java")
        command = [javac, "--release", "25", "-cp", jars, "-d", folder, source]
        if (done := subprocess.run(command, capture_output=True, text=True)).returncode:
            raise FactionwatchError(f"The peer needs a JDK, 25 or later. javac said: {done.stderr}")
        # RocksDB unpacks its library into the temporary folder, and a killed peer leaves it there.
        options = [f"-Djava.io.tmpdir={folder}", "-cp", f"{folder}{os.pathsep}{jars}"]
        return [java, "--enable-native-access=ALL-UNNAMED", *options, "StreamsPeer"]

    def counts(self) -> Counts:
        """Ask the peer for its counts."""
        with suppress(BrokenPipeError):
            self.process.stdin.write(b"\n")
        return Counts(*map(int, self.process.stdout.readline().split()))


class Worker(Contender):
    """Runs a factionwatch worker, and reads it through its HTTP API."""

    name = "factionwatch"

    def __init__(self, campaign_file: Path, broker: str, folder: Path) -> None:
        self._port = free_port()
        options = ["--campaign", campaign_file, "--broker", broker, "--port", self._port]
        super().__init__([*FACTIONWATCH, "worker", *options, "--state", folder / "state"], folder)

    def counts(self) -> Counts:
        """Return the counts in the worker's summary, or zeros until it serves one."""
        return counts_in(summary) if (summary := self._summary()) else Counts()

    def settled(self) -> bool:
        """Return whether the newest model has been trained on, and has scored, every post."""
        return bool((summary := self._summary()) and summary["model"]["settled"])

    def metric(self, name: str) -> float:
        """Return the sum of a Prometheus metric over all its labels."""
        families = text_string_to_metric_families(fetch(self._port, "/metrics"))
        return sum(s.value for f in families for s in f.samples if s.name == f"factionwatch_{name}")

    def _summary(self) -> dict[str, Any] | None:
        return json.loads(fetch(self._port, "/api/summary") or "null")


def fetch(port: int, path: str) -> str:
    """Return what a dashboard on this machine answers, or nothing while it does not."""
    token = os.environ.get("FACTIONWATCH_TOKEN")
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    request = urllib.request.Request(f"http://127.0.0.1:{port}{path}", headers=headers)
    try:
        with urllib.request.urlopen(request) as reply:
            return reply.read().decode()
    except OSError:
        return ""


def counts_in(summary: dict[str, Any]) -> Counts:
    """Return a summary's counts. Posts that it has removed are among them, as a peer keeps all."""
    posts = summary["posts"]
    distinct = posts["counted"] + posts["removed"]
    read = distinct + posts["duplicate"] + sum(posts["skipped"].values())
    return Counts(read, distinct, summary["accounts"]["seen"])
