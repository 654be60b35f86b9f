"""The methods, by the names that a campaign uses. Each is a module with the parts below."""

from importlib import import_module
from typing import Any, Protocol, cast

from ..campaign.schema import Campaign
from ..features.featurizer import ExtraTerms, Featurizer
from .base import Model
from .diagnostics import Diagnostics
from .sample import Sample


class Method(Protocol):
    """A way to learn a model from a sample."""

    Learned: type
    """The struct of arrays and plain values that `train` returns, and that workers exchange.

    A method that changes it, or what it means, raises the module's `REVISION`.
    """

    def train(self, campaign: Campaign, sample: Sample) -> tuple[Any, Diagnostics]:
        """Run one whole cycle, starting from the seeds. The same sample gives the same result.

        A method that reads the sample's codes sets `LEARNS_FROM_CODES`. No account's own code may
        shape its evidence, since the correction takes that for a fair test.
        """
        ...

    def build(self, campaign: Campaign, learned: Any | None) -> Model:
        """Make the model. `learned` is None until the first training has finished."""
        ...


def method_of(campaign: Campaign) -> Method:
    """Return the module of the campaign's method."""
    return cast(Method, import_module(f".{campaign.method.replace('-', '_')}", __name__))


def extra_terms_of(campaign: Campaign) -> tuple[str, ExtraTerms | None]:
    """Return the function that makes a method's own terms, after a name that changes when they do.

    A method that needs more from the text than words defines `extra_terms(campaign)`.
    """
    define = getattr(method_of(campaign), "extra_terms", None)
    return define(campaign) if define else ("", None)


def featurizer_of(campaign: Campaign, *, stored: bool = True) -> Featurizer:
    """Return a featurizer that makes all the terms that the campaign's method needs."""
    return Featurizer(campaign, extra_terms_of(campaign)[1], stored=stored)
