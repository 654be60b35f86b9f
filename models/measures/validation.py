"""The published account of a coded sample: its design, and how the model fared on it.

All of it is aggregates. A *code* is the label that a person gave an account.
"""

from msgspec import Struct

from .intervals import Share


class Basis(Struct, frozen=True):
    """What the headline, the windows, the regions and the series all rest on."""

    coded: int = 0  # Drawn accounts whose codes correct the shares. 0 means seeds alone.
    pinned: int = 0  # Other accounts with a code. Each has it as its verdict, but is no sample.
    # The part of all accounts that the coded sample speaks for, or None without one. The rest came
    # after the draw, or are like those that were skipped or could not be told.
    coverage: float | None = None
    text: str = "seeds alone"  # Or such as "100 coded accounts". It completes "These rest on ...".


class Draw(Struct, frozen=True):
    """One simple random sample of accounts, without replacement. Its sheets may be several.

    `size` is the sum of `coded`, `cant_tell`, `blank` and `gone`.
    """

    draw: int  # The number that picked it.
    population: int  # The accounts that it was drawn from.
    size: int
    coded: int  # With a faction or none as their code.
    cant_tell: int
    blank: int
    skipped: int  # Those of the blank that come before a row with a label.
    gone: int  # With a label, but with no post held any more.
    sheets: int  # How many sheets, and so coders, have it.
    since: str | None = None  # For a draw from a topic, when its oldest and newest posts arrived.
    until: str | None = None


class Confusion(Struct, frozen=True):
    """The coded sample, by code and by the verdict from terms that its code did not teach.

    An account on which the coders disagree is left out.
    """

    codes: list[str]  # The rows: the factions, then "none".
    verdicts: list[str]  # The columns: the factions, then "undecided".
    counts: list[list[int]]
    precision: float | None  # Of the accounts given a faction, the part that have it as their code.
    recall: float | None  # Of the accounts coded as a faction, the part that were given it.


class CalibrationBin(Struct, frozen=True):
    """The coded accounts whose likeliest faction had a probability from `start` to `end`."""

    start: float
    end: float
    accounts: int
    confidence: float  # The mean of that probability.
    correct: Share  # The part that have that faction as their code, with Wilson's interval.


class Reliability(Struct, frozen=True):
    """How well probabilities matched the codes. No account's own code shaped its probability."""

    bins: list[CalibrationBin]  # Empty ones are left out.
    brier: float  # The squared error, summed over the factions and none: 0 is best, and 2 worst.


class Agreement(Struct, frozen=True):
    """How far coders agree, on the accounts that two or more sheets give a faction or none."""

    coders: int
    accounts: int
    agreed: int  # Those with the same code in every sheet.
    alpha: float | None  # Krippendorff's, for nominal data. None if only one code was ever used.
    low: float | None  # Its 95% interval, by a bootstrap over accounts.
    high: float | None


class Shares(Struct, frozen=True):
    """One estimate of every faction's share, and of the part of all accounts that backs none."""

    factions: dict[str, Share]
    unaligned: Share


class Validation(Struct, frozen=True, kw_only=True):
    """All the data of a report's validation section, as of the latest training."""

    draws: list[Draw]
    before: Shares  # From seeds alone, as if there were no sheet.
    codes_alone: Shares  # From the coded sample, with no model.
    after: Shares  # From both. These are the summary's own figures.
    confusion: Confusion
    uncalibrated: Reliability  # Of the method's own probabilities,
    calibrated: Reliability  # and of those that are published.
    agreement: Agreement | None = None  # None unless sheets overlap.
