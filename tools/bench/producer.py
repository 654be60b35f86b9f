"""A producer fast enough to outrun every contender."""

import asyncio
import logging
import time
from collections.abc import Sequence
from itertools import cycle

from aiokafka import AIOKafkaProducer

from ...streams.kafka.cluster import Cluster

TICK_SECONDS = 0.02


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
