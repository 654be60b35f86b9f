"""A one-node Apache Kafka on loopback, run from its Maven artifacts."""

import hashlib
import os
import secrets
import shutil
import socket
import subprocess
import time
import uuid
from base64 import urlsafe_b64encode
from contextlib import closing, suppress
from functools import cache
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path

from ...models.primitives.errors import FactionwatchError
from ...streams.kafka.cluster import Cluster

ARTIFACTS = "org.apache.kafka:kafka_2.13:4.4.0+org.slf4j:slf4j-simple:2.0.20"
# jgo checks nothing that it downloads. This is the SHA-256 of the jars' own SHA-256s, by name.
ARTIFACTS_DIGEST = "43762e6c316fd495f9053fb25200812e71ead284d80ac21cfb594b1f958da6a0"
START_SECONDS = 120


class BrokerUnavailableError(FactionwatchError):
    """Says that Java or Kafka's artifacts cannot be had."""


class LocalBroker:
    """Runs Kafka as a child process, with its data in one folder."""

    def __init__(self, port: int, folder: Path, settings: dict[str, object] | None = None) -> None:
        self.address = f"127.0.0.1:{port}"
        self._port = port
        self.folder = folder.resolve()
        self._settings = settings or {}
        self._process: subprocess.Popen[Any] | None = None

    def start(self) -> None:
        """Start Kafka and return once it answers. What the folder already holds is kept."""
        java = java_command()
        free_port(self._port)
        self.folder.mkdir(parents=True, exist_ok=True)
        properties, log = self.folder / "server.properties", self.folder / "broker.log"
        properties.write_text(self._properties(), encoding="ascii", errors="backslashreplace")
        with log.open("ab") as output:
            streams = {"stdout": output, "stderr": output, "cwd": self.folder}
            if not (self.folder / "data" / "meta.properties").exists():
                cluster_id = urlsafe_b64encode(b"\0" + uuid.uuid4().bytes[1:]).decode().rstrip("=")
                tool = ["kafka.tools.StorageTool", "format", "-t", cluster_id, "-c", properties]
                subprocess.run([*java, *tool], check=False, **streams)
            self._process = subprocess.Popen([*java, "kafka.Kafka", properties], **streams)
        deadline = time.monotonic() + START_SECONDS
        while not self.answers():
            if self._process.poll() is not None or time.monotonic() > deadline:
                self.kill()
                raise FactionwatchError(f"Kafka did not start. It needs Java 25: see {log}")
            time.sleep(0.2)

    def wait(self) -> int:
        """Wait until Kafka ends, and return its exit status."""
        return self._process.wait() if self._process else 0

    def stop(self) -> None:
        """Shut Kafka down, and kill it if that takes too long."""
        if self._process:
            self._process.terminate()
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(30)
        self.kill()

    def kill(self) -> None:
        """End Kafka at once, as a crash would."""
        if self._process:
            self._process.kill()
            self._process.wait()

    def answers(self) -> bool:
        """Return whether Kafka is ready for clients."""
        try:
            socket.create_connection(("127.0.0.1", self._port)).close()
            with closing(Cluster([self.address], {}).admin()) as admin:
                return bool(admin.describe_cluster()["brokers"])
        except OSError, FactionwatchError:
            return False

    def _properties(self) -> str:
        controller = f"127.0.0.1:{free_port()}"
        settings = {
            "process.roles": "broker,controller",
            "node.id": 1,
            "controller.quorum.voters": f"1@{controller}",
            "controller.listener.names": "CONTROLLER",
            "listeners": f"PLAINTEXT://{self.address}",
            "log.dirs": "data",
            "offsets.topic.replication.factor": 1,
            "offsets.topic.num.partitions": 1,
            "transaction.state.log.replication.factor": 1,
            "transaction.state.log.min.isr": 1,
            "group.initial.rebalance.delay.ms": 0,
            "broker.heartbeat.interval.ms": 500,
            "broker.session.timeout.ms": 4000,
        } | self._settings
        settings["listeners"] = f"{settings['listeners']},CONTROLLER://{controller}"
        return "".join(f"{key}={value}\n" for key, value in settings.items())


def free_port(port: int = 0) -> int:
    """Return this port if it is free, or by default any that is."""
    # The system could hand one of its own ports to someone else while the server restarts.
    for _ in range(0 if port else 20):
        with suppress(FactionwatchError):
            return free_port(10_000 + secrets.randbelow(22_000))
    try:
        with socket.create_server(("127.0.0.1", port)) as probe:
            return probe.getsockname()[1]
    except OSError as error:
        raise FactionwatchError(f"Cannot use port {port}: {error}. Choose another.") from None


@cache
def java_command() -> list[str]:
    """Return the command that runs a class of Kafka's, downloading Kafka if need be."""
    if not (java := java_program("java")):
        raise BrokerUnavailableError(
            "Kafka needs Java 25. Install it, as with `apt install openjdk-25-jre-headless` or "
            "`brew install openjdk@25`."
        )
    # The quick compiler alone starts in half the time, and is fast enough for one machine.
    options = ["-Xmx1g", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"]
    options.append("-Dorg.slf4j.simpleLogger.defaultLogLevel=warn")
    otherwise = "run Kafka another way and pass its address as --broker"
    return [java, *options, "-cp", class_path("Kafka", ARTIFACTS, ARTIFACTS_DIGEST, otherwise)]


def java_program(name: str) -> str | None:
    """Find one of Java's programs, on the path or under JAVA_HOME."""
    return shutil.which(name) or shutil.which(name, path=f"{os.environ.get('JAVA_HOME')}/bin")


def class_path(name: str, artifacts: str, digest: str, otherwise: str) -> str:
    """Download and check Maven artifacts. `otherwise` is what a user can do without them."""
    import jgo

    folder = user_cache_path("factionwatch") / "kafka"
    try:
        jars = sorted(jgo.build(artifacts, cache_dir=folder).all_jars, key=lambda jar: jar.name)
    except (OSError, RuntimeError, ValueError) as error:
        raise BrokerUnavailableError(
            f"Cannot download {name} from Maven Central ({error}). Check the network, or "
            f"{otherwise}."
        ) from None
    digests = b"".join(hashlib.sha256(jar.read_bytes()).digest() for jar in jars)
    if hashlib.sha256(digests).hexdigest() != digest:
        raise BrokerUnavailableError(
            f"The jars of {name} are not the expected ones. Delete {folder} and their folders in "
            "~/.m2/repository, and try again."
        )
    return os.pathsep.join(map(str, jars))
