"""Strikes a live stream with random faults, then checks the figures against a replay.

python tests/soak.py [--faults 50] [--seed 0]
"""

import argparse
import random
import shutil
import signal
import tempfile
import time
from collections import Counter
from pathlib import Path

import psutil

from factionwatch.streams.kafka.topics import MAX_MESSAGE_BYTES
from factionwatch.streams.worker.agents import SESSION_SECONDS
from factionwatch.tools.kafka.local_broker import LocalBroker, free_port
from support import eventually
from support.stories import Trickle, assert_settles_on, brindle, replayed, story
from support.workers import Fleet

POSTS_A_FAULT, POSTS_A_SECOND = 1000, 60


class Faults:
    """Each public method is one fault. It strikes a worker that is serving."""

    def __init__(self, broker, fleet, chance):
        self._broker, self._fleet, self._chance = broker, fleet, chance
        self._running = [fleet.start(), fleet.start()]

    def kill_9(self, worker):
        worker.kill()
        worker.start()

    def sigterm(self, worker):
        worker.stop()
        worker.start()

    def delete_state(self, worker):
        worker.kill()
        shutil.rmtree(worker.state)
        worker.start()

    def corrupt_state(self, worker):
        worker.kill()
        files = sorted(f for f in worker.state.rglob("*.db/*") if f.stat().st_size > 64)
        for file in self._chance.sample(files, len(files) // 3):
            data = bytearray(file.read_bytes())
            start = self._chance.randrange(len(data) - 32)
            data[start : start + 32] = self._chance.randbytes(32)
            file.write_bytes(data)
        worker.start()

    def freeze_past_the_session(self, worker):
        """It wakes believing that it still owns partitions which have gone to another."""
        worker.process.send_signal(signal.SIGSTOP)
        time.sleep(SESSION_SECONDS + 6)
        worker.process.send_signal(signal.SIGCONT)

    def kill_trainer(self, worker):
        def trainers():
            return [c for w in self._running for c in psutil.Process(w.process.pid).children()]

        self._chance.choice(eventually(trainers, 120)).kill()

    def grow_or_shrink(self, worker):
        if len(self._running) == 3 or (len(self._running) == 2 and self._chance.random() < 0.5):
            worker.kill()
            self._running.remove(worker)
        else:
            self._running.append(self._fleet.start())

    def restart_broker(self, worker):
        for other in self._running:
            other.wait_for(bool)  # A worker that finds no broker when first started gives up.
        self._broker.kill()
        self._broker.start()

    def refuse_changelog(self, worker):
        def failures():
            return sum(w.metric("send_failures_total") or 0 for w in self._running)

        before, ledger = failures(), self._fleet.topics.ledger
        self._fleet.configure(ledger, {"max.message.bytes": 64})
        eventually(lambda: failures() > before, 120)
        self._fleet.configure(ledger, {"max.message.bytes": MAX_MESSAGE_BYTES})

    def _strike(self):
        name = self._chance.choice([name for name in vars(Faults) if not name.startswith("_")])
        worker = self._chance.choice(self._running)
        counted = worker.wait_for(bool, 180)["posts"]["counted"]
        time.sleep(self._chance.uniform(0, 3))
        print(f"{time.strftime('%X')} {name} on {worker.state.name} at {counted} posts", flush=True)
        getattr(self, name)(worker)
        return name


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--faults", type=int, default=50)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    folder = Path(tempfile.mkdtemp(prefix="soak-"))
    print(f"The logs are in {folder}, which stays if the soak fails.")
    records, campaign = (
        story(POSTS_A_FAULT * options.faults, options.seed),
        brindle(folder, retrain_seconds=5),
    )
    broker = LocalBroker(free_port(), folder / "kafka")
    broker.start()
    try:
        with Fleet(broker.address, campaign, folder) as fleet:
            faults = Faults(broker, fleet, random.Random(options.seed))
            with Trickle(fleet, records, POSTS_A_SECOND) as stream:
                struck = Counter(faults._strike() for _ in range(options.faults))
                print(f"{stream.sent:,} of {len(records):,} records were sent during the faults.")
            expected = replayed(records, campaign)
            for worker in faults._running:
                live = assert_settles_on(worker, expected, seconds=300)
    finally:
        broker.kill()
    gap = abs(live["factions"]["Bridge"]["share"] - expected["factions"]["Bridge"]["share"])
    print(f"Exact after {dict(struck)}: {live['posts']}. Shares differ by {100 * gap:.6f} points.")
    shutil.rmtree(folder)


if __name__ == "__main__":
    main()
