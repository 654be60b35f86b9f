"""Serves the page on which a person codes a sheet."""

import asyncio
import logging
import os
import secrets
import signal
from collections.abc import Callable
from pathlib import Path

import msgspec
from aiohttp import web
from aiohttp.typedefs import Handler

from ...models.primitives.errors import FactionwatchError, InputError
from ...streams.web import _is_our_fault
from ...streams.web.access import Access
from ...streams.web.routes import _HEADERS, _STATIC
from .answers import Answer, OpenSheet

_OWN = Path(__file__).with_name("static")


async def serve(sheet: OpenSheet, host: str, port: int, announce: Callable[[str], None]) -> None:
    """Serve until interrupted, and tell `announce` the address to open."""
    access = Access.for_host(host)
    # The sheet is its owner's alone, while every user of a machine can reach its loopback.
    made_up = "" if access.token else secrets.token_urlsafe(16)
    logging.getLogger("aiohttp.server").addFilter(_is_our_fault)
    app = _application(sheet, access, Access(access.token or made_up))
    await (runner := web.AppRunner(app, access_log=None, shutdown_timeout=1)).setup()
    stopped = asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, stopped.set)
    try:
        try:
            await web.TCPSite(runner, host, port).start()
        except OSError as error:
            cause = os.strerror(error.errno) if error.errno and error.errno > 0 else error.strerror
            raise FactionwatchError(
                f"Cannot serve on port {port} of {host}: {cause}. Choose another --port or --host."
            ) from None
        address, port = runner.addresses[0][:2]
        address = "localhost" if address in ("0.0.0.0", "::") else address
        address = f"[{address}]" if ":" in address else address
        announce(f"http://{address}:{port}/" + (made_up and f"#{made_up}"))
        await stopped.wait()
    finally:
        await runner.cleanup()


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
        response.headers.update(_HEADERS | {"Cache-Control": "no-store"})

    app = web.Application(middlewares=[guard], client_max_size=64 * 1024)
    app.add_routes([web.get("/api/sheet", accounts), web.post("/api/answer", save)])
    app.add_routes([web.get("/", page), web.static("/static", _STATIC), web.static("/own", _OWN)])
    app.on_response_prepare.append(add_headers)
    return app
