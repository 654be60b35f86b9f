"""What any trained model can tell a person about terms and seeds."""

import msgspec

from ..campaign.schema import Campaign
from ..methods.base import Model
from ..methods.diagnostics import Diagnostics
from ..methods.sample import Sample
from .judged import Judged
from .leading import Usage
from .seed_health import seed_health


def discover(
    campaign: Campaign, sample: Sample, model: Model, diagnostics: Diagnostics
) -> Diagnostics:
    """Add leading terms, suggested hashtags and, unless the method gave its own, seed health."""
    if not len(sample.term_sets):
        return diagnostics
    judged = Judged.by(model, sample)
    usage = Usage(campaign, sample, judged.verdicts().faction)
    # Hiding a seed from a model does not undo what the model learned from it.
    taught_by_seeds = any(row.iteration for row in diagnostics.iterations)
    return msgspec.structs.replace(
        diagnostics,
        terms=usage.leading_terms(),
        suggestions=usage.suggestions(),
        seeds=diagnostics.seeds or seed_health(campaign, judged, with_shifts=not taught_by_seeds),
    )
