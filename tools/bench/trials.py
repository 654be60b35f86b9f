"""Runs each contender on the same records, and checks its counts against a replay."""

import json
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec
from pathlib import Path

import msgspec
import numpy as np
import tomli_w

from ...models.campaign.schema import Campaign
from ...models.primitives import codec
from ...models.primitives.errors import FactionwatchError, InputError
from ...streams.engine import Engine
from ...streams.ingest.formats import decode_record
from ...streams.kafka.cluster import Cluster
from ...streams.kafka.topics import Topics
from .contenders import Contender, Counts, Peer, Worker, received
from .load import produce
from .peers import QUIX_BATCH

WARM_UP = 20_000  # Posts that train the model and are not timed; a fifth of a smaller load.
TEXTBOOK_POSTS = 20_000  # It is too slow for more.
LATENCY_PART = 3  # The last third of the records is kept for the latency trial.


class Speed(msgspec.Struct):
    """Holds how fast one contender was."""

    posts: int
    cpu_microseconds: float  # A post.
    posts_per_second: float


class Results(msgspec.Struct):
    """Holds every figure that the benchmark reports."""

    speeds: dict[str, Speed] = {}
    trainer_cpu_microseconds: float = 0
    posts_held: int = 0
    restart_seconds: float = 0
    latency_posts_per_second: float = 0
    latency_p50_seconds: float = 0
    latency_p99_seconds: float = 0
    retrainings: int = 0  # During the latency trial.
    retraining_seconds: float = 0
    peak_megabytes: float = 0


