"""Gathers the partitions' reports. Every worker keeps one, so any can serve the whole summary."""

import math
import secrets
from collections import deque
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..models.campaign import Campaign
from ..models.methods.base import Floats, Model
from .release import Release, untrained
from .reports import Pulse, Report, SampleRequest, Survey, SurveyRequest
from .state.sampling import Census
from .state.survey import grid_step
from .summary import Group, Move, Series
from .trends import moves_of, regions_of, series_of

STALE_SECONDS = 5
RATE_SECONDS = 5


@dataclass(frozen=True)
class Edition:
    release: Release
    model: Model


@dataclass(frozen=True)
class Surveyed:
    campaign: Campaign
    model: Model
    request: SurveyRequest | None
    parts: list[Survey]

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


class Board:
    def __init__(self, campaign: Campaign) -> None:
        self.campaign = campaign
        self.newest = self._first = Edition(start := untrained(campaign), start.model(campaign))
        self.editions = {start.id: self.newest}  # Oldest first.
        self.surveyed = Surveyed(campaign, self.newest.model, None, [])
        self.reports: dict[int, Report] = {}
        self._first_heard = 0.0
        self._heard: dict[int, float] = {}
        self._pulses: dict[str, Pulse] = {}
        self._answers: dict[int, Survey] = {}
        self._received: deque[tuple[float, int]] = deque()

    def add_release(self, release: Release) -> None:
        if release.campaign == self.newest.release.campaign:
            shown = self.shown()
            self.newest = Edition(release, release.model(self.campaign))
            self.editions = {e.release.id: e for e in (self._first, shown, self.newest)}

    def add_pulse(self, pulse: Pulse, now: float) -> None:
        if pulse.campaign != self.newest.release.campaign:
            return
        pulse.time = now  # Workers' clocks need not agree.
        self._pulses = {p.worker: p for p in (*self.pulses(now), pulse)}
        for report in pulse.reports:
            self._first_heard = self._first_heard or now
            if before := self.reports.get(report.partition):
                fresh = self._heard[report.partition] >= now - STALE_SECONDS
                if fresh and report.packs < before.packs:
                    continue  # From a worker that has yet to learn that the partition has moved.
                self._received.append((now, report.progress.received - before.progress.received))
            self.reports[report.partition], self._heard[report.partition] = report, now
        while self._received and self._received[0][0] < now - RATE_SECONDS:
            self._received.popleft()

    def add_survey(self, survey: Survey) -> None:
        self._answers[survey.partition] = survey
        parts = [part for part in self._answers.values() if part.request == survey.request]
        edition = self.editions.get(survey.request.release)
        if edition and len(parts) == self.campaign.partitions:
            self.surveyed = Surveyed(self.campaign, edition.model, survey.request, parts)

    def shown(self) -> Edition:
        """The newest model that the most partitions have applied. Shares never mix two."""
        return max(reversed(self.editions.values()), key=lambda e: len(self.totals(e)))

    def totals(self, edition: Edition) -> dict[int, Floats]:
        release = edition.release.id
        return {n: r.totals[release] for n, r in self.reports.items() if release in r.totals}

    def missing(self, now: float) -> list[int]:
        scored = self.totals(self.shown())
        return [
            number
            for number in range(self.campaign.partitions)
            if number not in scored or self._heard[number] < now - STALE_SECONDS
        ]

    def pulses(self, now: float) -> list[Pulse]:
        return [pulse for pulse in self._pulses.values() if pulse.time >= now - STALE_SECONDS]

    def lag(self, now: float) -> int:
        return sum(pulse.lag for pulse in self.pulses(now))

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
        campaign = self.newest.release.campaign
        return SampleRequest(secrets.randbits(63), campaign, self.digest, self.census.thresholds())

    def survey_request(self) -> SurveyRequest:
        """The series ends at the newest post. A few misdated ones do not move that clock."""
        reports, step = self.reports.values(), grid_step(self.campaign)
        mostly_dated = 2 * sum(r.dated for r in reports) > sum(r.counted for r in reports)
        clock = max(report.latest for report in reports) if mostly_dated else self.last_arrival
        return SurveyRequest(self.shown().release.id, math.ceil(clock / step) * step, self.digest)

    @property
    def trained(self) -> bool:
        """Whether the newest model was trained on just the posts now held."""
        return self.newest.release.digest == self.digest

    def settled(self, now: float) -> bool:
        return (
            self.shown() is self.newest
            and self.trained
            and self.surveyed.request == self.survey_request()
            and not self.missing(now)
            and not self.lag(now)
        )
