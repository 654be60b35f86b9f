"""Shares of accounts, by self-training on whole accounts. See docs/accounts-method.md."""

from ...campaign.schema import Campaign
from ...features.featurizer import ExtraTerms
from .learned import Learned
from .model import AccountsModel
from .training import seeds_alone, train

__all__ = ["Learned", "build", "extra_terms", "train"]


def build(campaign: Campaign, learned: Learned | None) -> AccountsModel:
    return AccountsModel(campaign, learned or seeds_alone(campaign))


def extra_terms(campaign: Campaign) -> tuple[str, ExtraTerms | None]:
    """Only a supervised model, which gives self-training its start, needs any."""
    if not campaign.model:
        return "", None
    from .. import supervised

    return supervised.extra_terms(campaign)
