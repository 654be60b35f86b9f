"""How every Kafka client here reaches the cluster, TLS and SASL included."""

import logging
import math
import os
import re
import ssl
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from typing import Any, Self

from kafka import KafkaAdminClient, KafkaConsumer, KafkaProducer
from kafka.errors import AuthorizationError, KafkaError, SaslAuthenticationFailedError
from kafka.structs import TopicPartition

from ...models.primitives.errors import FactionwatchError, InputError

CONNECT_SECONDS = 8
_PREFIX = "FACTIONWATCH_KAFKA_"
_PROTOCOLS = ("PLAINTEXT", "SSL", "SASL_PLAINTEXT", "SASL_SSL")
_MECHANISMS = ("PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512")
_CLIENT_LOG = logging.getLogger("kafka")  # The library gives it a handler that prints nothing.


@dataclass(frozen=True)
class Cluster:
    """Makes clients for one Kafka cluster, all with the same address and credentials."""

    servers: list[str]
    # kafka-python and aiokafka give these settings the same names.
    security: dict[str, Any] = field(repr=False)

    @classmethod
    def at(cls, address: str) -> Self:
        """Name a cluster by HOST:PORT, or several with commas. The environment gives the rest."""
        servers = [server.strip() for server in address.split(",")]
        for server in servers:
            match = re.fullmatch(r"(?:[\w.-]+|\[[0-9a-fA-F:]+\]):(\d+)", server)
            if not match or int(match[1]) > 65535:
                raise InputError(f"--broker: {server!r} is not HOST:PORT, such as localhost:9092.")
        # Failures reach the user as exceptions. The client would also log each attempt.
        _CLIENT_LOG.setLevel(logging.WARNING)
        _CLIENT_LOG.propagate = False
        return cls(servers, _security())

    @property
    def settings(self) -> dict[str, Any]:
        """The keyword arguments that a client of either library needs to connect."""
        return {"bootstrap_servers": self.servers, **self.security}

    def admin(self, **options: Any) -> Any:  # The published type stubs describe an older client.
        """Connect an admin client, which the caller closes."""
        return self._connect(KafkaAdminClient, **options)

    def producer(self, **options: Any) -> KafkaProducer:
        """Connect a producer, which the caller closes."""
        return self._connect(KafkaProducer, **options)

    def consumer(self, **options: Any) -> KafkaConsumer:
        """Connect a consumer, which the caller closes."""
        return self._connect(KafkaConsumer, allow_auto_create_topics=False, **options)

    @contextmanager
    def reading(self, topic: str) -> Iterator[TopicReader]:
        """Read a topic of one partition, outside any group."""
        with self.explained(), closing(self.consumer(auto_offset_reset="earliest")) as consumer:
            yield TopicReader(consumer, TopicPartition(topic, 0))

    @contextmanager
    def explained(self) -> Iterator[None]:
        """Turn a client's failure into one line."""
        try:
            yield
        except KafkaError as error:
            raise FactionwatchError(_explanation(self, error)) from None

    def _connect(self, client: type, **options: Any) -> Any:
        _CLIENT_LOG.addHandler(refusals := _Refusals())
        try:
            return client(**self.settings, bootstrap_timeout_ms=CONNECT_SECONDS * 1000, **options)
        except KafkaError as error:
            cause = refusals.last or error
            raise FactionwatchError(_explanation(self, cause)) from None
        finally:
            _CLIENT_LOG.removeHandler(refusals)


class _Refusals(logging.Handler):
    """Hears why a first connection failed. The client logs that, and raises only a time-out."""

    last: Exception | None = None

    def emit(self, record: logging.LogRecord) -> None:
        """Keep a refused sign-in or a failure of TLS."""
        for cause in record.args or ():
            if isinstance(cause, SaslAuthenticationFailedError) or _is_tls_failure(cause):
                self.last = cause  # pyright: ignore


def _is_tls_failure(error: object) -> bool:
    return isinstance(error, Exception) and "[SSL" in str(error)


