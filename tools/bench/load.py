"""The benchmark's posts, and a producer fast enough to outrun every contender."""

import asyncio
import logging
import time
from collections.abc import Iterable, Iterator, Sequence
from itertools import cycle, islice

from aiokafka import AIOKafkaProducer

from ...streams.ingest.events import Event, Skip
from ...streams.ingest.formats import encode_event
from ...streams.kafka.cluster import Cluster
from ..demo.simulation import Simulation

TICK_SECONDS = 0.02


def made_up(count: int) -> Iterator[list[Event]]:
    """Yield batches of simulated posts, `count` in all, that span the last month."""
    simulation, start, size = Simulation(), time.time() - 30 * 86400, 10_000
    span = 29 * 86400 * size / count
    for number, done in enumerate(range(0, count, size)):
        first = start + number * span
        yield simulation.posts(min(size, count - done), first, first + span, 0.55)


def records_of(batches: Iterable[Sequence[Event | Skip]], limit: int) -> list[bytes]:
    """Encode up to `limit` posts as the Kafka records that every contender reads.

    Deletes, languages and versions are left out, since the peers filter and replace nothing.
    """
    posts = (e for batch in batches for e in batch if isinstance(e, Event) and e.kind == "post")
    return [
        encode_event(Event(id=post.id, author=post.author, text=post.text, time=post.time))
        for post in islice(posts, limit)
    ]


def produce(
    cluster: Cluster, topic: str, records: Sequence[bytes], per_second: float | None = None
) -> list[tuple[float, int]]:
    """Write one post a record, with no key. Return when each group left, and the total by then."""
    logging.getLogger("aiokafka").setLevel(logging.ERROR)  # A new topic costs a few retries.
    return asyncio.run(_produce(cluster, topic, records, per_second))


async def _produce(
    cluster: Cluster, topic: str, records: Sequence[bytes], per_second: float | None
) -> list[tuple[float, int]]:
    size = max(1, round(per_second * TICK_SECONDS)) if per_second else 500
    sent, acknowledgements = [], []
    async with AIOKafkaProducer(**cluster.settings, max_batch_size=900_000) as producer:
        partitions, started = cycle(await producer.partitions_for(topic)), time.time()
        done = 0
        while done < len(records):
            due = started + done / per_second if per_second else time.time()
            await asyncio.sleep(due - time.time())
            batch = producer.create_batch()
            for record in records[done : done + size]:
                if batch.append(key=None, value=record, timestamp=None) is None:
                    break
                done += 1
            sent.append((due, done))
            acknowledgements.append(
                await producer.send_batch(batch, topic, partition=next(partitions))
            )
        await asyncio.gather(*acknowledgements)
    return sent
