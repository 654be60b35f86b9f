"""The methods, by the names that a campaign uses. Each is a module with the parts below."""

from importlib import import_module
from typing import Any, Protocol, cast

from ..campaign.schema import Campaign
from ..features.featurizer import ExtraTerms, Featurizer
from .base import Model
from .diagnostics import Diagnostics
from .sample import Sample


class Method(Protocol):
    Learned: type
    """The struct of arrays and plain values that `train` returns, and that workers exchange."""

    def train(self, campaign: Campaign, sample: Sample) -> tuple[Any, Diagnostics]:
        """Run one whole cycle, starting from the seeds. The same sample gives the same result."""
        ...

    def build(self, campaign: Campaign, learned: Any | None) -> Model:
        """`learned` is None until the first training has finished."""
        ...


def method_of(campaign: Campaign) -> Method:
    return cast(Method, import_module(f".{campaign.method.replace('-', '_')}", __name__))


def extra_terms_of(campaign: Campaign) -> tuple[str, ExtraTerms | None]:
    """A method that needs more from the text defines `extra_terms(campaign)`.

    It returns a name, which changes whenever the terms would, and the function that makes them.
    """
    define = getattr(method_of(campaign), "extra_terms", None)
    return define(campaign) if define else ("", None)


def featurizer_of(campaign: Campaign) -> Featurizer:
    return Featurizer(campaign, extra_terms_of(campaign)[1])
