"""Gathers the partitions' reports. Every worker keeps one, so any can serve the whole summary."""

import math
import secrets
from collections import deque
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...models.campaign.schema import Campaign
from ...models.methods.base import Model
from ...models.primitives.arrays import Floats
from ..state.aggregates import Aggregates, AggregatesRequest, grid_step
from ..state.report import PartitionReport
from ..training.model_version import ModelVersion, untrained
from ..training.sampling import Census, SampleRequest
from .heartbeat import Heartbeat
from .shares import Group, Move, Series
from .trends import moves_of, regions_of, series_of

STALE_SECONDS = 5
RATE_SECONDS = 5


@dataclass(frozen=True)
class LoadedModel:
    version: ModelVersion
    model: Model


@dataclass(frozen=True)
class Trends:
    campaign: Campaign
    model: Model
    request: AggregatesRequest | None
    parts: list[Aggregates]

    @cached_property
    def series(self) -> Series:
        return series_of(self.campaign, self.model, self.parts)

    @cached_property
    def last(self) -> Series:
        return series_of(self.campaign, self.model, self.parts, only_last=True)

    @cached_property
    def regions(self) -> dict[str, Group]:
        return regions_of(self.campaign, self.model, self.parts)

    @cached_property
    def moves(self) -> list[Move]:
        return moves_of(self.campaign, self.model, self.parts)


class ClusterView:
    def __init__(self, campaign: Campaign) -> None:
        self.campaign = campaign
        self.newest = self._first = LoadedModel(start := untrained(campaign), start.model(campaign))
        self.loaded_models = {start.id: self.newest}  # Oldest first.
        self.trends = Trends(campaign, self.newest.model, None, [])
        self.reports: dict[int, PartitionReport] = {}
        self._first_heard = 0.0
        self._heard: dict[int, float] = {}
        self._heartbeats: dict[str, Heartbeat] = {}
        self._answers: dict[int, Aggregates] = {}
        self._received: deque[tuple[float, int]] = deque()

    def add_version(self, version: ModelVersion) -> None:
        if version.fingerprint == self.newest.version.fingerprint:
            shown = self.shown()
            self.newest = LoadedModel(version, version.model(self.campaign))
            self.loaded_models = {e.version.id: e for e in (self._first, shown, self.newest)}

    def add_heartbeat(self, heartbeat: Heartbeat, now: float) -> None:
        if heartbeat.fingerprint != self.newest.version.fingerprint:
            return
        heartbeat.time = now  # Workers' clocks need not agree.
        self._heartbeats = {p.worker: p for p in (*self.heartbeats(now), heartbeat)}
        for report in heartbeat.reports:
            self._first_heard = self._first_heard or now
            if before := self.reports.get(report.partition):
                fresh = self._heard[report.partition] >= now - STALE_SECONDS
                if fresh and report.packs < before.packs:
                    continue  # From a worker that has yet to learn that the partition has moved.
                self._received.append((now, report.progress.received - before.progress.received))
            self.reports[report.partition], self._heard[report.partition] = report, now
        while self._received and self._received[0][0] < now - RATE_SECONDS:
            self._received.popleft()

    def add_aggregates(self, aggregate: Aggregates) -> None:
        self._answers[aggregate.partition] = aggregate
        parts = [part for part in self._answers.values() if part.request == aggregate.request]
        loaded = self.loaded_models.get(aggregate.request.version_id)
        if loaded and len(parts) == self.campaign.partitions:
            self.trends = Trends(self.campaign, loaded.model, aggregate.request, parts)

    def shown(self) -> LoadedModel:
        """The newest model that the most partitions have applied. Shares never mix two."""
        return max(reversed(self.loaded_models.values()), key=lambda e: len(self.totals(e)))

    def totals(self, loaded: LoadedModel) -> dict[int, Floats]:
        version = loaded.version.id
        return {n: r.totals[version] for n, r in self.reports.items() if version in r.totals}

    def missing(self, now: float) -> list[int]:
        scored = self.totals(self.shown())
        return [
            number
            for number in range(self.campaign.partitions)
            if number not in scored or self._heard[number] < now - STALE_SECONDS
        ]

    def heartbeats(self, now: float) -> list[Heartbeat]:
        return [
            heartbeat
            for heartbeat in self._heartbeats.values()
            if heartbeat.time >= now - STALE_SECONDS
        ]

    def lag(self, now: float) -> int:
        return sum(heartbeat.lag for heartbeat in self.heartbeats(now))

    def age(self, now: float) -> float:
        """How long reports have been coming in."""
        return now - self._first_heard if self._first_heard else 0

    def gathered(self, now: float) -> bool:
        """Whether every partition has reported, or has had long enough to."""
        return len(self.reports) == self.campaign.partitions or self.age(now) >= STALE_SECONDS

    def rate(self, now: float) -> float:
        recent = sum(count for time, count in self._received if time >= now - RATE_SECONDS)
        return max(recent, 0) / RATE_SECONDS

    @property
    def digest(self) -> int:
        return sum(report.digest for report in self.reports.values()) % 2**64

    @property
    def census(self) -> Census:
        nobody = np.zeros(2 * (len(self.campaign.factions) + 1))
        return Census.split(sum((report.census for report in self.reports.values()), nobody))

    @property
    def last_arrival(self) -> float:
        return max((report.progress.last_arrival for report in self.reports.values()), default=0)

    def sample_request(self) -> SampleRequest:
        campaign = self.newest.version.fingerprint
        return SampleRequest(secrets.randbits(63), campaign, self.digest, self.census.thresholds())

    def aggregates_request(self) -> AggregatesRequest:
        """The series ends at the newest post. A few misdated ones do not move that clock."""
        reports, step = self.reports.values(), grid_step(self.campaign)
        mostly_dated = 2 * sum(r.dated for r in reports) > sum(r.counted for r in reports)
        clock = max(report.latest for report in reports) if mostly_dated else self.last_arrival
        return AggregatesRequest(
            self.shown().version.id, math.ceil(clock / step) * step, self.digest
        )

    @property
    def trained(self) -> bool:
        """Whether the newest model was trained on just the posts now held."""
        return self.newest.version.digest == self.digest

    def settled(self, now: float) -> bool:
        return (
            self.shown() is self.newest
            and self.trained
            and self.trends.request == self.aggregates_request()
            and not self.missing(now)
            and not self.lag(now)
        )
