"""Prepares a large replay's posts in several processes, since Python gives each a single core."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from queue import SimpleQueue
from typing import TYPE_CHECKING

import msgspec

from ...models.campaign.schema import Campaign
from ...models.primitives.children import Child, start_child
from ...models.primitives.cores import cores
from ...models.primitives.errors import FactionwatchError
from ...streams.ingest.events import Event, Skip

if TYPE_CHECKING:
    from ...streams.ingest.prepared import Prepared, Preparer

MOST_PROCESSES = 6  # The one that merges cannot keep up with more.
# Below both of these, starting the processes costs more than they save.
LARGE_BYTES = 40 * 2**20
LARGE_EVENTS = 100_000

Batch = list[Event | Skip]


class PreparedBatch(Batch):
    """Stands for a batch that another process has prepared. It lists all but the plain posts."""

    def __init__(
        self, others: Batch, prepared: Prepared, posts: int, whole: Callable[[], Batch]
    ) -> None:
        super().__init__(others)
        self.prepared, self.posts, self.whole = prepared, posts, whole


class Preparers:
    """Runs tasks in child processes, each with a `Preparer`, once the input proves large."""

    def __init__(self, campaign: Campaign, keep_ids: bool) -> None:
        self.takes_blocks = True  # Until this process must see every post for itself.
        self.leftovers: list[Prepared] = []
        self._settings = campaign, keep_ids
        self._children: list[Child] = []
        self._idle: SimpleQueue[Child] = SimpleQueue()
        self._count = min(cores(), MOST_PROCESSES)
        self._threads = ThreadPoolExecutor(self._count)
        self._events = 0

    def expect(self, size: int) -> None:
        """Start at once if this many bytes are to come."""
        if size >= LARGE_BYTES:
            self._start()

    def ahead[Item, Result](
        self, items: Iterable[Item], task: Callable[[Item], Callable[[Preparer], Result] | None]
    ) -> Iterator[tuple[Item, Result | None]]:
        """Yield each item in order, with its task's result if it has one and that was run."""
        pending: deque[tuple[Item, Future[Result] | None]] = deque()

        def oldest() -> tuple[Item, Result | None]:
            item, future = pending.popleft()
            return item, future.result() if future else None

        for item in items:
            work = task(item) if self._children else None
            pending.append((item, self._threads.submit(self._run, work) if work else None))
            while pending and (not pending[0][1] or len(pending) > 8 * self._count):
                yield oldest()
        while pending:
            yield oldest()

    def prepared(self, batches: Iterable[Batch]) -> Iterator[Batch | Prepared]:
        """Yield what an engine should be given of the batches that a reader yields."""
        for batch, prepared in self.ahead(self._counted(batches), _events_task):
            if isinstance(batch, PreparedBatch):
                yield batch.prepared
            elif prepared:
                yield prepared
                yield [item for item in batch if type(item) is Skip]
            else:
                yield batch
        yield from self.leftovers

    def close(self) -> None:
        """End the processes."""
        for child in self._children:
            child.process.kill()
        self._threads.shutdown(cancel_futures=True)
        for process, connection in self._children:
            connection.close()
            process.wait()

    def _counted(self, batches: Iterable[Batch]) -> Iterator[Batch]:
        for batch in batches:
            self._events += len(batch)
            if self._events > LARGE_EVENTS:
                self._start()
            yield batch

    def _start(self) -> None:
        if self._children or self._count == 1:
            return
        for _ in range(self._count):
            child = start_child(f"{__package__}.preparing_process", own_group=True)
            self._children.append(child)
            self._idle.put(child)
            child.connection.send(self._settings)

    def _run[Result](self, work: Callable[[Preparer], Result]) -> Result:
        process, connection = child = self._idle.get()
        try:
            connection.send(work)
            result = connection.recv()
        except OSError, EOFError:
            # Raised here, it would keep the failed send's buffer, and Python would complain.
            result = FactionwatchError(
                f"A process that was reading the posts ended with status {process.wait()}. "
                "The machine may be short of memory."
            )
        finally:
            self._idle.put(child)
        if isinstance(result, Exception):
            raise result
        return result


def _events_task(batch: Batch) -> Callable[[Preparer], Prepared] | None:
    if isinstance(batch, PreparedBatch):
        return None
    # Pickling events would take as long as preparing them.
    events = msgspec.msgpack.encode([item for item in batch if type(item) is Event])
    return partial(_prepare_events, events)


def _prepare_events(events: bytes, preparer: Preparer) -> Prepared:
    return preparer.prepare(msgspec.msgpack.decode(events, type=list[Event]))
