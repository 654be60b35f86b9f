"""Gathers the partitions' reports. Every worker keeps one, so any can serve the whole summary."""

import secrets
from collections import deque

import numpy as np
from msgspec.structs import replace

from ...models.analysis.timeline import Timeline, timeline_of
from ...models.campaign.schema import Campaign
from ...models.primitives.arrays import Floats
from ..state.aggregates import Aggregates, AggregatesRequest
from ..state.report import PartitionReport
from ..training.model_version import LoadedModel, ModelVersion, untrained
from ..training.sampling import Census, SampleRequest
from .heartbeat import Heartbeat
from .trends import Trends

STALE_SECONDS = 5
RATE_SECONDS = 5


class ClusterView:
    """Holds the latest that this worker has heard of every partition, worker and model."""

    def __init__(self, campaign: Campaign, *, live: bool = True) -> None:
        """Only a `live` view may go by when posts arrived. In an archive that means nothing."""
        self.campaign, self._live = campaign, live
        self.newest = self._first = LoadedModel(start := untrained(campaign), start.model(campaign))
        self.loaded_models = {start.id: self.newest}  # Oldest first.
        self.trends = Trends(campaign, self.newest, None, [])
        self.reports: dict[int, PartitionReport] = {}
        self.lost_with_topics: list[tuple[float, float, str]] = []  # Gaps that no ledger records.
        self.changes = 0  # Rises with all that it takes in, apart from a repeat.
        self.lacks_heartbeat = True  # Until this worker has asked the others for theirs.
        self._first_heard = 0.0
        self._heard: dict[int, float] = {}
        self._heartbeats: dict[str, Heartbeat] = {}
        self._answers: dict[int, Aggregates] = {}
        self._received: deque[tuple[float, int]] = deque()

    def add_version(self, version: ModelVersion) -> None:
        """Take a model version as the newest, unless it is of another campaign file."""
        if version.fingerprint == self.newest.version.fingerprint:
            shown, self.changes = self.shown(), self.changes + 1
            self.newest = LoadedModel(version, version.model(self.campaign))
            self.loaded_models = {e.version.id: e for e in (self._first, shown, self.newest)}

    def add_heartbeat(self, heartbeat: Heartbeat, now: float) -> None:
        """Take in a worker's reports, unless it has another campaign file."""
        if heartbeat.reports:  # After a campaign change, a worker may hear no other kind.
            self._first_heard = self._first_heard or now
        if heartbeat.fingerprint != self.newest.version.fingerprint:
            return
        if heartbeat.repeats:
            whole = self._heartbeats.get(heartbeat.worker)
            if not whole or whole.serial != heartbeat.serial:
                self.lacks_heartbeat = True
                return
            heartbeat = whole
        else:
            self.changes += 1
        heartbeat.time = now  # Workers' clocks need not agree.
        self._heartbeats = {beat.worker: beat for beat in (*self.heartbeats(now), heartbeat)}
        for report in heartbeat.reports:
            if before := self.reports.get(report.partition):
                fresh = self._heard[report.partition] >= now - STALE_SECONDS
                if report.restoring and report.packs < before.packs:
                    report = replace(before, restoring=True)  # The last owner's are newer.
                elif fresh and report.packs < before.packs:
                    continue  # From a worker that has yet to learn that the partition has moved.
                if not (report.restoring or before.restoring):
                    added = report.progress.received - before.progress.received
                    self._received.append((now, added))
            self.changes += report is not before
            self.reports[report.partition], self._heard[report.partition] = report, now
        while self._received and self._received[0][0] < now - RATE_SECONDS:
            self._received.popleft()

    def add_aggregates(self, aggregate: Aggregates) -> None:
        """Take in one partition's aggregates. The trends change once all have answered."""
        self._answers[aggregate.partition] = aggregate
        parts = [part for part in self._answers.values() if part.request == aggregate.request]
        loaded = self.loaded_models.get(aggregate.request.version_id)
        if loaded and len(parts) == self.campaign.partitions:
            self.trends = Trends(self.campaign, loaded, aggregate.request, parts)
            self.changes += 1

    def shown(self) -> LoadedModel:
        """Return the newest model that the most partitions have applied. Shares never mix two."""
        return max(reversed(self.loaded_models.values()), key=lambda e: len(self.totals(e)))

    def totals(self, loaded: LoadedModel) -> dict[int, Floats]:
        """Return the totals under a model, for each partition that has applied it."""
        version = loaded.version.id
        return {n: r.totals[version] for n, r in self.reports.items() if version in r.totals}

    def missing(self, now: float) -> list[int]:
        """List the partitions whose figures are absent or out of date."""
        scored = self.totals(self.shown())
        return [
            number
            for number in range(self.campaign.partitions)
            if number not in scored
            or self.reports[number].restoring
            or self._heard[number] < now - STALE_SECONDS
        ]

    def heartbeats(self, now: float) -> list[Heartbeat]:
        """Return the latest heartbeat of each worker that is still heard from."""
        return [
            heartbeat
            for heartbeat in self._heartbeats.values()
            if heartbeat.time >= now - STALE_SECONDS
        ]

    def lag(self, now: float) -> int:
        """Return how many records the workers have yet to read."""
        return sum(heartbeat.lag for heartbeat in self.heartbeats(now))

    def age(self, now: float) -> float:
        """Return how long reports have been coming in."""
        return now - self._first_heard if self._first_heard else 0

    def gathered(self, now: float) -> bool:
        """Tell whether every partition has reported, or has had long enough to."""
        return len(self.reports) == self.campaign.partitions or self.age(now) >= STALE_SECONDS

    def rate(self, now: float) -> float:
        """Return the posts received a second, over the last few seconds."""
        recent = sum(count for time, count in self._received if time >= now - RATE_SECONDS)
        return max(recent, 0) / RATE_SECONDS

    @property
    def digest(self) -> int:
        """A hash of all the posts held, which changes when any of them does."""
        return sum(report.digest for report in self.reports.values()) % 2**64

    @property
    def census(self) -> Census:
        """How many accounts and posts each stratum of the sample has."""
        nobody = np.zeros(2 * (len(self.campaign.factions) + 1))
        return Census.split(sum((report.census for report in self.reports.values()), nobody))

    @property
    def last_arrival(self) -> float:
        """When the newest post arrived, or 0 if none has."""
        return max((report.progress.last_arrival for report in self.reports.values()), default=0)

    def sample_request(self) -> SampleRequest:
        """Make a new request for a training sample of the posts now held."""
        fingerprint = self.newest.version.fingerprint
        return SampleRequest(
            secrets.randbits(63), fingerprint, self.digest, self.census.thresholds(), self.timeline
        )

    def aggregates_request(self) -> AggregatesRequest:
        """Make the request whose answers would bring the trends up to date."""
        return AggregatesRequest(self.shown().version.id, self.timeline, self.digest)

    @property
    def undated(self) -> int:
        """How many posts state no time, or one in the future."""
        return sum(report.counted - report.dated for report in self.reports.values())

    @property
    def timeline(self) -> Timeline:
        """The series' grid. It ends at the newest post, and misdated ones do not move that."""
        reports = self.reports.values()
        dated = sum(report.dated for report in reports)
        if not dated or (self._live and dated <= self.undated):
            now = self.last_arrival
            return timeline_of(self.campaign, now, now, 0, by_arrival=self._live)
        earliest, latest = min(r.earliest for r in reports), max(r.latest for r in reports)
        return timeline_of(self.campaign, earliest, latest, dated)

    @property
    def trained(self) -> bool:
        """Whether the newest model was trained on just the posts now held."""
        return self.newest.version.digest == self.digest

    def settled(self, now: float) -> bool:
        """Tell whether the figures are final: they will not change until another post arrives."""
        return (
            self.shown() is self.newest
            and self.trained
            and self.trends.request == self.aggregates_request()
            and not self.missing(now)
            and not self.lag(now)
        )
