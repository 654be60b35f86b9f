"""Times each route of the dashboard and of `label`'s page, for `commands.py`."""

import asyncio
import json
import statistics
import time
from collections.abc import Callable
from contextlib import closing
from http.client import HTTPConnection

import aiohttp
from timing import TEXT, Cells, Wanted

TOKEN, REQUESTS = "a-token-for-the-benchmark", 21
DASHBOARD = (
    "GET /",
    "POST /",
    "POST /sign-out",
    "GET /static/main.js",
    "GET /api/summary",
    "GET /api/series",
    "GET /api/series.csv",
    "POST /api/classify",
    "GET /api/charts/trend-1.svg",
    "WEBSOCKET /api/stream",
    "WEBSOCKET /api/page",
    "GET /metrics",
    "GET /healthz",
    "GET /readyz",
)
LABEL = ("GET /", "GET /own/label.js", "GET /api/sheet", "POST /api/answer")


def request(port: int, route: str, body: str | dict | None = None) -> bytes:
    """Return the answer, or a WebSocket's first message."""
    kind = "json" if isinstance(body, dict) else "x-www-form-urlencoded"
    headers = {"Authorization": f"Bearer {TOKEN}", "Content-Type": f"application/{kind}"}
    if route.startswith("WEBSOCKET"):
        return asyncio.run(_first_message(f"ws://127.0.0.1:{port}{route.split()[1]}", headers))
    with closing(HTTPConnection("127.0.0.1", port)) as connection:
        connection.request(*route.split(), json.dumps(body) if kind == "json" else body, headers)
        reply = connection.getresponse()
        if reply.status >= 400:
            raise OSError(f"{route} gave {reply.status}: {reply.read().decode()}")
        return reply.read()


def answers(port: int, route: str) -> bool:
    try:
        return bool(request(port, route))
    except OSError:
        return False


def time_routes(server: str, port: int, routes: tuple[str, ...], wanted: Wanted) -> Cells:
    """Give each route's first time, which no cache has helped, and its median."""
    for route in routes:
        if wanted(name := f"{server}: {route}"):
            body, times = _bodies(port, route), []
            for number in range(REQUESTS):
                started = time.monotonic()
                request(port, route, body(number))
                times.append(1000 * (time.monotonic() - started))
            yield name, f"{times[0]:.1f} ms, then {statistics.median(times):.1f} ms"


def _bodies(port: int, route: str) -> Callable[[int], str | dict | None]:
    if route == "POST /api/answer":
        rows = json.loads(request(port, "GET /api/sheet"))["accounts"]
        return lambda n: {"account": rows[n]["account"], "label": "none", "was": rows[n]["label"]}
    return lambda _: {"POST /": f"token={TOKEN}", "POST /api/classify": {"text": TEXT}}.get(route)


async def _first_message(url: str, headers: dict[str, str]) -> bytes:
    async with aiohttp.ClientSession(headers=headers) as session, session.ws_connect(url) as socket:
        return (await socket.receive_str(timeout=60)).encode()
