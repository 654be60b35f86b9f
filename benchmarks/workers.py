"""Measures live workers on a Kafka of their own, and prints a Markdown table.

python benchmarks/workers.py [--posts N] [--per-second N] [--idle-seconds N] [WORKERS...]
    [--archive FILE --campaign FILE]

For each number of workers, it warms them up, times them on made-up posts or an archive's, lets
them settle, and then leaves them alone. CPU time is that of them all, without the trainer's.
"""

import argparse
import tempfile
import time
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from factionwatch.models.campaign.file import load_campaign
from factionwatch.streams.kafka.cluster import Cluster
from factionwatch.streams.kafka.topics import Topics
from factionwatch.tools.archives import read_archives
from factionwatch.tools.bench.contenders import Worker
from factionwatch.tools.bench.load import made_up
from factionwatch.tools.bench.producer import produce
from factionwatch.tools.bench.workload import Workload
from factionwatch.tools.kafka.local_broker import LocalBroker, free_port

JOIN_SECONDS = 10  # For the last rebalance to end.
REST_SECONDS = 10  # For the summary's posts a second to fall to 0.


def cpu_seconds(workers: Sequence[Worker]) -> float:
    """Return the CPU time that the workers have used."""
    return sum(worker.cpu_seconds()[0] for worker in workers)


def bytes_stored(broker: LocalBroker) -> int:
    """Return the size of Kafka's logs, with the groups' offsets and without its own metadata."""
    logs = (broker.folder / "data").glob("*/*.log")
    return sum(log.stat().st_size for log in logs if "__cluster_metadata" not in log.parent.name)


def measure(count: int, load: Workload, options: argparse.Namespace, folder: Path) -> list[float]:
    """Return CPU µs a post, and when idle each worker's % of a core and all their MB a minute."""
    broker = LocalBroker(free_port(), folder / "kafka")
    cluster, topic = Cluster.at(broker.address), load.campaign.posts_topic
    with ExitStack() as stack:
        stack.callback(broker.kill)
        broker.start()
        Topics(load.campaign).create(cluster)
        workers = []
        for number in range(count):
            (own := folder / str(number)).mkdir()
            workers.append(stack.enter_context(Worker(load.campaign_file, broker.address, own)))
        first = workers[0]
        for worker in workers:
            worker.wait(worker.settled)
        time.sleep(JOIN_SECONDS)
        produce(cluster, topic, load.warm_up)
        first.wait(lambda: first.counts().read >= len(load.warm_up) and first.settled())

        before = cpu_seconds(workers)
        produce(cluster, topic, load.timed, options.per_second)
        first.wait(lambda: first.counts().read >= len(load.warm_up) + len(load.timed))
        busy = (cpu_seconds(workers) - before) / len(load.timed)

        first.wait(first.settled)
        time.sleep(REST_SECONDS)
        before, stored = cpu_seconds(workers), bytes_stored(broker)
        time.sleep(options.idle_seconds)
        idle = (cpu_seconds(workers) - before) / count / options.idle_seconds
        written = (bytes_stored(broker) - stored) * 60 / options.idle_seconds
    return [1e6 * busy, 100 * idle, written / 1e6]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workers", type=int, nargs="*", default=[1, 6])
    parser.add_argument("--posts", type=int, default=1_800_000)
    parser.add_argument("--per-second", type=float, help="By default, as fast as they can be sent.")
    parser.add_argument("--idle-seconds", type=float, default=120)
    parser.add_argument("--archive")
    parser.add_argument("--campaign")
    options = parser.parse_args()
    source = (lambda _: read_archives([options.archive])) if options.archive else made_up
    with tempfile.TemporaryDirectory() as name:
        load = Workload(options.campaign and load_campaign(options.campaign), Path(name))
        load.fill(source, options.posts, worker=True, latency=False, replay=False)
        print("| Workers | CPU µs a post | Idle: % of a core each | Idle: MB a minute in all |")
        print("|---|---|---|---|")
        for count in options.workers:
            with tempfile.TemporaryDirectory() as folder:
                busy, idle, written = measure(count, load, options, Path(folder))
            print(f"| {count} | {busy:.1f} | {idle:.2f} | {written:.3f} |", flush=True)
