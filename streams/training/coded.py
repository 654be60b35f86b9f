"""One training with a campaign's sheets: the codes teach, pin and correct."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import msgspec

from ...models.campaign.schema import Campaign
from ...models.correction.fitting import correct
from ...models.correction.model import Coding
from ...models.discovery.judged import Judged
from ...models.measures.validation import Basis
from ...models.methods import method_of
from ...models.methods.diagnostics import Diagnostics
from ...models.methods.sample import Sample
from ...models.primitives.errors import FactionwatchError
from ..sheets.codebook import Codebook, Sighting
from .coverage import coverage_of

FEWEST_CODED = 10  # A smaller sample says too little of its own error.
UNRECOGNISED = (
    "The sheets are not used: fewer than half of a draw's accounts have their posts here. Wait "
    "for the posts that it was drawn from, or draw a new sheet."
)


def train_with_codes(
    campaign: Campaign,
    sample: Sample,
    codebook: Codebook | None,
    sightings: Sequence[Sighting | None],
) -> tuple[Any, Diagnostics, Coding | None]:
    """Train the campaign's method, and add what any codes say. Each partition gives a sighting."""
    if any((s and s.codebook) != (codebook and codebook.digest) for s in sightings):
        raise FactionwatchError(
            "the workers have read different sheets. Restart them all with the same `labels`."
        )
    method, plain = method_of(campaign), replace(sample, codes=None, drawn=None)
    if not codebook or sample.codes is None or sample.drawn is None:
        return *method.train(campaign, plain), None
    coverage = coverage_of(codebook, list(filter(None, sightings)))
    if not coverage.recognised:
        learned, diagnostics = method.train(campaign, plain)
        return learned, _noting(diagnostics, [UNRECOGNISED, *diagnostics.warnings]), None

    learned, diagnostics = method.train(campaign, sample)
    known, drawn = int(sample.codes.any(axis=1).sum()), int(sample.drawn.sum())
    notes = coverage.notes() + _unmatched(codebook, known - drawn)
    if drawn < FEWEST_CODED:
        too_few = f"Code at least {FEWEST_CODED} drawn accounts to correct the shares."
        notes = [too_few] * bool(codebook.draws) + notes + diagnostics.warnings
        coding = Coding(_basis(0, known, None)) if known else None
        return learned, _noting(diagnostics, notes), coding

    taught = seeds_alone = Judged.by(method.build(campaign, learned), sample)
    if getattr(method, "LEARNS_FROM_CODES", False):
        seeds_alone = Judged.by(method.build(campaign, method.train(campaign, plain)[0]), plain)
    design = coverage.draws, coverage.accounts, coverage.covered, codebook.sheets
    found = correct(taught, seeds_alone, campaign.faction_names, *design)
    # The method's warnings are about shares from seeds, which are no longer the ones given.
    coding = Coding(_basis(drawn, known - drawn, coverage.covered), *found)
    return learned, _noting(diagnostics, notes), coding


def _basis(coded: int, pinned: int, coverage: float | None) -> Basis:
    text = f"{coded:,} coded accounts" if coded else "seeds alone"
    if pinned:
        text += f", with {pinned:,} pinned account{'s' * (pinned > 1)}"
    return Basis(coded, pinned, coverage, text)


def _unmatched(codebook: Codebook, pinned: int) -> list[str]:
    added = int((~codebook.sampled(codebook.by_account.keys)).sum()) + len(codebook.by_handle.keys)
    missing = added - pinned
    note = (
        f"Added rows that pin no further account: {missing:,}. Check their ids, and write a "
        "handle with its @."
    )
    return [note] * (missing > 0)


def _noting(diagnostics: Diagnostics, warnings: list[str]) -> Diagnostics:
    return msgspec.structs.replace(diagnostics, warnings=warnings)
