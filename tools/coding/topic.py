"""Reads the posts that a live campaign's topic still holds."""

import os
import time
from collections.abc import Iterator
from contextlib import closing
from typing import Any

import numpy as np
from kafka.structs import TopicPartition

from ...models.campaign.schema import Campaign
from ...models.primitives import codec
from ...models.primitives.errors import FactionwatchError, InputError
from ...streams.ingest.formats import decode_record
from ...streams.ingest.pseudonyms import Pseudonyms
from ...streams.kafka.cluster import Cluster
from ...streams.kafka.topics import Topics
from ...streams.state.ledger import Entry
from ...streams.worker.identity import Identity, key_file, pseudonym_key
from ..archives.counted import CountedPosts

_PATIENCE_SECONDS = 60


def topic_posts(cluster: Cluster, campaign: Campaign) -> CountedPosts:
    """Return the posts on the campaign's topic, less all that was deleted or forgotten."""
    topics = Topics(campaign)
    key = _workers_key(cluster, topics)
    counted = CountedPosts(campaign.languages, key)
    oldest = time.time() - campaign.expire_days * 86_400
    for records in _stored(cluster, topics.posts):
        decoded = [
            (item, record.timestamp / 1000)
            for record in records
            for item in decode_record(record.value or b"")
            if record.timestamp / 1000 > oldest or getattr(item, "kind", "") == "close"
        ]
        counted.add([item for item, _ in decoded], np.array([stamp for _, stamp in decoded]))
    # The topic drops a `forget` after a few days, while the account's later posts go on arriving.
    for records in _stored(cluster, topics.ledger) if key else ():
        for record in records:
            if record.value:
                counted.erase(codec.decode(record.value, Entry).rows)
    return counted


def _workers_key(cluster: Cluster, topics: Topics) -> str | None:
    """The key of the workers' pseudonyms, or None if no worker has run."""
    with cluster.reading(topics.identity) as reader:
        if (first := next(reader.stored(), None)) is None:
            return None
    known = os.environ.get("FACTIONWATCH_KEY", "").strip() or key_file().exists()
    if (
        known
        and Pseudonyms(key := pseudonym_key()).fingerprint == codec.decode(first, Identity).key
    ):
        return key
    raise InputError(
        f"Leaving out forgotten accounts needs the pseudonym key of the workers of {topics.posts}. "
        f"Set FACTIONWATCH_KEY to theirs; one made on a first run is in {key_file()} there."
    )


def _stored(cluster: Cluster, topic: str) -> Iterator[list[Any]]:
    """The records that all of a topic's partitions held when reading began."""
    options = {"auto_offset_reset": "earliest", "isolation_level": "read_committed"}
    with cluster.explained(), closing(cluster.consumer(**options)) as consumer:
        if topic not in consumer.topics():
            return
        places = [TopicPartition(topic, n) for n in consumer.partitions_for_topic(topic) or ()]
        consumer.assign(places)
        ends, heard = consumer.end_offsets(places), time.monotonic()
        while any((consumer.position(place) or 0) < ends[place] for place in places):
            if fetched := consumer.poll(1000):
                yield [record for records in fetched.values() for record in records]
                heard = time.monotonic()
            elif time.monotonic() > heard + _PATIENCE_SECONDS:
                raise FactionwatchError(f"Kafka stopped sending {topic}. Check it, and try again.")
