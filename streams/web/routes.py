"""What each path answers."""

from pathlib import Path

import msgspec
from aiohttp import web
from aiohttp.typedefs import Handler
from prometheus_client import CollectorRegistry
from prometheus_client.exposition import choose_encoder

from ...models.primitives.errors import FactionwatchError
from ..results.monitor import Monitor
from ..results.series_csv import series_csv
from .access import Access
from .push import Push

_STATIC = Path(__file__).with_name("static")
_PROBES = ("/healthz", "/readyz")
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src 'self'; connect-src 'self'; form-action 'self'; base-uri 'none'; "
    "frame-ancestors 'none'; require-trusted-types-for 'script'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "private, no-cache",
}


class Question(msgspec.Struct):
    text: str


def application(monitor: Monitor, registry: CollectorRegistry, access: Access) -> web.Application:
    routes, push = _Routes(monitor, registry, access), Push(monitor)
    app = web.Application(middlewares=[routes.guard], client_max_size=64 * 1024)
    app.add_routes(
        [
            web.get("/", routes.page),
            web.post("/", routes.sign_in),
            web.static("/static", _STATIC),
            web.get("/api/summary", routes.summary),
            web.get("/api/series", routes.series),
            web.get("/api/series.csv", routes.spreadsheet),
            web.post("/api/classify", routes.classify),
            web.get("/api/stream", push.connect),
            web.get("/metrics", routes.metrics),
            web.get("/healthz", routes.health),
            web.get("/readyz", routes.readiness),
        ]
    )
    app.on_response_prepare.append(_add_headers)
    app.on_shutdown.append(push.close)
    return app


class _Routes:
    def __init__(self, monitor: Monitor, registry: CollectorRegistry, access: Access) -> None:
        self._monitor = monitor
        self._registry = registry
        self._access = access

    @web.middleware
    async def guard(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        if request.path in _PROBES:
            return await handler(request)
        self._access.refuse_other_sites(request)
        # The page itself offers the sign-in form, and the assets hold no figures.
        is_open = request.path == "/" or request.path.startswith("/static/")
        if not is_open and not self._access.admits(request):
            raise web.HTTPUnauthorized(
                text="Send the header `Authorization: Bearer TOKEN`, with FACTIONWATCH_TOKEN.",
                headers={"WWW-Authenticate": "Bearer"},
            )
        return await handler(request)

    async def page(self, request: web.Request) -> web.Response:
        if self._access.admits(request):
            return _html("index.html")
        return _html("sign-in.html", status=401)

    async def sign_in(self, request: web.Request) -> web.Response:
        offered = (await request.post()).get("token")
        accepted = isinstance(offered, str) and self._access.is_token(offered)
        # Relative, so that a proxy may put the dashboard under a path.
        back = f"./?{request.rel_url.raw_query_string}#{'' if accepted else 'wrong'}"
        response = web.Response(status=303, headers={"Location": back})
        if accepted:
            self._access.remember(request, response)
        return response

    async def summary(self, request: web.Request) -> web.Response:
        return _json(self._ready_monitor().summary())

    async def series(self, request: web.Request) -> web.Response:
        return _json(self._ready_monitor().series())

    async def spreadsheet(self, request: web.Request) -> web.Response:
        monitor = self._ready_monitor()
        text = series_csv(monitor.series(), list(monitor.summary().factions))
        return web.Response(
            # Excel reads a file as UTF-8 only after a byte order mark.
            body=text.encode("utf-8" if text.isascii() else "utf-8-sig"),
            content_type="text/csv",
            charset="utf-8",
            headers={"Content-Disposition": 'attachment; filename="trend.csv"'},
        )

    async def classify(self, request: web.Request) -> web.Response:
        try:
            question = msgspec.json.decode(await request.read(), type=Question)
        except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
            raise web.HTTPBadRequest(
                text=f'Send JSON such as {{"text": "go #voteoak"}}: {error}.'
            ) from None
        try:
            return _json(self._ready_monitor().classify(question.text))
        except FactionwatchError as error:
            raise web.HTTPBadRequest(text=str(error)) from None

    async def metrics(self, request: web.Request) -> web.Response:
        encode, content_type = choose_encoder(request.headers.get("Accept", ""))
        return web.Response(body=encode(self._registry), headers={"Content-Type": content_type})

    async def health(self, request: web.Request) -> web.Response:
        return web.Response(text="ok\n")

    async def readiness(self, request: web.Request) -> web.Response:
        self._ready_monitor()
        return web.Response(text="ready\n")

    def _ready_monitor(self) -> Monitor:
        if not self._monitor.ready:
            raise web.HTTPServiceUnavailable(
                text="Not ready: still starting, or recovering its state.\n",
                headers={"Retry-After": "2"},
            )
        return self._monitor


def _json(value: msgspec.Struct) -> web.Response:
    return web.Response(body=msgspec.json.encode(value), content_type="application/json")


def _html(name: str, status: int = 200) -> web.Response:
    return web.Response(
        text=(_STATIC / name).read_text("utf-8"), content_type="text/html", status=status
    )


async def _add_headers(request: web.Request, response: web.StreamResponse) -> None:
    response.headers.update(_HEADERS)
