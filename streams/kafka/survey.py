"""Asks Kafka which topics exist, and which offsets they hold."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, NamedTuple

from kafka.admin import OffsetSpec  # pyright: ignore
from kafka.structs import TopicPartition


class Extent(NamedTuple):
    """Gives the offset of a partition's oldest record, and the offset after its newest."""

    oldest: int
    end: int


@dataclass(frozen=True)
class Survey:
    """Describes some topics at one moment. Those that do not exist are left out."""

    ids: dict[str, str]  # A topic that is deleted and made again gets a new one.
    extents: dict[tuple[str, int], Extent]  # By topic and partition.

    @classmethod
    def take(cls, admin: Any, names: Collection[str], *, offsets: bool = True) -> Survey:
        """Survey the topics of these names. Their `offsets` take most of the time."""
        topics = [topic for topic in admin.describe_topics(list(names)) if not topic["error_code"]]
        places = [
            TopicPartition(topic["name"], partition["partition_index"])
            for topic in (topics if offsets else ())
            for partition in topic["partitions"]
        ]
        oldest, ends = (
            admin.list_partition_offsets(dict.fromkeys(places, spec)) if places else {}
            for spec in (OffsetSpec.EARLIEST, OffsetSpec.LATEST)
        )
        return cls(
            {topic["name"]: str(topic.get("topic_id")) for topic in topics},
            {place: Extent(oldest[place].offset, ends[place].offset) for place in places},
        )

    def written(self, topic: str) -> bool:
        """Tell whether the topic has ever had a record."""
        return any(extent.end for (name, _), extent in self.extents.items() if name == topic)

    def whole(self, topic: str) -> bool:
        """Tell whether the topic still has every record that it was given."""
        return not any(extent.oldest for (name, _), extent in self.extents.items() if name == topic)
