"""The dashboard, its API, the metrics and the probes, on one port."""

from contextlib import AbstractAsyncContextManager

from prometheus_client import CollectorRegistry

from ..results.monitor import Monitor, Probes
from .access import Access
from .routes import application
from .server import listening

__all__ = ["serve"]


def serve(
    monitor: Monitor,
    host: str,
    port: int,
    registry: CollectorRegistry,
    probes: Probes | None = None,
) -> AbstractAsyncContextManager[str]:
    """Serve until the block ends, and give the dashboard's address. Port 0 takes any free one."""
    return listening(application(monitor, registry, Access.for_host(host), probes), host, port)
