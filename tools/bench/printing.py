"""Prints the benchmark's figures, and works out their ratios."""

import click
from rich.console import Console

from ..terminal.grid import Grid
from .contenders import Peer, Worker
from .replays import EXPORTS, PEER, REPLAY, ReplayResults
from .trials import WorkerResults

_RATIOS = {
    "worker_cpu": "The worker's CPU time, to that of Kafka Streams",
    "worker_and_trainer_cpu": "The same, with the trainer",
    "replay_time": "A replay's wall time, to that of Polars",
    "replay_cpu": "Its CPU time",
    "replay_memory": "Its peak memory",
    "exports_time": "Wall time with --accounts and --posts, to that without",
}


def ratios(worker: WorkerResults | None, replay: ReplayResults | None) -> dict[str, float]:
    """Return each ratio of medians that the trials run allow. Lower is better."""
    found = {}
    if worker and Peer.name in worker.speeds:
        ours, peer = worker.speeds[Worker.name], worker.speeds[Peer.name].cpu_microseconds
        found["worker_cpu"] = ours.cpu_microseconds / peer
        found["worker_and_trainer_cpu"] = ours.cpu_microseconds_with_trainer / peer
    if replay:
        plain = replay.costs[REPLAY]
        if polars := replay.costs.get(PEER):
            found["replay_time"] = plain.seconds / polars.seconds
            found["replay_cpu"] = plain.cpu_seconds / polars.cpu_seconds
            found["replay_memory"] = plain.megabytes / polars.megabytes
        found["exports_time"] = replay.costs[EXPORTS].seconds / plain.seconds
    return found


def print_results(worker: WorkerResults | None, replay: ReplayResults | None) -> None:
    """Print a table for each half that was run, and one of the ratios."""
    if worker:
        _print_worker(worker)
    if replay:
        click.echo(f"An archive of {_counted(replay.counts)}:")
        rows = [
            [name, f"{cost.seconds:.2f}", f"{cost.cpu_seconds:.2f}", f"{cost.megabytes:,.0f}"]
            for name, cost in replay.costs.items()
        ]
        Console().print(Grid(["Job", "Seconds", "CPU seconds", "Peak MB"], rows), "")
    if rows := [[_RATIOS[key], f"{value:.2f}"] for key, value in ratios(worker, replay).items()]:
        Console().print(Grid(["Ratio", "Lower is better"], rows))


def _print_worker(results: WorkerResults) -> None:
    click.echo(f"A stream of {_counted(results.counts)}, as every run and a replay counted:")
    header = ["Contender", "Timed", "CPU µs a post", "With trainer", "Posts/s", "Peak MB"]
    rows = [
        [
            name,
            f"{speed.posts:,}",
            f"{speed.cpu_microseconds:.1f}",
            f"{speed.cpu_microseconds_with_trainer:.1f}",
            f"{speed.posts_per_second:,.0f}",
            f"{speed.megabytes:,.0f}",
        ]
        for name, speed in results.speeds.items()
    ]
    Console().print(Grid(header, rows), "")
    if trial := results.latency:
        click.echo(
            f"Serving again {trial.restart_seconds:.1f} s after kill -9, with "
            f"{trial.posts_held:,} posts held.\n"
            f"Post to published score at {trial.posts_per_second:,.0f} posts a second, "
            f"while retraining: median {trial.p50_seconds:.2f} s, p99 {trial.p99_seconds:.2f} s.\n"
            f"A retraining cycle took {trial.retraining_seconds:.1f} s "
            f"(mean of {trial.retrainings}).\n"
            f"Peak memory, with the trainer: {trial.megabytes:,.0f} MB.\n"
        )


def _counted(counts: dict[str, int]) -> str:
    return "{read:,} records, with {posts:,} posts by {accounts:,} accounts".format(**counts)
