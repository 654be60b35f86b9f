"""What any trained model can tell a person about terms and seeds."""

import msgspec

from ..campaign import Campaign
from ..findings import Findings
from ..methods.base import Model
from ..sample import Sample
from .judged import Judged
from .leading import Usage
from .seed_health import seed_health


def discover(campaign: Campaign, sample: Sample, model: Model, findings: Findings) -> Findings:
    """Add leading terms, suggested hashtags and, unless the method gave its own, seed health."""
    if not len(sample.bags):
        return findings
    judged = Judged.by(model, sample)
    usage = Usage(campaign, sample, judged.verdicts().faction)
    # Hiding a seed from a model does not undo what the model learned from it.
    taught_by_seeds = any(row.iteration for row in findings.iterations)
    return msgspec.structs.replace(
        findings,
        terms=usage.leading_terms(),
        suggestions=usage.suggestions(),
        seeds=findings.seeds or seed_health(campaign, judged, with_shifts=not taught_by_seeds),
    )
