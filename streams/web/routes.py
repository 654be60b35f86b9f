"""What each path answers."""

from collections.abc import Callable

import msgspec
from aiohttp import web
from aiohttp.typedefs import Handler
from prometheus_client import CollectorRegistry
from prometheus_client.exposition import choose_encoder

from ...models.primitives.errors import FactionwatchError
from ..results.monitor import Monitor, Probes
from . import downloads
from .access import Access
from .push import Push
from .server import HEADERS, STATIC

_PROBES = ("/healthz", "/readyz")


class Question(msgspec.Struct):
    """Holds the text that a request asks to have classified."""

    text: str


def application(
    monitor: Monitor, registry: CollectorRegistry, access: Access, probes: Probes | None = None
) -> web.Application:
    """Build the web application that serves a monitor's figures."""

    def has_figures() -> bool:
        return probes.has_figures if probes else monitor.ready

    routes = _Routes(monitor, registry, access, has_figures, probes)
    push = Push(monitor, has_figures)
    app = web.Application(middlewares=[routes.guard], client_max_size=64 * 1024)
    app.add_routes(
        [
            web.get("/", routes.page),
            web.post("/", routes.sign_in),
            web.post("/sign-out", routes.sign_out),
            web.static("/static", STATIC),
            web.get("/api/summary", routes.summary),
            web.get("/api/series", routes.series),
            web.get("/api/series.csv", routes.spreadsheet),
            web.post("/api/classify", routes.classify),
            web.get("/api/charts/{name}.svg", routes.chart),
            web.get("/api/stream", push.stream),
            web.get("/api/page", push.page),
            web.get("/metrics", routes.metrics),
            web.get("/healthz", routes.health),
            web.get("/readyz", routes.readiness),
        ]
    )
    app.on_response_prepare.append(_add_headers)
    app.on_shutdown.append(push.close)
    return app


class _Routes:
    """Answers each path."""

    def __init__(
        self,
        monitor: Monitor,
        registry: CollectorRegistry,
        access: Access,
        has_figures: Callable[[], bool],
        probes: Probes | None,
    ) -> None:
        self._has_figures, self._probes = has_figures, probes
        self._monitor = monitor
        self._registry = registry
        self._access = access

    @web.middleware
    async def guard(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        """Turn away the requests that access does not allow. The probes are open to all."""
        if request.path in _PROBES:
            return await handler(request)
        self._access.refuse_other_sites(request)
        # The page itself offers the sign-in form, and the assets hold no figures.
        is_open = request.path in ("/", "/sign-out") or request.path.startswith("/static/")
        if not is_open and not self._access.admits(request):
            raise web.HTTPUnauthorized(
                text="Send the header `Authorization: Bearer TOKEN`, with FACTIONWATCH_TOKEN.",
                headers={"WWW-Authenticate": "Bearer"},
            )
        return await handler(request)

    async def page(self, request: web.Request) -> web.Response:
        """Serve the dashboard, or the sign-in form."""
        admitted = self._access.admits(request)
        text = (STATIC / ("index.html" if admitted else "sign-in.html")).read_text("utf-8")
        if self._access.token:
            text = text.replace('id="sign-out" hidden', 'id="sign-out"')
        return web.Response(text=text, content_type="text/html", status=200 if admitted else 401)

    async def sign_in(self, request: web.Request) -> web.Response:
        """Check the form's token, and send the browser back to the page."""
        offered = (await request.post()).get("token")
        accepted = isinstance(offered, str) and self._access.is_token(offered)
        # Relative, so that a proxy may put the dashboard under a path.
        back = f"./?{request.rel_url.raw_query_string}#{'' if accepted else 'wrong'}"
        response = web.Response(status=303, headers={"Location": back})
        if accepted:
            self._access.remember(request, response)
        return response

    async def sign_out(self, request: web.Request) -> web.Response:
        """Make the browser forget its cookie, and send it to the sign-in form."""
        response = web.Response(status=303, headers={"Location": "./"})
        self._access.forget(request, response)
        return response

    async def summary(self, request: web.Request) -> web.Response:
        """Serve the summary as JSON."""
        return _json(self._figures().summary())

    async def series(self, request: web.Request) -> web.Response:
        """Serve the shares over time as JSON."""
        return _json(self._figures().series())

    async def spreadsheet(self, request: web.Request) -> web.Response:
        """Serve the shares over time as a CSV file."""
        return downloads.spreadsheet(self._figures(), request.query)

    async def chart(self, request: web.Request) -> web.Response:
        """Serve one chart as an SVG file."""
        return downloads.chart(self._figures(), request.match_info["name"], request.query)

    async def classify(self, request: web.Request) -> web.Response:
        """Answer with one text's faction, and the reasons."""
        try:
            question = msgspec.json.decode(await request.read(), type=Question)
        except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
            raise web.HTTPBadRequest(
                text=f'Send JSON such as {{"text": "go #voteoak"}}: {error}.'
            ) from None
        try:
            return _json(self._figures().classify(question.text))
        except FactionwatchError as error:
            raise web.HTTPBadRequest(text=str(error)) from None

    async def metrics(self, request: web.Request) -> web.Response:
        """Serve the metrics to Prometheus."""
        encode, content_type = choose_encoder(request.headers.get("Accept", ""))
        return web.Response(body=encode(self._registry), headers={"Content-Type": content_type})

    async def health(self, request: web.Request) -> web.Response:
        """Answer the liveness probe."""
        self._refuse_if_stalled()
        return web.Response(text="ok\n")

    async def readiness(self, request: web.Request) -> web.Response:
        """Answer the readiness probe."""
        self._refuse_if_stalled()
        if not self._monitor.ready:
            raise _not_ready()
        return web.Response(text="ready\n")

    def _refuse_if_stalled(self) -> None:
        if self._probes and self._probes.stalled:
            raise web.HTTPServiceUnavailable(text="Stalled: Kafka is not taking writes.\n")

    def _figures(self) -> Monitor:
        if not self._has_figures():
            raise _not_ready()
        return self._monitor


def _not_ready() -> web.HTTPException:
    text = "Not ready: still starting, or recovering its state.\n"
    return web.HTTPServiceUnavailable(text=text, headers={"Retry-After": "2"})


def _json(value: msgspec.Struct) -> web.Response:
    return web.Response(body=msgspec.json.encode(value), content_type="application/json")


async def _add_headers(request: web.Request, response: web.StreamResponse) -> None:
    response.headers.update(HEADERS)
