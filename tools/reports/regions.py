"""The sections of `evaluate` on where the accounts are."""

from collections.abc import Mapping
from functools import partial

from ...models.campaign.schema import Campaign
from ..evaluation.comparison import Evaluation
from ..evaluation.votes import VoteErrors, winner
from ..terminal.table import percent
from . import plots
from .document import Plot, Section, Table, number
from .replay import region_parts


def regions_section(campaign: Campaign, result: Evaluation, paint: Mapping[str, str]) -> Section:
    parts = region_parts(result.methods[result.daily_method].regions, paint)
    about = f"Shares by the {result.daily_method} method. A small group is withheld."
    sources = {name: method.by_region for name, method in result.methods.items()}
    errors = {name: e for name, e in (sources | {"Polls": result.regional_polls}).items() if e}
    if errors:
        results = {name: r.results for name, r in campaign.regions.items() if r.results}
        rows = [
            [name, winner(official) or "tie", *(_call(e.regions[name]) for e in errors.values())]
            for name, official in results.items()
        ]
        rows.append(
            [
                "Winners right",
                "",
                *(f"{e.winners_right} of {len(results)}" for e in errors.values()),
            ]
        )
        rows.append(["Mean MAE", "", *(number(e.mae, ".2f") for e in errors.values())])
        parts.append(Table(["Region", "Winner", *errors], rows))
        about += " Then whether each method called the winner, and its MAE in points."
    return Section("By region", about, parts)


def checks_section(campaign: Campaign, result: Evaluation) -> Section:
    checks = result.representativeness
    languages = (f"{code or 'none'} {percent(share)}" for code, share in checks.languages.items())
    rows = [["Languages of the posts read", ", ".join(languages)]]
    fractions = {
        "Of posts that name a language, in the campaign's": checks.language_share,
        "Accounts that give a location": checks.with_location,
        "Of those, placed in a region": checks.located,
    }
    rows += [[name, percent(value)] for name, value in fractions.items() if value is not None]
    parts: list[Table | Plot] = [Table(["Check", "Figure"], rows)]
    if r := checks.population_correlation:
        name = f"Correlation of accounts with population, over {r.regions} regions"
        rows.append([name, f"{r.pearson:.2f} ({r.low:.2f} to {r.high:.2f})"])
        points = {
            name: (population, group.accounts)
            for name, group in result.methods[result.daily_method].regions.items()
            if group.accounts and (population := campaign.regions[name].population)
        }
        parts.append(Plot("Accounts against population", partial(plots.scatter, points), 3))
    return Section("Who is in the sample", "Age and gender are not inferred.", parts)


def _call(errors: VoteErrors | None) -> str:
    return f"{'right' if errors.winner_right else 'wrong'}, {errors.mae:.1f}" if errors else "-"
