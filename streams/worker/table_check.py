"""Checks that the tables in the state folder are a copy of the changelogs that Kafka has now.

After Kafka is restored from a back-up, a folder holds records that Kafka has never had, under
offsets that Kafka gives out again.
"""

import logging
from collections.abc import Awaitable, Callable
from typing import Any

from aiokafka import AIOKafkaConsumer, TopicPartition

from .faust_internals import TablePartition

COMPARED_RECORDS = 16

log = logging.getLogger(__name__)


async def discard_diverged(
    consumer: AIOKafkaConsumer,
    tables: list[TablePartition],
    note_rewound: Callable[[str, float], Awaitable[None]],
) -> None:
    """Delete each table that differs from its changelog, so that Faust restores it.

    `note_rewound` is first given each changelog that has lost records, and when it now ends.
    """
    local = {TopicPartition(*table.changelog): table for table in tables if table.on_disk}
    if not local:
        return
    consumer.assign(list(local))
    consumer.pause(*local)
    ends = await consumer.end_offsets(list(local))
    for place, table in local.items():
        if table.last_offset is not None and table.last_offset >= ends[place]:
            newest = await _records_to(consumer, place, ends[place] - 1)
            await note_rewound(place.topic, newest[-1].timestamp / 1000 if newest else 0)
        if not await _agrees(consumer, table, place, ends[place]):
            log.warning("The state folder differs from %s:%d, and is restored from it.", *place)
            table.discard()


async def _agrees(
    consumer: AIOKafkaConsumer, table: TablePartition, place: TopicPartition, end: int
) -> bool:
    if (last := table.last_offset) is None:
        return not table.keys()
    if last >= end:
        return False
    values = {record.key: record.value for record in await _records_to(consumer, place, last)}
    return all(table.get(key) == value for key, value in values.items())


async def _records_to(consumer: AIOKafkaConsumer, place: TopicPartition, last: int) -> list[Any]:
    found = []
    consumer.seek(place, max(last + 1 - COMPARED_RECORDS, 0))
    consumer.resume(place)
    while await consumer.position(place) <= last:
        records = (await consumer.getmany(place, timeout_ms=100)).get(place, [])
        found += [record for record in records if record.offset <= last]
    consumer.pause(place)
    return found