def _explanation(cluster: Cluster, error: Exception) -> str:
    address = ",".join(cluster.servers)
    if isinstance(error, SaslAuthenticationFailedError):
        return (
            f"Kafka at {address} refused the sign-in ({error}). Check {_PREFIX}USERNAME, "
            "_PASSWORD and _MECHANISM."
        )
    if _is_tls_failure(error):
        what = "refused the sign-in" if "_ALERT_" in str(error) else "failed the TLS handshake"
        files = f"{_PREFIX}CA_FILE, _CERT_FILE and _KEY_FILE"
        return f"Kafka at {address} {what} ({error}). Check {files}."
    if isinstance(error, AuthorizationError):
        return f"Kafka at {address} denied access ({error}). Check this user's permissions."
    if "SSL" in (protocol := cluster.security.get("security_protocol", "")) or "SASL" in protocol:
        # Kafka can close the connection before the client has read why.
        return (
            f"Cannot use Kafka at {address} ({error}). It is down, or it refused the sign-in. "
            f"Check --broker and the {_PREFIX}* variables."
        )
    return (
        f"Cannot use Kafka at {address} ({error}). Check --broker and the {_PREFIX}* variables, "
        "or start one with `factionwatch broker`."
    )


class TopicReader:
    """Reads a topic of one partition from its start. A topic that does not exist is empty."""

    def __init__(self, consumer: Any, place: TopicPartition) -> None:
        self._consumer, self._place = consumer, place
        self._end = 0
        if place.topic in consumer.topics():
            consumer.assign([place])
            self._end = consumer.end_offsets([place])[place]

    def stored(self) -> Iterator[bytes]:
        """Yield the values that the topic held when reading began."""
        return (record.value for record in self.records() if record.value)

    def records(self) -> Iterator[Any]:
        """Yield the records that the topic held when reading began, with their keys."""
        while self._end and self._consumer.position(self._place) < self._end:
            yield from self.poll()

    def skip_to_newest(self) -> None:
        """Go to the last record, so that it is the next to be read."""
        if self._consumer.assignment():
            self._consumer.seek(self._place, max(self._end - 1, 0))

    def last_written(self) -> float:
        """Return the time of the newest record, or infinity if the topic is not to be seen."""
        if not self._consumer.assignment():
            return math.inf
        self._end = self._consumer.end_offsets([self._place])[self._place]
        self.skip_to_newest()
        return max((record.timestamp / 1000 for record in self.records()), default=0)

    def poll(self) -> list[Any]:
        """Wait up to a second for records."""
        return self._consumer.poll(1000).get(self._place, [])


def _setting(name: str, default: str | None = None) -> str | None:
    return os.environ.get(_PREFIX + name) or default


def _choice(name: str, choices: tuple[str, ...], default: str) -> str:
    value = (_setting(name) or default).upper()
    if value not in choices:
        raise InputError(f"{_PREFIX}{name} is {value!r}. Use one of {', '.join(choices)}.")
    return value


def _security() -> dict[str, Any]:
    # A password travels in the clear only if the protocol is named to say so.
    certificates = _setting("CA_FILE") or _setting("CERT_FILE")
    implied = "SASL_SSL" if _setting("USERNAME") else "SSL" if certificates else "PLAINTEXT"
    protocol = _choice("PROTOCOL", _PROTOCOLS, implied)
    security: dict[str, Any] = {"security_protocol": protocol}
    if protocol.endswith("SSL"):
        try:
            context = ssl.create_default_context(cafile=_setting("CA_FILE"))
            if certificate := _setting("CERT_FILE"):
                context.load_cert_chain(certificate, _setting("KEY_FILE"))
        except OSError as error:
            raise InputError(
                f"Cannot load {_PREFIX}CA_FILE, CERT_FILE or KEY_FILE ({error}). Name PEM files."
            ) from None
        security["ssl_context"] = context
    if protocol.startswith("SASL"):
        if not (_setting("USERNAME") and _setting("PASSWORD")):
            raise InputError(f"{protocol} needs {_PREFIX}USERNAME and {_PREFIX}PASSWORD.")
        security |= {
            "sasl_mechanism": _choice("MECHANISM", _MECHANISMS, "PLAIN"),
            "sasl_plain_username": _setting("USERNAME"),
            "sasl_plain_password": _setting("PASSWORD"),
        }
    return security
