"""The sections of `evaluate` on where the accounts are."""

from collections.abc import Mapping

from ...models.campaign.schema import Campaign
from ...streams.pages.charts.plot import scatter_chart
from ...streams.pages.colours import Colour
from ...streams.pages.document import Part, Section, Table
from ...streams.pages.formats import number, percent
from ...streams.pages.sections.regions import ABOUT, region_parts
from ..evaluation.comparison import Evaluation
from ..evaluation.regional import RegionalErrors
from ..evaluation.votes import VoteErrors, winner


def regions_section(
    campaign: Campaign, result: Evaluation, colours: Mapping[str, Colour]
) -> Section:
    """Show the first method's shares by region, and how each source fared against the results."""
    parts = region_parts(result.methods[result.daily_method].regions, colours)
    sources = {name: method.by_region for name, method in result.methods.items()}
    errors = {name: e for name, e in (sources | {"Polls": result.regional_polls}).items() if e}
    if errors:
        results = {name: r.results for name, r in campaign.regions.items() if r.results}
        rows = [
            [name, winner(official) or "tie", *(_call(e.regions[name]) for e in errors.values())]
            for name, official in results.items()
        ]
        rows.append(["Winners right, of those called", "", *map(_score, errors.values())])
        rows.append(["Mean MAE", "", *(number(e.mae, ".2f") for e in errors.values())])
        title = "Whether each source called the winner, and its MAE"
        parts.append(Table(["Region", "Winner", *errors], rows, title))
    about = f"By the {result.daily_method} method. {ABOUT}"
    return Section("regions", "By region", about, parts, ["Withheld", *["MAE"] * bool(errors)])


def checks_section(campaign: Campaign, result: Evaluation) -> Section:
    """Show how far the accounts resemble the population."""
    checks = result.representativeness
    languages = (f"{code or 'none'} {percent(share)}" for code, share in checks.languages.items())
    rows = [["Languages of the posts read", ", ".join(languages)]]
    fractions = {
        "Of posts that name a language, in the campaign's": checks.language_share,
        "Accounts that give a location": checks.with_location,
        "Of those, placed in a region": checks.located,
    }
    rows += [[name, percent(value)] for name, value in fractions.items() if value is not None]
    parts: list[Part] = [Table(["Check", "Figure"], rows)]
    if r := checks.population_correlation:
        name = f"Correlation of accounts with population, over {r.regions} regions"
        rows.append([name, f"{r.pearson:.2f} ({r.low:.2f} to {r.high:.2f})"])
        points = {
            name: (population, group.accounts)
            for name, group in result.methods[result.daily_method].regions.items()
            if group.accounts and (population := campaign.regions[name].population)
        }
        about = "Across: a region's population. Up: its accounts."
        parts.append(scatter_chart("Accounts against population", about, points))
    return Section("sample", "Who is in the sample", "Age and gender are not inferred.", parts)


def _score(errors: RegionalErrors) -> str:
    called = sum(region is not None for region in errors.regions.values())
    return f"{errors.winners_right} of {called}"


def _call(errors: VoteErrors | None) -> str:
    return f"{'right' if errors.winner_right else 'wrong'}, {errors.mae:.1f}" if errors else "-"
