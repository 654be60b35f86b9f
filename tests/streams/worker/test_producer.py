import asyncio
from types import SimpleNamespace

import pytest
from aiokafka.errors import KafkaTimeoutError, NotEnoughReplicasError, TopicAuthorizationFailedError
from prometheus_client import CollectorRegistry

from factionwatch.streams.results.heartbeat import Heartbeat
from factionwatch.streams.worker.counters import Counters
from factionwatch.streams.worker.producer import Producer, RefusedWriteError
from support.simulated import Kafka, Parts, simulate


class Client:
    def __init__(self, error):
        self.error = error

    async def send_and_wait(self, *_, **__):
        if self.error:
            raise self.error
        return SimpleNamespace(offset=7)


@pytest.mark.parametrize("error", [NotEnoughReplicasError(), KafkaTimeoutError()])
def test_a_write_that_may_yet_succeed_is_retried_logged_and_shown_until_it_does(error, caplog):
    async def scenario(clock):
        producer = Producer(client := Client(error), Counters(CollectorRegistry()), clock)
        sending = asyncio.create_task(producer.send("trees.ledger", b"entry"))
        await asyncio.sleep(9)
        assert producer.stalled is None
        await asyncio.sleep(290)
        assert (producer.stalled, caplog.text.count("will be retried")) == ("trees.ledger", 10)
        async with Parts(Kafka(clock)) as other:
            fingerprint = other.view.newest.version.fingerprint
            await other.control.send(
                Heartbeat("stuck", fingerprint, 0, [], stalled=producer.stalled)
            )
            assert "not taking writes to trees.ledger" in (await other.after(1)).notes[0]
        client.error = None
        assert (await sending, producer.stalled) == (7, None)

    simulate(scenario)


def test_a_write_that_never_can_is_not():
    async def scenario(clock):
        client = Client(TopicAuthorizationFailedError())
        with pytest.raises(RefusedWriteError, match=r"trees\.ledger.*TopicAuthorizationFailed"):
            await Producer(client, Counters(CollectorRegistry()), clock).send("trees.ledger", b"")

    simulate(scenario)
