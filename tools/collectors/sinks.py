"""Where a collector's events go. `deliver` returns only once they are safe."""

import os
import sys
from pathlib import Path

from ...models.campaign.schema import Campaign
from ...models.primitives.errors import FactionwatchError
from ...streams.kafka.cluster import Cluster
from ..kafka.event_producer import EventProducer

PATIENCE_SECONDS = 6  # Short, since the outbox keeps the events and a stop must be prompt.


class TopicSink:
    """Delivers events to the campaign's topic, and connects afresh after a failure."""

    def __init__(self, cluster: Cluster, campaign: Campaign) -> None:
        self._connect = lambda: EventProducer(cluster, campaign, PATIENCE_SECONDS)
        self._producer: EventProducer | None = self._connect()

    def deliver(self, lines: list[bytes]) -> None:
        """Send encoded events, and return once Kafka has them."""
        try:
            self._producer = self._producer or self._connect()
            self._producer.send_lines(lines)
            self._producer.flush()
        except FactionwatchError:
            self.close()  # A producer that has given up on a record is in no known state.
            raise

    def close(self) -> None:
        """Disconnect from Kafka."""
        if self._producer:
            self._producer.close()
        self._producer = None


class FileSink:
    """Appends plain events to a file, or writes them to stdout."""

    def __init__(self, path: Path | None) -> None:
        self._to_disk = path is not None and (path.is_file() or not path.exists())
        if path and not path.exists():
            path.touch(mode=0o600)  # It will name people beside their political posts.
        self._file = path.open("a+b" if self._to_disk else "wb") if path else sys.stdout.buffer
        if self._to_disk and self._file.tell():
            self._file.seek(-1, os.SEEK_END)
            if self._file.read(1) != b"\n":  # A crash left half a line, which is sent again.
                self._file.write(b"\n")

    def deliver(self, lines: list[bytes]) -> None:
        """Write encoded events, and return once the disk has them."""
        self._file.write(b"\n".join([*lines, b""]))
        self._file.flush()
        if self._to_disk:
            os.fsync(self._file.fileno())

    def close(self) -> None:
        """Close the file, unless it is a pipe or stdout."""
        if self._to_disk:
            self._file.close()
