"""A campaign's topics, and how long each keeps what it holds."""

from collections.abc import Iterable
from contextlib import closing

from kafka.errors import TopicAlreadyExistsError, for_code

from ...models.campaign.schema import Campaign
from .cluster import Cluster

MAX_MESSAGE_BYTES = 8 * 2**20  # On the workers' own topics. The posts topic keeps Kafka's limit.
_MINUTE, _HOUR, _DAY = 60_000, 3_600_000, 86_400_000
_AT_MOST_A_GIGABYTE = {"retention.bytes": 2**30, "segment.bytes": 2**27}


def _kept_for(retention: int) -> dict[str, object]:
    # Kafka deletes whole segments only, so they must be short too.
    return {"retention.ms": retention, "segment.ms": min(retention, 6 * _HOUR)}


def _compacted_within(lag: int) -> dict[str, object]:
    return {"cleanup.policy": "compact", "max.compaction.lag.ms": lag, "segment.ms": lag}


class Topics:
    """Names a campaign's topics, and creates them."""

    def __init__(self, campaign: Campaign) -> None:
        self.posts = base = campaign.posts_topic
        self.scores = f"{base}.scores"
        self.dead_letters = f"{base}.dead-letters"
        self.packs = f"{base}.packs"
        self.ledger = f"{base}.ledger"
        self.tallies = f"{base}.tallies"
        self.reports = f"{base}.reports"
        self.samples = f"{base}.samples"
        self.models = f"{base}.models"
        self.identity = f"{base}.identity"
        large = {"max.message.bytes": MAX_MESSAGE_BYTES}
        many = campaign.partitions
        self._layout: dict[str, tuple[int, dict[str, object]]] = {
            self.posts: (many, _kept_for(3 * _DAY)),
            self.packs: (many, _kept_for(3 * _DAY) | large),
            self.dead_letters: (1, _kept_for(3 * _DAY) | large),
            self.ledger: (many, _compacted_within(_DAY) | large),
            self.tallies: (many, _compacted_within(_HOUR) | large),
            self.models: (1, _compacted_within(10 * _MINUTE) | large),
            self.reports: (1, _kept_for(10 * _MINUTE) | large),
            self.samples: (1, _kept_for(10 * _MINUTE) | large),
            self.scores: (1, _kept_for(7 * _DAY) | large | _AT_MOST_A_GIGABYTE),
            self.identity: (1, {"retention.ms": -1, "retention.bytes": -1}),
        }

    def create(self, cluster: Cluster, names: Iterable[str] | None = None) -> None:
        """Create those that are missing, all by default, with the cluster's replication."""
        with cluster.explained(), closing(cluster.admin()) as admin:
            wanted = list(names or self._layout)
            existing = set(admin.list_topics())
            missing = {
                name: {"num_partitions": count, "configs": {k: str(v) for k, v in configs.items()}}
                for name, (count, configs) in self._layout.items()
                if name in wanted and name not in existing
            }
            if missing:
                for topic in admin.create_topics(missing, raise_errors=False)["topics"]:
                    if topic["error_code"] not in (0, TopicAlreadyExistsError.errno):
                        raise for_code(topic["error_code"])(topic["error_message"])
            admin.wait_for_topics(wanted, timeout_ms=30_000)
