"""Shares of accounts, by self-training on whole accounts. See docs/accounts-method.md."""

from ...campaign import Campaign
from .learned import Learned
from .model import AccountsModel
from .training import seeds_alone, train

__all__ = ["Learned", "build", "train"]


def build(campaign: Campaign, learned: Learned | None) -> AccountsModel:
    return AccountsModel(campaign, learned or seeds_alone(campaign))
