"""Trains in a process of its own, so that neither its time nor its failure stops the stream."""

import asyncio
import os
import signal
import sys
import time
from contextlib import suppress

from msgspec import Struct

from ...models import codec
from ...models.campaign import Campaign
from ...models.errors import FactionwatchError
from ..release import Release, train
from ..reports import SamplePart, SampleRequest

LONGEST_SECONDS = 900
_LENGTH_BYTES = 8


class Task(Struct):
    campaign: Campaign
    request: SampleRequest
    parts: list[SamplePart]
    names: dict[int, str]
    previous: Release


class Outcome(Struct):
    result: Release | str  # Or why there is none.
    cpu_seconds: float = 0


class TrainingProcess:
    def __init__(self) -> None:
        self._process: asyncio.subprocess.Process | None = None

    async def run(self, task: Task) -> Outcome:
        pipe = asyncio.subprocess.PIPE
        process = self._process = self._process or await asyncio.create_subprocess_exec(
            sys.executable, "-P", "-m", __name__, stdin=pipe, stdout=pipe
        )
        assert process.stdin
        assert process.stdout
        try:
            async with asyncio.timeout(LONGEST_SECONDS):
                process.stdin.write(_framed(task))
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


def _framed(value: Task | Outcome) -> bytes:
    data = codec.encode(value)
    return len(data).to_bytes(_LENGTH_BYTES) + data


def _attempt(task: Task) -> Release | str:
    try:
        return train(task.campaign, task.request, task.parts, task.names, task.previous)
    except Exception as error:
        ours = isinstance(error, FactionwatchError)
        return str(error) if ours else f"{type(error).__name__}: {error}"


def _serve() -> None:
    """Ends when the worker does, since its pipes then close."""
    os.nice(5)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    tasks, outcomes, reported = sys.stdin.buffer, sys.stdout.buffer, 0.0
    sys.stdout = sys.stderr
    with suppress(codec.DamagedDataError):  # The worker was killed while it wrote.
        while length := int.from_bytes(tasks.read(_LENGTH_BYTES)):
            result, spent = _attempt(codec.decode(tasks.read(length), Task)), time.process_time()
            outcomes.write(_framed(Outcome(result, spent - reported)))
            outcomes.flush()
            reported = spent


if __name__ == "__main__":
    _serve()
