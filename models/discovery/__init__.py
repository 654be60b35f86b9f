"""What any trained model can tell a person about terms and seeds."""

import msgspec
import numpy as np

from ..campaign.schema import Campaign
from ..measures.verdicts import UNDECIDED
from ..methods.base import Discerning
from ..methods.diagnostics import Diagnostics
from .judged import Judged
from .leading import Usage
from .seed_health import seed_health


def discover(campaign: Campaign, judged: Judged, diagnostics: Diagnostics) -> Diagnostics:
    """Add leading terms, suggested hashtags and, unless the method gave its own, seed health."""
    model, sample = judged.model, judged.sample
    if not len(sample.term_sets):
        return diagnostics
    verdicts = judged.verdicts()
    # A brigade's slogan is not how its faction talks, and its words are not to be published.
    counted = model.votes(verdicts.ballots) > 0.5 if isinstance(model, Discerning) else True
    usage = Usage(campaign, sample, np.where(counted, verdicts.faction, UNDECIDED))
    # Hiding a seed from a model does not undo what the model learned from it.
    taught_by_seeds = any(row.iteration for row in diagnostics.iterations)
    return msgspec.structs.replace(
        diagnostics,
        terms=usage.leading_terms(),
        suggestions=usage.suggestions(),
        seeds=diagnostics.seeds or seed_health(campaign, judged, with_shifts=not taught_by_seeds),
    )
