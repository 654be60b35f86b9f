"""Writes the summary from what the cluster view has gathered."""

import math
from collections import Counter

import numpy as np
from msgspec.structs import asdict, replace

from ...models.campaign.schema import Campaign
from ...models.correction.model import Coding, method_in
from ...models.measures.validation import Basis, Shares, Validation
from ...models.methods.base import Discerning, Model
from ...models.primitives.times import iso_time
from ..state.scoring import Totals
from ..training.model_version import LoadedModel
from .caveats import caveat_of, notes_of
from .cluster_view import ClusterView
from .health import source_of, stream_of
from .shares import FactionScore, Share, Window, no_share
from .summary import AccountCounts, ModelState, Period, PostCounts, Summary
from .trends import shares_of, unaligned_of


def summarise(view: ClusterView, now: float, *, live: bool) -> Summary:
    """Write the summary. A replay is not `live`: nothing expires, and no source falls silent."""
    campaign, loaded, reports = view.campaign, view.shown(), view.reports.values()
    parts = list(view.totals(loaded).values())
    totals = Totals.of(np.sum(parts, axis=0), len(campaign.factions)) if parts else None
    factions, classified = _factions(campaign, loaded.model, totals)
    coding = loaded.version.coding or Coding(Basis())
    # A coded sample corrects the shares however poor the seeds are.
    caveat = (
        None if coding.correction else caveat_of(campaign, view.census, loaded.version.diagnostics)
    )
    unaligned = unaligned_of(loaded.model, totals.ballots[None])[0] if totals else no_share()
    seen, decided = round(view.census.accounts.sum()), sum(f.accounts for f in factions.values())
    counted, duplicate = sum(r.counted for r in reports), sum(r.duplicate for r in reports)
    received = sum(report.progress.received for report in reports)
    skipped = sum((Counter(report.progress.skipped) for report in reports), Counter())
    located = round(sum(part.regions[0, :-1, 0].sum() for part in view.trends.parts))
    analysis = loaded.version.analysis
    summary = Summary(
        campaign=campaign.name,
        method=campaign.method,
        time=iso_time(now),
        model=_model(view, loaded, now),
        factions=factions,
        leader=None if caveat else _leader(factions),
        caveat=caveat,
        unaligned=unaligned,
        basis=coding.basis,
        validation=_validation(coding.validation, factions, unaligned),
        coordination=replace(analysis.coordination, accounts=_coordinated(loaded.model, totals)),
        polarization=analysis.polarization,
        story=analysis.moments[-1].story if analysis.moments else None,
        accounts=AccountCounts(seen, decided, seen - decided, located),
        posts=PostCounts(
            counted=counted,
            classified=classified,
            duplicate=duplicate,
            removed=max(received - counted - duplicate, 0),
            skipped=dict(sorted(skipped.items())),
        ),
        period=_period(view),
        window=_window(view),
        regions=view.trends.regions,
        moves=view.trends.moves,
        source=source_of(view, now, live),
        stream=stream_of(view, now, live),
        findings=loaded.version.diagnostics,
        notes=[],
    )
    summary.notes = notes_of(
        campaign, view.census, summary, 0 if view.timeline.by_arrival else view.undated
    )
    return summary


def _factions(
    campaign: Campaign, model: Model, totals: Totals | None
) -> tuple[dict[str, FactionScore], int]:
    count = len(campaign.factions)
    if totals:
        (shares,) = shares_of(campaign, model, totals.ballots[None])
    else:
        totals = Totals.of(np.zeros(2 * count), count)
        shares = dict.fromkeys(campaign.factions, no_share())
    # Rounding twice keeps a mean of x.5 from going up or down with the order of addition.
    posts, classified = totals.posts.round(6).tolist(), round(float(totals.posts.sum()), 6)
    scores = {
        name: FactionScore(
            share.share,
            share.low,
            share.high,
            accounts=round(totals.accounts[index]),
            posts=round(posts[index]),
            post_share=posts[index] / classified if classified else None,
            colour=campaign.factions[name].colour,
        )
        for index, (name, share) in enumerate(shares.items())
    }
    return scores, round(classified)


def _coordinated(model: Model, totals: Totals | None) -> int | None:
    if totals and isinstance(model, Discerning) and isinstance(method_in(model), Discerning):
        return round(float(model.coordinated(totals.ballots)))
    return None


def _validation(
    found: Validation | None, factions: dict[str, FactionScore], unaligned: Share
) -> Validation | None:
    """Training saw only a sample, and posts have come since, so `after` is given afresh."""
    shares = {name: Share(score.share, score.low, score.high) for name, score in factions.items()}
    return found and replace(found, after=Shares(shares, unaligned))


def _period(view: ClusterView) -> Period | None:
    dated = [report for report in view.reports.values() if report.dated]
    start = min((report.earliest for report in dated), default=math.inf)
    if not math.isfinite(start):
        return None
    return Period(iso_time(start), iso_time(max(report.latest for report in dated)))


def _leader(factions: dict[str, FactionScore]) -> str | None:
    first = max(factions, key=lambda name: factions[name].share or 0)
    rivals = max(score.high or 0 for name, score in factions.items() if name != first)
    return first if (factions[first].low or 0) > rivals else None


def _model(view: ClusterView, loaded: LoadedModel, now: float) -> ModelState:
    version = loaded.version
    return ModelState(
        version=version.number,
        iteration=max((row.iteration for row in version.diagnostics.iterations), default=0),
        settled=view.settled(now),
        trained=iso_time(version.trained) if version.trained else None,
        error=next(
            (heartbeat.error for heartbeat in view.heartbeats(now) if heartbeat.error), None
        ),
        seeds_changed=list(map(iso_time, version.seeds_changed)),
    )


def _window(view: ClusterView) -> Window | None:
    for point in view.trends.last.points:
        return Window(**asdict(point.window), hours=view.trends.last.window_hours, end=point.time)
    return None
