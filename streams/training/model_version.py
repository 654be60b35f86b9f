"""The trainer's stage: from a sample to a versioned model."""

import secrets
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import msgspec
from msgspec import Struct, field
from xxhash import xxh3_64_intdigest

from ...models.analysis.analyse import analyse
from ...models.analysis.observed import Observed
from ...models.analysis.shapes import Analysis
from ...models.analysis.timeline import window_hours
from ...models.campaign.schema import Campaign
from ...models.correction.model import CodedModel, Coding, method_in
from ...models.discovery import discover
from ...models.discovery.judged import Judged
from ...models.methods import method_of
from ...models.methods.base import Model
from ...models.methods.diagnostics import Diagnostics
from ...models.primitives import codec
from ...models.primitives.together import allowing_threads, together
from ..sheets.codebook import Codebook
from .coded import train_with_codes
from .sampling import Naming, SamplePart, SampleRequest, assemble

MAX_SEED_CHANGES = 100


class ModelVersion(Struct, kw_only=True):
    """A model as workers exchange it."""

    id: int  # Two trainers can overlap for a moment, so a version number is not unique.
    number: int = field(name="version", default=0)
    fingerprint: int = field(name="campaign")  # See `campaign_fingerprint`.
    seeds: int
    seeds_changed: list[float] = []
    digest: int = 0  # Of the posts that it was trained on: at first, none.
    trained: float | None = None
    learned: bytes | None = None
    diagnostics: Diagnostics = field(name="findings", default_factory=Diagnostics)
    names: dict[int, str] = {}  # Kept here because a restarted worker has seen no text.
    coding: Coding | None = None  # What the campaign's sheets add.
    analysis: Analysis = field(default_factory=Analysis)

    def model(self, campaign: Campaign) -> Model:
        """Build the model that this version describes."""
        method = method_of(campaign)
        learned = None if self.learned is None else codec.decode(self.learned, method.Learned)
        model = method.build(campaign, learned)
        return CodedModel(model, len(campaign.factions), self.coding) if self.coding else model


@dataclass(frozen=True)
class LoadedModel:
    """Pairs a model version with the model built from it."""

    version: ModelVersion
    model: Model


def untrained(campaign: Campaign) -> ModelVersion:
    """Return the version that applies before any training."""
    fingerprint = campaign_fingerprint(campaign)
    return ModelVersion(id=fingerprint, fingerprint=fingerprint, seeds=_seeds_fingerprint(campaign))


def train(
    campaign: Campaign,
    request: SampleRequest,
    parts: Sequence[SamplePart],
    naming: Naming,
    previous: ModelVersion,
    codebook: Codebook | None = None,
    *,
    threads: bool = True,
    analysed: bool = True,
    meanwhile: Callable[[LoadedModel], object] = lambda _: None,
) -> ModelVersion:
    """Train the next version. `previous` lends its number and names, never its weights.

    With `threads` it is sooner done and takes more memory. The result is the same.
    Unless `analysed`, it has no leading terms, polarization or stories, which no share needs.
    `meanwhile` is given the model while those are being worked out.
    """
    sample = assemble(
        parts,
        request.thresholds,
        lambda terms: _shortest(previous.names, naming(terms)),
        codebook,
        by_arrival=bool(request.timeline and request.timeline.by_arrival),
    )
    sightings = [part.sighting for part in parts if not part.number]
    with allowing_threads(threads):
        learned, diagnostics, coding = train_with_codes(campaign, sample, codebook, sightings)
    now, seeds = time.time(), _seeds_fingerprint(campaign)
    changes = previous.seeds_changed + [now] * (seeds != previous.seeds)
    version = ModelVersion(
        id=secrets.randbits(63),
        number=previous.number + 1,
        fingerprint=campaign_fingerprint(campaign),
        seeds=seeds,
        seeds_changed=changes[-MAX_SEED_CHANGES:],
        digest=request.digest,
        trained=now,
        learned=codec.encode(learned),
        diagnostics=diagnostics,
        names=sample.names,
        coding=coding,
    )
    if not analysed:
        return version
    observed = Observed(campaign, sample, version.model(campaign))

    def described() -> tuple[Diagnostics, Analysis]:
        judged = Judged(method_in(observed.model), sample, observed.own(observed.tallies))
        return discover(campaign, judged, diagnostics), analyse(observed, request.timeline)

    with allowing_threads(threads):
        (version.diagnostics, version.analysis), _ = together(
            described, lambda: meanwhile(LoadedModel(version, observed.model))
        )
    return version


def campaign_fingerprint(campaign: Campaign) -> int:
    """Return a hash that is equal for campaigns whose models and sums can be mixed.

    A method's revision is part of it, so a model from before is passed over and trained again.
    """
    factions = [(name, f.seeds, f.against, f.mentions) for name, f in campaign.factions.items()]
    settings = campaign.method, campaign.iom_nn, campaign.ignore, window_hours(campaign)
    parts = [factions, settings, campaign.model is None]
    if revision := getattr(method_of(campaign), "REVISION", None):
        parts.append((revision, campaign.keywords, campaign.neutral, campaign.languages))
    return _fingerprint(parts)


def _seeds_fingerprint(campaign: Campaign) -> int:
    return _fingerprint(sorted((name, sorted(f.seeds)) for name, f in campaign.factions.items()))


def _fingerprint(value: object) -> int:
    return xxh3_64_intdigest(msgspec.json.encode(value)) >> 1


def _shortest(old: dict[int, str], new: dict[int, str]) -> dict[int, str]:
    return new | {term: min(name, new.get(term, name), key=len) for term, name in old.items()}
