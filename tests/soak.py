"""Strikes a live stream with random faults, then checks the figures against a replay.

python tests/soak.py [--faults 50] [--seed 0]
"""

import argparse
import operator
import random
import shutil
import signal
import subprocess
import tempfile
import threading
import time
from collections import Counter
from contextlib import contextmanager
from pathlib import Path

import psutil

from factionwatch.streams.worker.agents import SESSION_SECONDS
from factionwatch.tools.kafka.local_broker import LocalBroker, free_port
from support import eventually
from support.stories import assert_settles_on, brindle, replayed, story
from support.workers import Fleet

POSTS_A_FAULT, POSTS_A_SECOND = 1000, 60


class PausingTrickle:
    """Keeps records flowing in the background. While it is paused, none is on its way."""

    def __init__(self, fleet, records, per_second):
        self._fleet, self._records, self._per_second = fleet, records, per_second
        self._turn, self._hurry = threading.Lock(), threading.Event()
        self._thread = threading.Thread(target=self._send)
        self.sent = 0

    def _send(self):
        # The last tenth waits for the end, so that every fault strikes mid-stream.
        while not self._hurry.wait(0.25) and self.sent < 0.9 * len(self._records):
            batch = self._records[self.sent : self.sent + self._per_second // 4]
            with self._turn:
                self._producer = self._producer or self._connect()
                for sent in [self._producer.send(self._fleet.topics.posts, r) for r in batch]:
                    sent.get()
            self.sent += len(batch)

    def _connect(self):
        self._fleet.topics.create(self._fleet.cluster, [self._fleet.topics.posts])
        return self._fleet.cluster.producer()

    @contextmanager
    def paused(self):
        with self._turn:
            self._producer.close()  # Its sequence numbers mean nothing to a new or older topic.
            self._producer = None
            yield

    def __enter__(self):
        self._producer = self._connect()
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._hurry.set()
        self._thread.join()
        self._fleet.produce(self._records[self.sent :])


class Faults:
    """Each public method is one fault. It strikes a worker that is serving."""

    def __init__(self, broker, fleet, stream, chance):
        self._broker, self._fleet, self._stream, self._chance = broker, fleet, stream, chance
        self._deck, self._only_copies = [], {fleet.topics.posts}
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
        self._all_serving()  # A worker that finds no broker when first started gives up.
        self._broker.kill()
        self._broker.start()

    def refuse_changelog(self, worker):
        """The workers exit with the remedy, which an operator then applies."""
        self._all_serving()
        self._fleet.configure(self._fleet.topics.ledger, {"max.message.bytes": 64})
        for other in self._running:
            assert other.process.wait(180) == 2, other.log.read_text()
        assert self._fleet.run("topics", "--create").returncode == 0
        for other in self._running:
            other.start()

    def delete_a_topic(self, worker):
        """Any but one that has the only copy of some posts, which nothing could bring back."""
        self._all_serving()
        topics = self._fleet.topics
        topic = self._chance.choice(sorted(topics.of_workers.keys() - self._only_copies))
        print(f"         {topic}")
        before = self._starts()
        self._fleet.delete(topic)
        eventually(lambda: all(map(operator.gt, self._starts(), before, strict=True)), 180)

    def delete_posts_and_packs(self, worker):
        """The stream waits meanwhile, so that the posts lost are all in the ledger."""
        topics = self._fleet.topics
        with self._stream.paused():
            self._stop_all(once_settled=True)
            self._fleet.delete(topics.posts, topics.packs)
            topics.create(self._fleet.cluster, [topics.posts])
        self._only_copies.add(topics.ledger)
        for other in self._running:
            other.start()

    def restore_a_snapshot(self, worker):
        """Kafka goes back to before the workers read a backlog, and their folders do not."""
        data, copy = self._broker.folder / "data", self._broker.folder / "snapshot"
        self._stop_all()
        time.sleep(2)
        with self._stream.paused():
            self._broker.kill()
            subprocess.run(["cp", "-R", data, copy], check=True)
            self._broker.start()
            for other in self._running:
                other.start()
            self._stop_all(once_settled=True)
            self._broker.kill()
            shutil.rmtree(data)
            copy.rename(data)
            self._broker.start()
        for other in self._running:
            other.start()

    def _all_serving(self):
        for worker in self._running:
            worker.wait_for(bool, 180)

    def _stop_all(self, once_settled=False):
        self._all_serving()
        for worker in self._running if once_settled else ():
            time.sleep(1)
            worker.wait_for(lambda summary: summary["model"]["settled"], 180)
        for worker in self._running:
            worker.stop()

    def _starts(self):
        return [worker.log.read_text().count("The dashboard is at") for worker in self._running]

    def _strike(self):
        """Draws without replacement, so that a short soak has every kind of fault too."""
        if not self._deck:
            self._deck = [name for name in vars(Faults) if not name.startswith("_")]
            self._chance.shuffle(self._deck)
        name = self._deck.pop()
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
            with PausingTrickle(fleet, records, POSTS_A_SECOND) as stream:
                faults = Faults(broker, fleet, stream, random.Random(options.seed))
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
