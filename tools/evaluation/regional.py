"""Estimates by region against the results there, and the paper's checks of representativeness."""

from collections.abc import Mapping
from statistics import fmean

import numpy as np
from msgspec import Struct

from ...models.campaign.schema import Campaign
from ...models.text.language import language_code
from ...streams.engine import Engine
from ...streams.results.summary import Summary
from .classification import ratio
from .given import Given
from .truth import column_keys
from .votes import VoteErrors, vote_errors

LEAST_REGIONS = 4  # For a correlation with an interval.


class RegionalErrors(Struct):
    """One source's errors in the regions that have a result."""

    regions: dict[str, VoteErrors | None]  # Those with results. None if there is no estimate.
    winners_right: int
    mae: float | None  # The mean over the regions that have an estimate.


class Correlation(Struct):
    """Pearson's correlation over some regions, with its 95% interval."""

    pearson: float
    low: float
    high: float
    regions: int


class Representativeness(Struct):
    """How far the accounts resemble the population."""

    languages: dict[str, float]  # Of the distinct posts read. "" is for those that name none.
    language_share: float | None  # Of the posts that name a language, those in the campaign's.
    with_location: float | None  # Of the accounts held, those that give any location.
    located: float | None  # Of those, the ones placed in a region.
    population_correlation: Correlation | None


def regional_errors(
    campaign: Campaign, estimates: Mapping[str, Mapping[str, float | None]]
) -> RegionalErrors | None:
    """Set the estimates against each region's result, if any has one."""
    errors = {
        name: vote_errors(estimates[name], region.results) if estimates.get(name) else None
        for name, region in campaign.regions.items()
        if region.results
    }
    known = [error for error in errors.values() if error]
    mae = fmean(error.mae for error in known) if known else None
    return RegionalErrors(errors, sum(e.winner_right for e in known), mae) if errors else None


def representativeness(
    campaign: Campaign, given: Given, engine: Engine, summary: Summary
) -> Representativeness:
    """Measure the posts' languages, and how the accounts' places follow the population."""
    wanted, languages = set(map(language_code, campaign.languages)), given.languages
    named, with_location = languages.total() - languages[""], 0
    if len(given.with_location):
        accounts = column_keys(engine.exports().accounts(with_reasons=False)["account"])
        with_location = int(np.isin(accounts, given.with_location, assume_unique=True).sum())
    return Representativeness(
        {code: count / languages.total() for code, count in languages.most_common(6)},
        ratio(sum(languages[code] for code in wanted), named) if wanted else None,
        ratio(with_location, summary.accounts.seen),
        ratio(summary.accounts.located, with_location) if campaign.regions else None,
        _correlation(campaign, summary),
    )


def _correlation(campaign: Campaign, summary: Summary) -> Correlation | None:
    pairs = [
        (group.accounts, population)
        for name, group in summary.regions.items()
        if group.accounts is not None and (population := campaign.regions[name].population)
    ]
    columns = list(zip(*pairs, strict=True))
    if len(pairs) < LEAST_REGIONS or any(len(set(column)) == 1 for column in columns):
        return None
    from scipy.stats import pearsonr  # Slow to import, and few campaigns need it.

    result = pearsonr(*columns)
    low, high = result.confidence_interval()
    return Correlation(float(result.statistic), float(low), float(high), len(pairs))  # pyright: ignore
