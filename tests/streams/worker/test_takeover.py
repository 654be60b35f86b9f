"""A worker takes over another's partitions while its last request for packs is still waiting."""

from support import eventually
from support.workers import votes

# This widens the gaps that a busy machine opens now and then.
SLOW = """
import asyncio, sys
from aiokafka.consumer.fetcher import Fetcher
from faust.tables.recovery import Recovery
from faust.transport.consumer import ThreadDelegateConsumer as Consumer
getmany, seek, fetch = Consumer._getmany, Recovery._seek_offsets, Fetcher._proc_fetch_request
waiting = []

async def slow_fetch(*arguments):
    try:
        await asyncio.sleep(0.4)
    except asyncio.CancelledError:
        return False  # As the real one does.
    return await fetch(*arguments)

async def long_getmany(self, active_partitions, timeout):
    waiting.append(True)
    try:
        return await getmany(self, active_partitions, 60)
    finally:
        waiting.pop()

async def slow_seek(self, consumer, *arguments):
    print("A request waits at the seek:", bool(waiting), file=sys.stderr, flush=True)
    await seek(self, consumer, *arguments)
    await asyncio.sleep(2 * bool(waiting))
    asyncio.get_running_loop().call_later(0.5, wake, consumer._thread._consumer._fetcher)

def wake(fetcher):  # The real request looks again every second.
    for waiter in list(fetcher._fetch_waiters):
        fetcher._loop.call_soon_threadsafe(fetcher._notify, waiter)

Consumer._getmany, Recovery._seek_offsets = long_getmany, slow_seek
Fetcher._proc_fetch_request = slow_fetch
"""


def test_a_request_from_before_a_rebalance_takes_no_record_that_recovery_needs(small):
    survivor, other = small.start(prelude=SLOW).ready(), small.start().ready()
    eventually(lambda: len(survivor.partitions()) == len(other.partitions()) == 1)
    small.produce(votes(range(300)))
    survivor.settles_at(300)
    other.stop()
    eventually(lambda: len(survivor.partitions()) == 2)
    survivor.wait_for(lambda summary: summary["model"]["settled"])
    small.produce(votes(range(300, 600)))
    survivor.settles_at(600)
    log = survivor.log.read_text()
    assert "A request waits at the seek: True" in log.rpartition("Assigned partitions")[2]
    assert "Starting again" not in log
