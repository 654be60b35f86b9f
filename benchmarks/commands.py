"""Times every command and endpoint on made-up posts, and prints a Markdown table.

python benchmarks/commands.py [--sizes small usual ten-times] [--rows REGEX]

A command's figures are its wall time and the peak memory of its whole tree of processes. A
server's are those up to its first answer.
"""

import json
import os
import shutil
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from endpoints import DASHBOARD, LABEL, TOKEN, answers, request, time_routes
from timing import ARCHIVE, Cells, Wanted, cell, coded_sheet, saved_result, tabulate

from factionwatch import FactionwatchError
from factionwatch.tools.bench.contenders import counts_in
from factionwatch.tools.bench.usage import FACTIONWATCH, Meter, measure
from factionwatch.tools.kafka.local_broker import LocalBroker, free_port

COMMANDS = (
    "--help",
    "init new.toml",
    "topics",
    "demo --seconds 0",
    "inspect ARCHIVE",
    "explore ARCHIVE --out drafted.toml",
    "explore ARCHIVE --factions 2 --out divided.toml",
    "explore ARCHIVE --term #voteferry --campaign campaign.toml",
    "sample ARCHIVE --out drawn.csv",
    "replay ARCHIVE",
    "replay ARCHIVE --accounts a.csv --posts p.csv --series s.csv",
    "replay ARCHIVE --report r.html",
    "replay ARCHIVE --graph g.gexf",
    "replay ARCHIVE --save new",
    "replay ARCHIVE --save new --save-people",
    "replay ARCHIVE --labels SHEET",
    "replay ARCHIVE --method iom-nn",
    "classify puffins ARCHIVE",
    "classify puffins SAVED",
    "replay SAVED",
    "replay SAVED --report r.html",
    "replay SAVED_PEOPLE --accounts a.csv --posts p.csv",
    "train ARCHIVE",
    "evaluate ARCHIVE --days 2",
)
BEFORE_WORKER = ("broker", "topics --create", "feed ARCHIVE")
WORKER = "worker, until it has settled"
BESIDE_WORKER = (
    "watch --once",
    "classify puffins --broker BROKER",
    "sample --live --out live.csv",
    "forget 1001 --state .",
)
INPUTS: dict[str, Callable[[], str]] = {
    "ARCHIVE": lambda: ARCHIVE,
    "SAVED": saved_result,
    "SAVED_PEOPLE": lambda: saved_result(people=True),
    "SHEET": coded_sheet,
    "COPY_OF_SHEET": lambda: shutil.copy(coded_sheet(), "copy.csv"),
    "BROKER": lambda: os.environ["FACTIONWATCH_BROKER"],
}


def command_line(command: str) -> list[str]:
    return [*FACTIONWATCH, *(INPUTS[w]() if w in INPUTS else w for w in command.split())]


def time_command(command: str) -> tuple[str, str]:
    try:
        return command, cell(measure(command_line(command))[0])
    except FactionwatchError as error:
        return command, str(error)


@contextmanager
def serving(command: str, ready: Callable[[int], object]) -> Iterator[tuple[int, str]]:
    """Run a server for the length of a `with` block, and give its port and its start's cost."""
    port, quiet = free_port(), subprocess.DEVNULL
    arguments = [*command_line(command), "--port", str(port)]
    with subprocess.Popen(arguments, stdout=quiet, stderr=quiet) as process:
        try:
            with Meter(process.pid) as meter:
                while not ready(port):
                    assert process.poll() is None, f"{command} ended"
                    time.sleep(0.01)
            yield port, cell(meter.usage)
        finally:
            process.terminate()


def server(name: str, command: str, routes: tuple[str, ...], first: str, wanted: Wanted) -> Cells:
    if wanted(command) or any(wanted(f"{name}: {route}") for route in routes):
        with serving(command, lambda port: answers(port, first)) as (port, figures):
            yield command, figures
            yield from time_routes(name, port, routes, wanted)


def live(wanted: Wanted) -> Cells:
    """Each step needs those before it, so they run even where their rows are not wanted."""
    needs_worker = any(map(wanted, [WORKER, *BESIDE_WORKER, *(f"worker: {r}" for r in DASHBOARD)]))
    if not needs_worker and not any(map(wanted, BEFORE_WORKER)):
        return
    with Path(ARCHIVE).open("rb") as file:
        count = sum(1 for _ in file)

    def settled(port: int) -> bool:
        time.sleep(0.2)
        if not answers(port, "GET /readyz"):
            return False
        summary = json.loads(request(port, "GET /api/summary"))
        return summary["model"]["settled"] and counts_in(summary).read == count

    with serving("broker --dir kafka", kafka_answers) as (port, figures):
        yield "broker", figures
        os.environ["FACTIONWATCH_BROKER"] = f"127.0.0.1:{port}"
        yield from map(time_command, BEFORE_WORKER[1:])
        if needs_worker:
            with serving("worker", settled) as (port, figures):
                yield WORKER, figures
                yield from time_routes("worker", port, DASHBOARD, wanted)
                yield from map(time_command, filter(wanted, BESIDE_WORKER))


def kafka_answers(port: int) -> bool:
    time.sleep(0.1)
    return LocalBroker(port, Path("kafka")).answers()


def column(wanted: Wanted) -> Cells:
    yield from map(time_command, filter(wanted, COMMANDS))
    yield from server("dashboard", "replay SAVED --serve", DASHBOARD, "GET /readyz", wanted)
    yield from server("label", "label COPY_OF_SHEET", LABEL, "GET /", wanted)
    yield from live(wanted)


if __name__ == "__main__":
    os.environ |= {"FACTIONWATCH_TOKEN": TOKEN, "FACTIONWATCH_KEY": "benchmark"}
    tabulate(__doc__, column)
