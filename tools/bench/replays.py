"""Times `replay` beside Polars on the same archive, and then the uses of a saved result."""

import json
import subprocess
import sys
import time
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path

import msgspec

from ...models.primitives.errors import FactionwatchError
from ..kafka.local_broker import free_port
from .contenders import counts_in, fetch
from .usage import FACTIONWATCH, Meter, Usage, measure, median_of, replayed
from .workload import Workload

PEER, REPLAY, EXPORTS = "Polars", "replay", "replay --accounts --posts"
CLASSIFY, SERVE = "classify, on a saved result", "--serve, on a saved result"


class ReplayResults(msgspec.Struct):
    """Holds the figures of the replay's half of the benchmark."""

    counts: dict[str, int]
    shares: dict[str, float | None]  # The first faction's, by each contender.
    runs: dict[str, list[Usage]] = {}
    costs: dict[str, Usage] = {}  # The runs' medians.


def require_polars() -> None:
    """Say what to install if the replay's peer cannot run."""
    if not find_spec("polars"):
        raise FactionwatchError(
            "The replay's peer needs Polars. Run `pip install polars`, or add --no-peers."
        )


def time_replays(
    load: Workload, folder: Path, runs: int, peer: bool, say: Callable[[str], None]
) -> ReplayResults:
    """Run each job in turn, `runs` times over, after one untimed replay that saves its result."""
    saved, first = folder / "saved.result", load.campaign.faction_names[0]
    arguments = [load.archive, "--campaign", load.campaign_file]
    exports = ["--accounts", folder / "accounts.csv", "--posts", folder / "posts.csv"]
    summary = replayed(*arguments, "--save", saved)[1]
    results = ReplayResults(
        counts_in(summary)._asdict(), {REPLAY: summary["factions"][first]["share"]}
    )

    def polars() -> Usage:
        factions = load.campaign.factions.items()
        seeds = {seed.lower(): int(name == first) for name, f in factions for seed in f.seeds}
        script = Path(__file__).with_name("polars_peer.py")
        usage, output = measure([sys.executable, "-P", script, load.archive, json.dumps(seeds)])
        results.shares[PEER] = json.loads(output)
        return usage

    jobs = {PEER: polars} if peer else {}
    jobs |= {
        REPLAY: lambda: replayed(*arguments)[0],
        EXPORTS: lambda: replayed(*arguments, *exports)[0],
        CLASSIFY: lambda: measure([*FACTIONWATCH, "classify", "puffins and tolls", saved])[0],
        SERVE: lambda: until_served(saved),
    }
    for _ in range(runs):
        for name, job in jobs.items():
            results.runs.setdefault(name, []).append(usage := job())
            say(f"{name}: {usage.seconds:.2f} s.")
    results.costs = {name: median_of(usages) for name, usages in results.runs.items()}
    return results


def until_served(saved: Path) -> Usage:
    """Return the cost of starting `replay --serve`, up to its first summary over HTTP."""
    port, quiet = free_port(), subprocess.DEVNULL
    command = [*FACTIONWATCH, "replay", saved, "--serve", "--port", str(port)]
    with subprocess.Popen(command, stdout=quiet, stderr=quiet) as process:
        try:
            with Meter(process.pid) as meter:
                while not fetch(port, "/api/summary"):
                    if process.poll() is not None:
                        raise FactionwatchError("`replay --serve` ended before it answered.")
                    time.sleep(0.01)
        finally:
            process.kill()
    return meter.usage
