"""Trains in a process of its own, so that neither its time nor its failure stops the stream."""

import asyncio
import os
import signal
import sys
import time
from contextlib import suppress
from typing import TypeVar

from msgspec import Struct

from ...models.campaign.schema import Campaign
from ...models.primitives import codec
from ...models.primitives.errors import FactionwatchError
from ..training.model_version import ModelVersion, train
from ..training.sampling import SamplePart, SampleRequest

LONGEST_SECONDS = 900
_LENGTH_BYTES = 8

Value = TypeVar("Value")


class Task(Struct):
    campaign: Campaign
    request: SampleRequest
    parts: int  # How many follow it.
    names: dict[int, str]
    previous: ModelVersion


class Outcome(Struct):
    result: ModelVersion | str  # Or why there is none.
    cpu_seconds: float = 0


class TrainingProcess:
    def __init__(self) -> None:
        self._process: asyncio.subprocess.Process | None = None

    async def run(self, task: Task, parts: list[bytes]) -> Outcome:
        pipe = asyncio.subprocess.PIPE
        process = self._process = self._process or await asyncio.create_subprocess_exec(
            sys.executable, "-P", "-m", __name__, stdin=pipe, stdout=pipe
        )
        assert process.stdin
        assert process.stdout
        try:
            async with asyncio.timeout(LONGEST_SECONDS):
                for data in (codec.encode(task), *parts):
                    process.stdin.write(_framed(data))
                    await process.stdin.drain()
                length = int.from_bytes(await process.stdout.readexactly(_LENGTH_BYTES))
                return codec.decode(await process.stdout.readexactly(length), Outcome)
        except TimeoutError:
            self.kill()
            failure = f"it did not finish within {LONGEST_SECONDS} s"
        except (ConnectionError, asyncio.IncompleteReadError):
            failure = f"the trainer's process ended with status {await process.wait()}"
        self._process = None
        return Outcome(failure)

    def kill(self) -> None:
        if self._process:
            with suppress(ProcessLookupError):
                self._process.kill()


def _framed(data: bytes) -> bytes:
    return len(data).to_bytes(_LENGTH_BYTES) + data


def _receive(kind: type[Value]) -> Value:
    pipe = sys.stdin.buffer
    return codec.decode(pipe.read(int.from_bytes(pipe.read(_LENGTH_BYTES))), kind)


def _attempt(task: Task) -> ModelVersion | str:
    parts = [_receive(SamplePart) for _ in range(task.parts)]
    try:
        return train(task.campaign, task.request, parts, task.names, task.previous)
    except Exception as error:
        ours = isinstance(error, FactionwatchError)
        return str(error) if ours else f"{type(error).__name__}: {error}"


def _serve() -> None:
    """Ends when the worker does, since its pipes then close."""
    os.nice(5)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    outcomes, reported = sys.stdout.buffer, 0.0
    sys.stdout = sys.stderr
    with suppress(codec.DamagedDataError):  # Which is how a closed pipe reads.
        while True:
            result, spent = _attempt(_receive(Task)), time.process_time()
            outcomes.write(_framed(codec.encode(Outcome(result, spent - reported))))
            outcomes.flush()
            reported = spent


if __name__ == "__main__":
    _serve()
