"""What `train` reports. Apart from the fitting, so that `evaluate` need not load scikit-learn."""

from msgspec import Struct

from ..archives.provenance import Provenance
from .classification import Measures
from .gathering import RowCounts


class TopTerm(Struct):
    """A word, and the training posts that have it."""

    term: str
    posts: int


class Training(Measures, kw_only=True):
    """All that `train --json` prints."""

    schema: int = 1
    split: str
    test_fraction: float
    rows: RowCounts
    skipped: dict[str, int]
    train_posts: int
    test_posts: int
    not_sampled: int  # Posts of the training part that were past the limit on text.
    not_tested: int  # Held-out posts that repeat a training post's text.
    baseline: float  # The accuracy of always giving the training part's largest class.
    most_used: list[TopTerm]
    top_terms: dict[str, list[TopTerm]]
    comparison: list[Measures]
    notes: list[str]
    provenance: Provenance


def title(model: str, calibration: str | None) -> str:
    """Name a model with its calibration."""
    return f"{model}, {calibration}" if calibration else model
