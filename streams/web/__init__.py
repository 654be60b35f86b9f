"""The dashboard, its API, the metrics and the probes, on one port."""

import logging
import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from aiohttp import web
from aiohttp.http import HttpProcessingError
from prometheus_client import CollectorRegistry

from ...models.primitives.errors import FactionwatchError
from ..results.monitor import Monitor, Probes
from .access import Access
from .routes import application

__all__ = ["serve"]


@asynccontextmanager
async def serve(
    monitor: Monitor,
    host: str,
    port: int,
    registry: CollectorRegistry,
    probes: Probes | None = None,
) -> AsyncIterator[str]:
    """Serve until the block ends, and give the dashboard's address. Port 0 takes any free one."""
    access = Access.for_host(host)
    # aiohttp logs a traceback for each malformed request, such as https:// typed for http://.
    logging.getLogger("aiohttp.server").addFilter(_is_our_fault)
    runner = web.AppRunner(
        application(monitor, registry, access, probes), access_log=None, shutdown_timeout=1
    )
    await runner.setup()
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
        yield f"http://[{address}]:{port}" if ":" in address else f"http://{address}:{port}"
    finally:
        await runner.cleanup()


def _is_our_fault(record: logging.LogRecord) -> bool:
    return not (record.exc_info and isinstance(record.exc_info[1], HttpProcessingError))
