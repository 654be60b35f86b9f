"""A worker's process. Whatever goes wrong, it starts again from what is stored."""

import asyncio
import fcntl
import logging
import os
import shutil
import signal
import sys
import time
from pathlib import Path
from typing import NoReturn

from ...models.campaign.schema import Campaign
from ...models.primitives.codec import DamagedDataError
from ...models.primitives.errors import FactionwatchError, InputError
from ..ingest.pseudonyms import Pseudonyms
from ..kafka.cluster import Cluster
from ..kafka.topics import Topics
from ..web import serve
from .identity import join, pseudonym_key
from .worker import Worker

RESTORE_SECONDS = 60  # Damage found again this soon is in the changelog, or in the disk.
_RESTARTED = "FACTIONWATCH_RESTARTED"  # Its value is when this process last restored its state.
# How RocksDB's status messages begin when its files cannot be trusted.
_ROCKSDB_FAULTS = ("Corruption:", "IO error:", "Invalid argument:")

log = logging.getLogger(__name__)


def run_worker(campaign: Campaign, cluster: Cluster, state: Path, host: str, port: int) -> NoReturn:
    """Run a worker in this process until it is stopped, starting again after a failure."""
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s", level=logging.ERROR)
    logging.getLogger("factionwatch").setLevel(logging.INFO)
    # These log every attempt to reconnect. What stops them reaches us as an exception.
    for library in ("aiokafka", "faust", "mode"):
        logging.getLogger(library).setLevel(logging.CRITICAL)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    pseudonyms = Pseudonyms(pseudonym_key())
    _lock(state)
    folder = state / _join(campaign, cluster, pseudonyms)
    loop = asyncio.new_event_loop()
    asyncio.set_event_loop(loop)
    try:
        loop.run_until_complete(_run(campaign, cluster, pseudonyms, folder, host, port))
    except (Exception, SystemExit) as error:
        # Faust's supervisor exits, in silence, when it gives up on an agent.
        if not isinstance(error, SystemExit) or error.code:
            _restart_after(error, folder)
    # Faust's threads can outlive it when the broker is down, and all is stored by now.
    os._exit(0)


async def _run(
    campaign: Campaign, cluster: Cluster, pseudonyms: Pseudonyms, folder: Path, host: str, port: int
) -> None:
    worker = Worker(campaign, cluster, pseudonyms, folder)
    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, worker.stop)
    async with serve(worker, host, port, worker.registry, probes=worker) as address:
        log.info("Reading %s. The dashboard is at %s", campaign.posts_topic, address)
        await worker.run()


def _lock(state: Path) -> None:
    state.mkdir(parents=True, exist_ok=True, mode=0o700)
    try:
        fcntl.flock(os.open(state, os.O_RDONLY), fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise InputError(f"Another worker is using {state}. Give each its own --state.") from None


def _join(campaign: Campaign, cluster: Cluster, pseudonyms: Pseudonyms) -> str:
    """A first start fails if Kafka is unreachable. A restart waits for it."""
    while True:
        try:
            Topics(campaign).create(cluster)
            return join(cluster, campaign, pseudonyms)
        except FactionwatchError as error:
            if isinstance(error, InputError) or _RESTARTED not in os.environ:
                raise
            log.warning("%s", error)
            time.sleep(1)


def _restart_after(error: BaseException, folder: Path) -> NoReturn:
    cause = error.__cause__ or error
    damaged = isinstance(error, DamagedDataError) or str(cause).startswith(_ROCKSDB_FAULTS)
    restored = float(os.environ.get(_RESTARTED) or 0)
    if damaged:
        if restored > time.time() - RESTORE_SECONDS:
            raise FactionwatchError(f"The state is still damaged after a restore: {cause}")
        log.error("The state folder is damaged, and will be restored from Kafka: %s", cause)
        shutil.rmtree(folder, ignore_errors=True)
        restored = time.time()
    elif isinstance(error, FactionwatchError):
        raise error
    else:
        log.error("Starting again after a failure.", exc_info=error)
        time.sleep(1)
    os.execve(sys.executable, sys.orig_argv, os.environ | {_RESTARTED: str(restored)})