class Trials:
    """Runs the benchmark's trials on one broker, and gathers their figures in `results`."""

    def __init__(self, campaign: Campaign, records: list[bytes], broker: str, folder: Path) -> None:
        self._campaign, self._broker, self._folder = campaign, broker, folder
        self._cluster, self.results = Cluster.at(broker), Results()
        timed = _whole_batches(len(records) - len(records) // LATENCY_PART)
        self._warm = _whole_batches(min(WARM_UP, timed // 5))
        if not self._warm:
            raise InputError(f"{len(records):,} posts are too few to time. Use 10,000 or more.")
        self._records, self._reserve = records[:timed], records[timed:]
        self._expected: dict[int, Counts] = {}

    def worker(self) -> None:
        """Measure a worker's speed, its restart after kill -9, its latency and its memory."""
        campaign, results = self._new_topic("worker"), self.results
        worker = Worker(self._write(campaign, campaign.retrain_seconds), self._broker, self._folder)
        try:
            self._warm_up(worker)
            # The peers' model is trained on the whole warm-up, so the worker's is too.
            worker.wait(worker.settled)
            trained = worker.metric("training_cpu_seconds_total")
            speed = self._time("factionwatch", worker, campaign, self._records)
            trained = worker.metric("training_cpu_seconds_total") - trained
            results.trainer_cpu_microseconds = 1e6 * trained / speed.posts
            results.posts_held = worker.counts().posts
            self._write(
                campaign, retrain_seconds=1
            )  # So that it retrains all through the next trial.
            worker.kill()
            started = time.monotonic()
            worker.start()
            worker.wait(lambda: worker.counts().posts == results.posts_held)
            results.restart_seconds = time.monotonic() - started
            self._latency(worker, campaign, speed.posts_per_second / 2)
            results.peak_megabytes = worker.peak_bytes / 1e6
        finally:
            worker.kill()

    def peers(self) -> None:
        """Measure the speed of each installed peer on the same records."""
        engine = self._replay(self._records[: self._warm])
        engine.retrain()
        texts = [json.loads(record)["text"] for record in self._records[: self._warm]]
        (self._folder / "texts").write_text(json.dumps(texts))
        (self._folder / "model-version").write_bytes(codec.encode(engine.version))
        (self._folder / "campaign").write_bytes(codec.encode(self._campaign))
        runs = [("textbook", "Textbook Faust", 1, self._records[: self._warm + TEXTBOOK_POSTS])]
        if find_spec("quixstreams"):
            runs.append(("quix", "Quix Streams", self._campaign.partitions, self._records))
        for name, title, partitions, records in runs:
            campaign = self._new_topic(name, partitions=partitions)
            peer = Peer(name, self._broker, campaign.posts_topic, self._folder)
            try:
                self._warm_up(peer)
                self._time(title, peer, campaign, records)
            finally:
                peer.kill()

    def _warm_up(self, contender: Contender) -> None:
        contender.wait(lambda: contender.counts().read >= self._warm)

    def _time(
        self, name: str, contender: Contender, campaign: Campaign, records: list[bytes]
    ) -> Speed:
        cpu, started = contender.cpu_seconds(), time.monotonic()
        produce(self._cluster, campaign.posts_topic, records[self._warm :])
        contender.wait(lambda: contender.counts().read >= len(records))
        cpu, seconds = contender.cpu_seconds() - cpu, time.monotonic() - started
        if (counts := contender.counts()) != (expected := self._counts_of(records)):
            raise FactionwatchError(f"{name} gave {counts}, but a replay gives {expected}.")
        posts = len(records) - self._warm
        speed = self.results.speeds[name] = Speed(posts, 1e6 * cpu / posts, posts / seconds)
        return speed

    def _latency(self, worker: Worker, campaign: Campaign, rate: float) -> None:
        """A post's wait ends with the first score that counts as many posts as had been sent."""
        scores, before, results = [(0.0, 0)], len(self._records), self.results
        with self._cluster.reading(Topics(campaign).scores) as reader, ThreadPoolExecutor() as pool:
            reader.skip_to_newest()

            def all_scored() -> bool:
                for record in reader.poll():
                    scores.append((time.time(), received(json.loads(record.value)) - before))
                return scores[-1][1] >= len(self._reserve)

            sending = pool.submit(produce, self._cluster, campaign.posts_topic, self._reserve, rate)
            worker.wait(all_scored)
        (sent_at, sent), (scored_at, scored) = np.transpose(sending.result()), np.transpose(scores)
        waits = scored_at[np.searchsorted(np.maximum.accumulate(scored), sent)] - sent_at
        results.latency_posts_per_second = rate
        results.latency_p50_seconds, results.latency_p99_seconds = np.quantile(
            waits, [0.5, 0.99]
        ).tolist()
        worker.wait(worker.settled)
        results.retrainings = round(worker.metric("trainings_total"))
        results.retraining_seconds = worker.metric("training_seconds_total") / results.retrainings

    def _counts_of(self, records: list[bytes]) -> Counts:
        if len(records) not in self._expected:
            summary = self._replay(records).summary()
            counts = Counts(len(records), summary.posts.counted, summary.accounts.seen)
            self._expected[len(records)] = counts
        return self._expected[len(records)]

    def _replay(self, records: Sequence[bytes]) -> Engine:
        engine = Engine(self._campaign)
        for start in range(0, len(records), 10_000):
            engine.add([item for r in records[start : start + 10_000] for item in decode_record(r)])
        return engine

    def _new_topic(self, name: str, **changes: int) -> Campaign:
        campaign = msgspec.structs.replace(self._campaign, topic=f"bench-{name}", **changes)
        Topics(campaign).create(self._cluster, [campaign.posts_topic])
        produce(self._cluster, campaign.posts_topic, self._records[: self._warm])
        return campaign

    def _write(self, campaign: Campaign, retrain_seconds: float) -> Path:
        path, changed = self._folder / "campaign.toml", {"retrain_seconds": retrain_seconds}
        path.write_text(tomli_w.dumps(_without_none(msgspec.to_builtins(campaign)) | changed))
        return path


def _whole_batches(count: int) -> int:
    return count - count % QUIX_BATCH


def _without_none(table: dict) -> dict:
    values = {key: value for key, value in table.items() if value is not None}
    return {key: _without_none(v) if isinstance(v, dict) else v for key, v in values.items()}
