"""Shares of accounts, by self-training on whole accounts. See docs/accounts-equations.md."""

from ...campaign.schema import Campaign
from ...features.featurizer import ExtraTerms
from .learned import Learned, seeds_alone
from .model import AccountsModel
from .training import train

__all__ = ["LEARNS_FROM_CODES", "REVISION", "Learned", "build", "extra_terms", "train"]

REVISION = 2
LEARNS_FROM_CODES = True


def build(campaign: Campaign, learned: Learned | None) -> AccountsModel:
    """Return the model that workers apply. Until the first training, seeds alone decide."""
    return AccountsModel(campaign, learned or seeds_alone(campaign))


def extra_terms(campaign: Campaign) -> tuple[str, ExtraTerms | None]:
    """Name the further terms needed. Only a supervised model, which gives a start, has any."""
    if not campaign.model:
        return "", None
    from .. import supervised

    return supervised.extra_terms(campaign)
