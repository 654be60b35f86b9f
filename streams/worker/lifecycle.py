"""A worker's process. After a failure it starts again from what is stored, or else exits."""

import asyncio
import logging
import os
import shutil
import signal
import sys
import time
from pathlib import Path
from typing import NoReturn

import msgspec
from msgspec import Struct

from ...models.campaign.schema import Campaign
from ...models.primitives.codec import DamagedDataError
from ...models.primitives.errors import FactionwatchError, InputError
from ..ingest.pseudonyms import Pseudonyms
from ..kafka.cluster import Cluster
from ..sheets.codebook import codebook_of, read_sheets
from ..web import serve
from .identity import pseudonym_key
from .joining import join
from .producer import RefusedWriteError
from .state_folder import Membership, StateFolder
from .topic_watch import TopicsChangedError
from .worker import Worker

RESTORE_SECONDS = 60  # Damage found again this soon is in the changelog, or in the disk.
MOST_FAILURES, FAILURES_SECONDS = 3, 600  # So many failures in so long end the process.
_HISTORY = "FACTIONWATCH_RESTARTS"
# How RocksDB's status messages begin when its files cannot be trusted.
_ROCKSDB_FAULTS = ("Corruption:", "IO error:", "Invalid argument:")

log = logging.getLogger(__name__)


class _History(Struct):
    """Passes from a worker's process to the one that replaces it, in the environment."""

    failures: list[float] = []
    restored: float = 0
    rewound_epoch: int | None = None


class _Stopping:
    """Hears SIGTERM and SIGINT, whether or not the event loop is running."""

    asked = False

    def listen(self, worker: Worker) -> None:
        """Have either signal stop the worker, and be remembered."""
        loop = asyncio.get_running_loop()

        def hear(*_: object) -> None:
            self.asked = True
            loop.call_soon_threadsafe(worker.stop)

        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, hear)


def run_worker(campaign: Campaign, cluster: Cluster, state: Path, host: str, port: int) -> NoReturn:
    """Run a worker in this process until it is stopped, or fails in a way that it cannot mend."""
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s", level=logging.ERROR)
    logging.getLogger("factionwatch").setLevel(logging.INFO)
    # These log every attempt to reconnect. What stops them reaches us as an exception.
    for library in ("aiokafka", "faust", "mode"):
        logging.getLogger(library).setLevel(logging.CRITICAL)
    signal.signal(signal.SIGTERM, lambda *_: os._exit(0))
    history = msgspec.json.decode(os.environ.get(_HISTORY, "{}"), type=_History)
    pseudonyms, stopping = Pseudonyms(pseudonym_key()), _Stopping()
    codebook = codebook_of(read_sheets(campaign), pseudonyms)
    state_folder = StateFolder(state, campaign.posts_topic)
    membership = _join(campaign, cluster, pseudonyms, state_folder, history)
    folder = state_folder.adopt(membership)

    async def run() -> None:
        worker = Worker(campaign, cluster, pseudonyms, folder, membership.deployment, codebook)
        stopping.listen(worker)
        async with serve(worker, host, port, worker.registry, probes=worker) as address:
            log.info("Reading %s. The dashboard is at %s", campaign.posts_topic, address)
            await worker.run()

    loop = asyncio.new_event_loop()
    asyncio.set_event_loop(loop)
    try:
        loop.run_until_complete(run())
    except (Exception, SystemExit) as error:
        # Faust's supervisor exits, in silence, when it gives up on an agent.
        if not isinstance(error, SystemExit) or error.code:
            _deal_with(error, folder, history)
            _start_again(history, stopping)
    # Faust's threads can outlive it when the broker is down, and all is stored by now.
    os._exit(0)


def _join(
    campaign: Campaign,
    cluster: Cluster,
    pseudonyms: Pseudonyms,
    state: StateFolder,
    history: _History,
) -> Membership:
    """A first start fails if Kafka is unreachable. A restart waits for it."""
    while True:
        try:
            return join(cluster, campaign, pseudonyms, state, history.rewound_epoch)
        except FactionwatchError as error:
            if isinstance(error, InputError | DamagedDataError) or _HISTORY not in os.environ:
                raise
            log.warning("%s", error)
            time.sleep(1)


def _deal_with(error: BaseException, folder: Path, history: _History) -> None:
    """Prepare a new start, or end the process so that its supervisor sees the failure."""
    cause, now = error.__cause__ or error, time.time()
    history.rewound_epoch = None
    if isinstance(error, TopicsChangedError):
        log.warning("Joining again, because %s.", error)
        history.rewound_epoch = error.rewound_epoch
        return
    if isinstance(error, DamagedDataError) or str(cause).startswith(_ROCKSDB_FAULTS):
        if history.restored > now - RESTORE_SECONDS:
            _exit(
                f"The state is still damaged after a restore ({cause}). Check the disk. If it is "
                "sound, stop every worker and restore Kafka's back-up, or set a new `topic`."
            )
        log.error("The state folder is damaged, and will be restored from Kafka: %s", cause)
        shutil.rmtree(folder, ignore_errors=True)
        history.restored = now
        return
    # A new start checks the topics, which may mend or explain a refused write.
    if isinstance(error, FactionwatchError) and not isinstance(error, RefusedWriteError):
        _exit(str(error), 2 if isinstance(error, InputError) else 1)
    history.failures = [t for t in history.failures if t > now - FAILURES_SECONDS] + [now]
    if len(history.failures) >= MOST_FAILURES:
        _exit(f"Giving up after {MOST_FAILURES} failures. The last was: {error!s:.500}")
    unforeseen = None if isinstance(error, RefusedWriteError) else error
    log.error("Starting again after a failure. %s", error, exc_info=unforeseen)
    time.sleep(1)


def _start_again(history: _History, stopping: _Stopping) -> None:
    # A handler would be lost with this process, and with it a signal that came just now.
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, signal.SIG_DFL)
    if not stopping.asked:
        environment = os.environ | {_HISTORY: msgspec.json.encode(history).decode()}
        os.execve(sys.executable, sys.orig_argv, environment)


def _exit(reason: str, status: int = 1) -> NoReturn:
    print(f"factionwatch: {reason}", file=sys.stderr, flush=True)
    os._exit(status)  # An ordinary exit would wait for Faust's threads.
