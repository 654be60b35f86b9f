"""What `evaluate` does: one archive, read once, under every method."""

from collections.abc import Callable, Iterable, Sequence
from typing import get_args

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from ...models.campaign.file import campaign_warnings
from ...models.campaign.schema import Campaign, MethodName
from ...models.features.featurizer import Featurizer
from ...models.methods import extra_terms_of
from ...models.methods.sentiment import grades_where_named
from ...models.methods.supervised import campaign_model
from ...models.text.term_sets import TermSets
from ...streams.engine import Engine
from ...streams.ingest.events import Event, Skip
from ...streams.pages.wording import losses, rests_on
from ...streams.results.shares import FactionScore, Group, Share
from ...streams.results.summary import AccountCounts, PostCounts, Summary
from ..archives.provenance import Provenance
from .given import Statements
from .notes import evaluation_notes, unknown_regions
from .regional import RegionalErrors, Representativeness, regional_errors, representativeness
from .timeline import Day, Timeline
from .truth import LabelErrors, Labels, Truth
from .votes import VoteErrors, vote_errors

# No window is reported, and those of one second take next to no time to work out.
_WINDOW_HOURS = 1 / 3600


class MethodResult(Struct):
    """One method's figures, and its errors."""

    factions: dict[str, FactionScore]
    leader: str | None
    accounts: AccountCounts
    posts: PostCounts
    regions: dict[str, Group]
    against_result: VoteErrors | None
    against_labels: LabelErrors | None
    by_region: RegionalErrors | None
    notes: list[str]
    unaligned: Share
    caveat: str | None
    rests_on: str


class Evaluation(Struct, kw_only=True):
    """All that `evaluate --json` prints."""

    schema: int = 1
    campaign: str
    result: dict[str, float]  # Empty unless every faction has one.
    methods: dict[str, MethodResult]
    polls: dict[str, VoteErrors | None]
    regional_polls: RegionalErrors | None
    labels: Labels | None
    representativeness: Representativeness
    daily_method: str
    days_with_posts: int
    first_day: str | None  # Of the dated posts, in UTC.
    last_day: str | None
    days: list[Day]
    notes: list[str]
    provenance: Provenance


def chosen_methods(campaign: Campaign, asked: Sequence[MethodName]) -> list[MethodName]:
    """The campaign's own method comes first, as the days are replayed under the first."""
    usable: list[MethodName] = [
        name for name in get_args(MethodName) if name != "supervised" or campaign.model
    ]
    methods: list[MethodName] = list(dict.fromkeys(asked or [campaign.method, *usable]))
    methods.sort(key=lambda name: name != campaign.method)
    if "supervised" in methods:
        campaign_model(campaign)  # Fail now, and not after the other methods have run.
    return methods


def evaluate(
    campaign: Campaign,
    batches: Iterable[list[Event | Skip]],
    methods: Sequence[MethodName],
    most_days: int | None,
    source: Provenance,
    say: Callable[[str], None],
) -> Evaluation:
    """Read the posts once, replay the days under the first method, and then run the others."""
    first = replace(campaign, method=methods[0], window_hours=_WINDOW_HOURS)
    engine = Engine(first, keep_names=True, featurizer=_featurizer(campaign, methods))
    timeline, statements = Timeline(), Statements(campaign)
    for batch in batches:
        events = [item for item in batch if isinstance(item, Event)]
        timeline.add(events)
        statements.add(events)
        if skips := [item for item in batch if isinstance(item, Skip)]:
            engine.add(skips)
    if most_days is None:
        most_days = 3 if first.method == "iom-nn" else 10  # Its networks take much longer to train.
    given, calendar, days = statements.finish(), timeline.calendar(), []
    for day in timeline.play(engine, most_days):
        say(f"Replayed up to {day.date}")
        days.append(day)
    truth, results = Truth(campaign, given, engine), {}
    checks = representativeness(campaign, given, engine, engine.summary())
    official = {name: f.result for name, f in campaign.factions.items() if f.result}
    official = official if len(official) == len(campaign.factions) else {}
    for method in methods:
        if method != first.method:
            say(f"Running {method}")
            engine.retrain(first.with_method(method), analysed=False)
        summary = engine.summary()
        results[method] = _result(campaign, summary, official, truth.errors(engine, summary))
    polls = {name: region.polls for name, region in campaign.regions.items() if region.polls}
    return Evaluation(
        campaign=campaign.name,
        result=official,
        methods=results,
        polls={name: vote_errors(poll, official) for name, poll in campaign.polls.items()},
        regional_polls=regional_errors(campaign, polls) if polls else None,
        labels=truth.labels if truth.labels.posts or truth.labels.other else None,
        representativeness=checks,
        daily_method=first.method,
        days_with_posts=calendar.days_with_posts,
        first_day=calendar.first_day,
        last_day=calendar.last_day,
        days=days,
        notes=losses(results[first.method].posts.skipped)
        + campaign_warnings(campaign)
        + evaluation_notes(campaign, methods, calendar, len(days), truth.labels)
        + unknown_regions(campaign, results[first.method].regions),
        provenance=source,
    )


def _featurizer(campaign: Campaign, methods: Sequence[MethodName]) -> Featurizer:
    makers = dict(extra_terms_of(campaign.with_method(m)) for m in methods if m != "sentiment")
    if "sentiment" in methods:
        makers["sentiment"] = grades_where_named(campaign)

    def extra_terms(texts: Sequence[str]) -> TermSets:
        parts = [make(texts) for make in makers.values() if make]
        rows = np.concatenate([np.empty(0, np.int32), *(part.rows() for part in parts)])
        return TermSets.from_pairs(rows, TermSets.join(parts).terms, len(texts))

    return Featurizer(campaign, extra_terms, stored=False)


def _result(
    campaign: Campaign, summary: Summary, official: dict[str, float], labels: LabelErrors | None
) -> MethodResult:
    def shares(scores: dict) -> dict[str, float | None]:
        return {name: score.share for name, score in scores.items()}

    regional = {name: shares(group.factions) for name, group in summary.regions.items()}
    return MethodResult(
        summary.factions,
        summary.leader,
        summary.accounts,
        summary.posts,
        summary.regions,
        vote_errors(shares(summary.factions), official),
        labels,
        regional_errors(campaign, regional),
        [note for note in summary.notes if note not in campaign_warnings(campaign)],
        summary.unaligned,
        summary.caveat,
        rests_on(summary),
    )
