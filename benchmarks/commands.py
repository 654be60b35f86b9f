"""Times the commands and endpoints on made-up posts, and prints Markdown tables.

python benchmarks/commands.py
"""

import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
import urllib.request
from pathlib import Path

from factionwatch.tools.demo.simulation import CAMPAIGN_FILE
from factionwatch.tools.kafka.local_broker import LocalBroker, free_port

FACTIONWATCH = str(Path(sys.executable).with_name("factionwatch"))
SIZES = (10, 30_000, 300_000)
COMMANDS = (
    "replay",
    "replay --accounts a.csv --posts p.csv --series s.csv",
    "replay --report r.html",
    "replay --method iom-nn",
    "classify puffins",
    "inspect",
    "feed",
    "train",
    "evaluate --days 2",
)
ENDPOINTS = ("/", "/api/summary", "/api/series", "/api/series.csv", "/api/classify", "/metrics")
# In a process of its own, since a child's peak memory starts from its parent's.
WRITE_POSTS = """
import sys
from factionwatch.streams.ingest.formats import encode_event
from factionwatch.tools.bench.load import made_up
for batch in made_up(int(sys.argv[1])):
    sys.stdout.buffer.writelines(encode_event(post) + b"\\n" for post in batch)
"""


def time_command(*arguments: str) -> str:
    started, quiet = time.monotonic(), subprocess.DEVNULL
    process = subprocess.Popen([FACTIONWATCH, *arguments], stdout=quiet, stderr=quiet)
    _, status, usage = os.wait4(process.pid, 0)
    figures = f"{time.monotonic() - started:.2f} s, {usage.ru_maxrss // 1000} MB"
    return "Refused" if status else figures


def time_endpoints(archive: str) -> list[str]:
    command = [FACTIONWATCH, "replay", archive, "--serve", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
        log = b""
        while b"Still serving" not in log:
            log += process.stderr.readline()
        address = re.search(r"http\S+", log.decode())[0]
        figures = [time_request(address + path) for path in ENDPOINTS]
        process.terminate()
    return figures


def time_request(url: str) -> str:
    body = b'{"text": "puffins and tolls"}' if url.endswith("classify") else None
    request, times = urllib.request.Request(url, body, {"Content-Type": "application/json"}), []
    for _ in range(21):
        started = time.monotonic()
        urllib.request.urlopen(request).read()
        times.append(time.monotonic() - started)
    return f"{1000 * statistics.median(times):.1f} ms"


def row(name: str, cells: list[str]) -> None:
    print(f"| `{name}` | {' | '.join(cells)} |", flush=True)


def main() -> None:
    Path("campaign.toml").write_text(CAMPAIGN_FILE.read_text())
    archives = [f"{size}.jsonl" for size in SIZES]
    for size, archive in zip(SIZES, archives, strict=True):
        with Path(archive).open("wb") as file:
            subprocess.run([sys.executable, "-c", WRITE_POSTS, str(size)], stdout=file, check=True)
    broker = LocalBroker(free_port(), Path("kafka"))
    broker.start()
    os.environ["FACTIONWATCH_BROKER"] = broker.address
    try:
        print(f"| | {' | '.join(f'{size:,} posts' for size in SIZES)} |\n|---|---|---|---|")
        row("--help", [time_command("--help"), "", ""])
        for command in COMMANDS:
            row(command, [time_command(*command.split(), archive) for archive in archives])
    finally:
        broker.kill()
    for path, *cells in zip(ENDPOINTS, *map(time_endpoints, archives), strict=True):
        row(path, cells)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        main()
