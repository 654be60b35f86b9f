"""Writes the summary from what the cluster view has gathered."""

from collections import Counter

import numpy as np

from ...models.campaign.file import campaign_warnings
from ..state.scoring import Totals
from .cluster_view import ClusterView, LoadedModel
from .health import health_notes, source_of, stream_of
from .shares import FactionScore, Share, Window
from .summary import AccountCounts, ModelState, PostCounts, Summary
from .times import iso_time
from .trends import shares_of


def summarise(view: ClusterView, now: float, *, live: bool) -> Summary:
    """A replay is not `live`: it expires nothing, and has no source to fall silent."""
    campaign, loaded, reports = view.campaign, view.shown(), view.reports.values()
    factions, classified = _factions(view, loaded)
    seen, decided = round(view.census.accounts.sum()), sum(f.accounts for f in factions.values())
    counted, duplicate = sum(r.counted for r in reports), sum(r.duplicate for r in reports)
    received = sum(report.progress.received for report in reports)
    skipped = sum((Counter(report.progress.skipped) for report in reports), Counter())
    located = round(sum(part.regions[0, :-1, 0].sum() for part in view.trends.parts))
    summary = Summary(
        campaign=campaign.name,
        method=campaign.method,
        time=iso_time(now),
        model=_model(view, loaded, now),
        factions=factions,
        leader=_leader(factions),
        accounts=AccountCounts(seen, decided, seen - decided, located),
        posts=PostCounts(
            counted=counted,
            classified=classified,
            duplicate=duplicate,
            removed=max(received - counted - duplicate, 0),
            skipped=dict(sorted(skipped.items())),
        ),
        window=_window(view),
        regions=view.trends.regions,
        moves=view.trends.moves,
        source=source_of(view, now, live),
        stream=stream_of(view, now, live),
        findings=loaded.version.diagnostics,
        notes=[],
    )
    summary.notes = _notes(view, summary)
    return summary


def _factions(view: ClusterView, loaded: LoadedModel) -> tuple[dict[str, FactionScore], int]:
    campaign, count = view.campaign, len(view.campaign.factions)
    if parts := list(view.totals(loaded).values()):
        totals = Totals.of(np.sum(parts, axis=0), count)
        (shares,) = shares_of(campaign, loaded.model, totals.ballots[None])
    else:
        totals = Totals.of(np.zeros(2 * count), count)
        shares = dict.fromkeys(campaign.factions, Share(None, None, None))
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
        hours = view.campaign.window_hours
        return Window(point.window.accounts, point.window.factions, hours, point.time)
    return None


def _notes(view: ClusterView, summary: Summary) -> list[str]:
    notes = health_notes(summary.source, summary.stream)
    seeded = dict(zip(summary.factions, view.census.accounts, strict=False))
    if all(score.share is None for score in summary.factions.values()):
        notes.append(f"No shares: {_why_no_shares(summary, any(seeded.values()))}")
    elif summary.method in ("accounts", "iom-nn", "hashtags"):
        notes += [f"No post carries a seed of {name} alone." for name in seeded if not seeded[name]]
    if summary.model.error:
        notes.append(f"Retraining failed, so the last model stays: {summary.model.error}")
    return notes + campaign_warnings(view.campaign) + summary.findings.warnings


def _why_no_shares(summary: Summary, seeded: bool) -> str:
    if not summary.posts.counted:
        other = summary.posts.skipped.get("language")
        return "no post is in the campaign's languages." if other else "no post is held."
    if not seeded and not summary.posts.classified:
        return "no post carries a seed of just one faction. Check the seeds, or add more."
    return "no account has enough classified posts for one faction."
