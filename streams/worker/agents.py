"""The Faust app: its settings, its two tables and its two agents."""

import asyncio
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any, NamedTuple

import faust
from faust.auth import SASLCredentials, SSLCredentials

from ..kafka.cluster import Cluster
from ..kafka.topics import Topics
from .faust_internals import Assignment

SESSION_SECONDS = 8  # A group gives a silent worker's partitions to others after this long.
# Reads are scans, which the system's own cache serves. Faust's defaults take gigabytes.
_ROCKSDB = {"write_buffer_size": 4 * 2**20, "max_write_buffer_number": 2, "block_cache_size": 2**20}


class Record(NamedTuple):
    """Carries one Kafka record from an agent to the part of the worker that handles it."""

    partition: int
    offset: int
    timestamp: float
    value: bytes


class Agents:
    """Runs the Faust app, through the API that Faust documents for applications."""

    def __init__(self, cluster: Cluster, topics: Topics, partitions: int, folder: Path) -> None:
        self._app = _create_app(cluster, topics, partitions, folder)
        self.assignment = Assignment(self._app, topics)

    def add(
        self,
        topic: str,
        handle: Callable[[Record], Awaitable[None]],
        fail: Callable[[Exception], None],
    ) -> None:
        """Add an agent that gives each record of a topic to `handle`, and any error to `fail`.

        Acknowledgements only feed Kafka's own lag figures: a worker resumes by its ledger.
        """

        async def agent(stream: Any) -> None:
            async for event in stream.events():
                message = event.message
                where = message.partition, message.offset, message.timestamp
                try:
                    await handle(Record(*where, message.value or b""))
                except Exception as error:  # Faust would go on to the next event, losing this one.
                    fail(error)
                    await asyncio.Future()

        self._app.agent(_raw_topic(self._app, topic), name=topic)(agent)

    async def start(self) -> None:
        """Join the agents' consumer group, recover the tables and start the agents."""
        await self._app.start()

    async def stop(self) -> None:
        """Leave the group and close the tables."""
        await self._app.stop()


def _create_app(cluster: Cluster, topics: Topics, partitions: int, folder: Path) -> faust.App:
    app = faust.App(
        f"{topics.posts}.agents",
        broker=[f"kafka://{server}" for server in cluster.servers],
        broker_credentials=_credentials(cluster.security),
        store="rocksdb://",
        datadir=folder,
        web_enabled=False,
        topic_allow_declare=False,
        topic_disable_leader=True,
        table_standby_replicas=0,
        broker_session_timeout=SESSION_SECONDS,
        broker_heartbeat_interval=1,
        broker_rebalance_timeout=30,
        broker_request_timeout=40,
        broker_commit_interval=5,
        # The ledger knows which pack comes next, so a rebalance need not wait for agents.
        stream_wait_empty=False,
        stream_buffer_maxsize=64,
        stream_recovery_delay=0,
    )
    for name, topic in (("ledger", topics.ledger), ("tallies", topics.tallies)):
        app.Table(
            name,
            key_type=bytes,
            value_type=bytes,
            partitions=partitions,
            changelog_topic=_raw_topic(app, topic, acks=False),
            recovery_buffer_size=32,
            options=dict(_ROCKSDB),
        )
    return app


def _raw_topic(app: faust.App, name: str, **options: Any) -> Any:
    return app.topic(
        name, key_serializer="raw", value_serializer="raw", allow_empty=True, **options
    )


def _credentials(security: dict[str, Any]) -> Any:
    context = security.get("ssl_context")
    if "sasl_mechanism" in security:
        return SASLCredentials(
            username=security["sasl_plain_username"],
            password=security["sasl_plain_password"],
            mechanism=security["sasl_mechanism"],
            ssl_context=context,
        )
    return SSLCredentials(context) if context else None
