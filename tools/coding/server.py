"""Serves the page on which a person codes a sheet."""

import asyncio
import secrets
import signal
from collections.abc import Callable
from pathlib import Path

import msgspec
from aiohttp import web
from aiohttp.typedefs import Handler

from ...models.primitives.errors import InputError
from ...streams.web.access import Access
from ...streams.web.server import HEADERS, STATIC, listening
from .answers import Answer, OpenSheet

_OWN = Path(__file__).with_name("static")


async def serve(sheet: OpenSheet, host: str, port: int, announce: Callable[[str], None]) -> None:
    """Serve until interrupted, and tell `announce` the address to open."""
    access = Access.for_host(host)
    # The sheet is its owner's alone, while every user of a machine can reach its loopback.
    made_up = "" if access.token else secrets.token_urlsafe(16)
    app = _application(sheet, access, Access(access.token or made_up))
    stopped = asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, stopped.set)
    async with listening(app, host, port) as address:
        announce(f"{address}/" + (made_up and f"#{made_up}"))
        await stopped.wait()


def _application(sheet: OpenSheet, sites: Access, coders: Access) -> web.Application:
    @web.middleware
    async def guard(request: web.Request, handler: Handler) -> web.StreamResponse:
        sites.refuse_other_sites(request)
        if request.path.startswith("/api/") and not coders.admits(request):
            raise web.HTTPUnauthorized(text="That is not the token.")
        try:
            return await handler(request)
        except InputError as error:
            raise web.HTTPConflict(text=str(error)) from None
        except OSError as error:
            raise web.HTTPInternalServerError(text=f"The sheet's file: {error.strerror}.") from None

    async def page(request: web.Request) -> web.FileResponse:
        return web.FileResponse(_OWN / "index.html")

    async def accounts(request: web.Request) -> web.Response:
        return web.Response(body=msgspec.json.encode(sheet.page()), content_type="application/json")

    async def save(request: web.Request) -> web.Response:
        try:
            answer = msgspec.json.decode(await request.read(), type=Answer)
        except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
            raise web.HTTPBadRequest(text=f"Not an answer: {error}.") from None
        sheet.save(answer)
        return web.Response(status=204)

    async def add_headers(request: web.Request, response: web.StreamResponse) -> None:
        response.headers.update(HEADERS | {"Cache-Control": "no-store"})

    app = web.Application(middlewares=[guard], client_max_size=64 * 1024)
    app.add_routes([web.get("/api/sheet", accounts), web.post("/api/answer", save)])
    app.add_routes([web.get("/", page), web.static("/static", STATIC), web.static("/own", _OWN)])
    app.on_response_prepare.append(add_headers)
    return app
