"""Runs the worker and Kafka Streams on the same records, and checks both against a replay."""

import json
import shutil
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from itertools import count
from pathlib import Path

import msgspec
import numpy as np
from msgspec.structs import replace

from ...models.campaign.schema import Campaign
from ...models.primitives.errors import FactionwatchError
from ...streams.kafka.cluster import Cluster
from ...streams.kafka.topics import Topics
from ..kafka.local_broker import LocalBroker, free_port
from .contenders import Contender, Peer, Worker, counts_in
from .producer import produce
from .usage import Meter, median_of, replayed
from .workload import Workload, write_campaign


class Speed(msgspec.Struct):
    """Holds how fast one contender was."""

    posts: int
    cpu_microseconds: float  # A post.
    cpu_microseconds_with_trainer: float
    posts_per_second: float
    megabytes: float


class Latency(msgspec.Struct):
    """Holds how a worker recovers from kill -9, and then keeps up while it retrains."""

    posts_held: int
    restart_seconds: float
    posts_per_second: float
    p50_seconds: float
    p99_seconds: float
    retrainings: int
    retraining_seconds: float
    megabytes: float = 0


class WorkerResults(msgspec.Struct):
    """Holds the figures of the worker's half of the benchmark."""

    counts: dict[str, int]  # A replay's, which every run has matched.
    runs: dict[str, list[Speed]] = {}
    speeds: dict[str, Speed] = {}  # The runs' medians.
    latency: Latency | None = None


class Trials:
    """Runs the worker's half of the benchmark, on a Kafka of its own."""

    def __init__(self, load: Workload, folder: Path, say: Callable[[str], None]) -> None:
        self._load, self._folder, self._say, self._numbers = load, folder, say, count()
        self._broker = LocalBroker(
            free_port(), folder / "kafka", {"log.segment.delete.delay.ms": 0}
        )
        self._cluster = Cluster.at(self._broker.address)
        with (archive := folder / "records.jsonl").open("wb") as file:
            file.writelines(record + b"\n" for record in load.warm_up + load.timed)
        self._expected = counts_in(replayed(archive, "--campaign", load.campaign_file)[1])
        self._results = WorkerResults(self._expected._asdict())
        archive.unlink()

    def run(self, runs: int, peer_command: list[str] | None) -> WorkerResults:
        """Time the contenders in turn. The latency trial, if it has records, follows the last."""
        address, results = self._broker.address, self._results
        try:
            self._broker.start()
            for run in range(1, runs + 1):
                if peer_command:
                    with self._new_topic() as (campaign, folder):
                        command = [*peer_command, address, campaign.posts_topic, folder / "state"]
                        with Peer(command, folder) as peer:
                            self._time(peer, campaign)
                with self._new_topic() as (campaign, folder):
                    write_campaign(campaign, file := folder / "campaign.toml")
                    with Worker(file, address, folder) as worker:
                        speed = self._time(worker, campaign)
                        if run == runs and self._load.reserve:
                            write_campaign(replace(campaign, retrain_seconds=1), file)
                            results.latency = self._restart(worker, campaign, speed)
        finally:
            self._broker.kill()
        results.speeds = {name: median_of(speeds) for name, speeds in results.runs.items()}
        return results

    def _time(self, contender: Contender, campaign: Campaign) -> Speed:
        posts = len(self._load.timed)
        contender.wait(lambda: contender.counts().read >= len(self._load.warm_up))
        contender.wait(contender.settled)
        before = contender.cpu_seconds()
        with Meter(contender.process.pid) as meter:
            produce(self._cluster, campaign.posts_topic, self._load.timed)
            contender.wait(lambda: contender.counts().read >= self._expected.read)
        alone, tree = (np.subtract(contender.cpu_seconds(), before) * 1e6 / posts).tolist()
        if (counts := contender.counts()) != self._expected:
            raise FactionwatchError(
                f"{contender.name} gave {counts}, but a replay gives {self._expected}."
            )
        speed = Speed(posts, alone, tree, posts / meter.usage.seconds, meter.usage.megabytes)
        self._results.runs.setdefault(contender.name, []).append(speed)
        self._say(f"{contender.name}: {alone:.1f} CPU µs a post.")
        return speed

    def _restart(self, worker: Worker, campaign: Campaign, speed: Speed) -> Latency:
        self._say("Killing the worker, and then measuring its latency.")
        worker.kill()
        started = time.monotonic()
        worker.start()
        worker.wait(lambda: worker.counts().posts == self._expected.posts)
        restart, rate = time.monotonic() - started, speed.posts_per_second / 2
        with Meter(worker.process.pid) as meter:
            p50, p99 = np.quantile(self._waits(worker, campaign, rate), [0.5, 0.99]).tolist()
            worker.wait(worker.settled)
        trainings = round(worker.metric("trainings_total"))
        each = worker.metric("training_seconds_total") / trainings
        held, memory = self._expected.posts, max(meter.usage.megabytes, speed.megabytes)
        return Latency(held, restart, rate, p50, p99, trainings, each, memory)

    def _waits(self, worker: Worker, campaign: Campaign, rate: float) -> np.ndarray:
        """A post's wait ends with the first score that counts as many posts as had been sent."""
        scores, before, reserve = [(0.0, 0)], self._expected.read, self._load.reserve
        with self._cluster.reading(Topics(campaign).scores) as reader, ThreadPoolExecutor() as pool:
            reader.skip_to_newest()

            def all_scored() -> bool:
                for record in reader.poll():
                    scores.append((time.time(), counts_in(json.loads(record.value)).read - before))
                return scores[-1][1] >= len(reserve)

            sending = pool.submit(produce, self._cluster, campaign.posts_topic, reserve, rate)
            worker.wait(all_scored, pause=0)
        (sent_at, sent), (scored_at, scored) = np.transpose(sending.result()), np.transpose(scores)
        return scored_at[np.searchsorted(np.maximum.accumulate(scored), sent)] - sent_at

    @contextmanager
    def _new_topic(self) -> Iterator[tuple[Campaign, Path]]:
        """Give one run a topic that holds the warm-up, and a folder. Both go when it ends."""
        campaign = replace(self._load.campaign, topic=f"bench{next(self._numbers)}")
        (folder := self._folder / campaign.posts_topic).mkdir()
        Topics(campaign).create(self._cluster, [campaign.posts_topic])
        produce(self._cluster, campaign.posts_topic, self._load.warm_up)
        yield campaign, folder
        shutil.rmtree(folder)
        with closing(self._cluster.admin()) as admin:
            admin.delete_topics([name for name in admin.list_topics() if name.startswith("bench")])
