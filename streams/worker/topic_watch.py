"""Notices when the topics change under a running worker."""

import asyncio
import logging
from collections.abc import Callable
from itertools import count
from typing import Any

from ...models.primitives.errors import FactionwatchError
from ..kafka.cluster import Cluster
from ..kafka.identity_topic import Deployment, read_identity
from ..kafka.layout import mend
from ..kafka.survey import Extent, Survey
from ..kafka.topics import Topics

SURVEY_SECONDS = 2
IDLE_SURVEYS = 4  # While no pack comes, only one survey in so many asks for offsets.

log = logging.getLogger(__name__)


class TopicsChangedError(Exception):
    """Says that the offsets which a worker holds no longer apply, so that it must join again."""

    def __init__(self, change: str, rewound_epoch: int | None = None) -> None:
        super().__init__(change)
        self.rewound_epoch = rewound_epoch


class TopicWatch:
    """Surveys a campaign's topics every few seconds, and raises if one is replaced or rewound."""

    def __init__(self, cluster: Cluster, topics: Topics, deployment: Deployment) -> None:
        self._cluster, self._topics, self._deployment = cluster, topics, deployment
        self._admin: Any = None
        self._last = Survey(deployment.topic_ids, {})
        self._retention_set = False

    def extent(self, topic: str, partition: int) -> Extent:
        """Return the offsets that a partition held at the last survey."""
        return self._last.extents.get((topic, partition), Extent(0, 0))

    async def run(
        self, merged: Callable[[], dict[int, int]], caught_up: Callable[[], bool]
    ) -> None:
        """Watch for ever. `merged` gives the offset of each owned partition's next pack."""
        before = None
        for number in count():
            offsets = merged()  # Taken first, since a sound topic only grows meanwhile.
            idle = offsets == before and caught_up() and number % IDLE_SURVEYS != 0
            before = offsets
            if await asyncio.to_thread(self._survey, caught_up(), idle) and not idle:
                for partition, offset in offsets.items():
                    if offset > self.extent(self._topics.packs, partition).end:
                        change = f"{self._topics.packs} has fewer packs than the ledger"
                        raise TopicsChangedError(change, self._deployment.epoch)
            await asyncio.sleep(SURVEY_SECONDS)

    def _survey(self, caught_up: bool, idle: bool) -> bool:
        try:
            with self._cluster.explained():
                self._admin = self._admin or self._cluster.admin(request_timeout_ms=5000)
                survey = Survey.take(self._admin, self._topics.of_workers, offsets=not idle)
                survey = Survey(survey.ids, self._last.extents) if idle else survey
                self._compare(survey)
                self._last = survey
                if caught_up and not self._retention_set:
                    self._set_retention()
        except FactionwatchError:  # Kafka is down, which the worker's writes will show.
            if self._admin:
                self._admin.close()
            self._admin = None
            return False
        return True

    def _compare(self, now: Survey) -> None:
        for name in self._topics.of_workers:
            if name not in now.ids or self._last.ids.get(name, now.ids[name]) != now.ids[name]:
                raise TopicsChangedError(f"{name} was deleted")
        for place, before in self._last.extents.items():
            if now.extents.get(place, before).end < before.end:
                raise TopicsChangedError(f"{place[0]} has lost its newest records")
        identity = self._topics.identity
        if now.extents.get((identity, 0)) != self.extent(identity, 0):
            _, deployment = read_identity(self._cluster, identity)
            if deployment.epoch != self._deployment.epoch:
                raise TopicsChangedError("another worker has found a topic made again")

    def _set_retention(self) -> None:
        """A shorter retention waits until now, or it could delete posts that were never read."""
        self._retention_set = True
        queues = {
            name: self._topics.layouts[name] for name in (self._topics.posts, self._topics.packs)
        }
        findings = mend(self._admin, queues)
        for line in findings.changed + [line for line in findings.left if "retention.ms" in line]:
            log.warning("%s", line)
