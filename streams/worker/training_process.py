"""Trains in a process of its own, so that neither its time nor its failure stops the stream."""

import asyncio
import os
import signal
import time
from contextlib import suppress
from multiprocessing.connection import Connection

from msgspec import Struct

from ...models.campaign.schema import Campaign
from ...models.primitives import codec
from ...models.primitives.children import Child, parent_connection, start_child
from ...models.primitives.errors import FactionwatchError
from ...models.primitives.memory import keep_large_arrays_apart, release_memory
from ..sheets.codebook import Codebook
from ..training.model_version import ModelVersion, train
from ..training.sampling import SamplePart, SampleRequest

LONGEST_SECONDS = 900


class TrainingJob(Struct):
    """Holds all that one training cycle needs apart from the sample, which is sent after it."""

    campaign: Campaign
    request: SampleRequest
    parts: int  # How many parts the sample has.
    names: dict[int, str]
    previous: ModelVersion
    codebook: Codebook | None = None

    def run(self, parts: list[SamplePart]) -> ModelVersion:
        """Train on the sample, in one thread, which takes the least memory."""
        given = self.campaign, self.request, parts, lambda _: self.names, self.previous
        return train(*given, self.codebook, threads=False)


class TrainingOutcome(Struct):
    """Holds the model version that a cycle made, or the reason why it made none."""

    result: ModelVersion | str
    cpu_seconds: float = 0


class TrainingProcess:
    """Runs training jobs in a child process, which starts on first use and after each failure."""

    def __init__(self) -> None:
        self._child: Child | None = None

    async def run(self, job: TrainingJob, parts: list[bytes]) -> TrainingOutcome:
        """Train on a sample's encoded parts, emptying their list. A failure is an outcome."""
        process, connection = self._child = self._child or start_child(__name__)
        try:
            async with asyncio.timeout(LONGEST_SECONDS):
                parts.insert(0, codec.encode(job))
                return await asyncio.to_thread(_exchange, connection, parts)
        except TimeoutError:
            process.kill()
            failure = f"it did not finish within {LONGEST_SECONDS} s"
        except OSError, EOFError:
            failure = f"the trainer's process ended with status {process.wait()}"
        self._child = None
        return TrainingOutcome(failure)

    def kill(self) -> None:
        """End the child process, if there is one."""
        if self._child:
            self._child.process.kill()
            self._child.process.wait()


def _exchange(connection: Connection, messages: list[bytes]) -> TrainingOutcome:
    while messages:  # Each is let go once it is sent.
        connection.send_bytes(messages.pop(0))
    return codec.decode(connection.recv_bytes(), TrainingOutcome)


def _train_once(connection: Connection) -> ModelVersion | str:
    job = codec.decode(connection.recv_bytes(), TrainingJob)
    parts = [codec.decode(connection.recv_bytes(), SamplePart) for _ in range(job.parts)]
    try:
        return job.run(parts)
    except Exception as error:
        ours = isinstance(error, FactionwatchError)
        return str(error) if ours else f"{type(error).__name__}: {error}"


def _serve() -> None:
    """Ends when the worker does, since the connection then closes."""
    os.nice(5)
    keep_large_arrays_apart()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    connection, reported = parent_connection(), 0.0
    with suppress(OSError, EOFError):
        while True:
            result, spent = _train_once(connection), time.process_time()
            connection.send_bytes(codec.encode(TrainingOutcome(result, spent - reported)))
            reported = spent
            release_memory()


if __name__ == "__main__":
    _serve()
