"""The summary as Prometheus series.

Every worker exports the whole summary, so aggregate those series with max.
"""

from collections.abc import Iterator, Mapping
from datetime import datetime

from prometheus_client import CollectorRegistry, ProcessCollector, disable_created_metrics
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, InfoMetricFamily, Metric
from prometheus_client.registry import Collector

from .monitor import Monitor
from .shares import Share
from .summary import Summary

_PARTS = (
    ("", "share", ""),
    ("_low", "low", ": lower end of the 95% interval"),
    ("_high", "high", ": upper end of the 95% interval"),
)


def registry_of(monitor: Monitor) -> CollectorRegistry:
    """Make a registry that reads the monitor's summary at each scrape."""
    disable_created_metrics()
    registry = CollectorRegistry()
    registry.register(_SummaryCollector(monitor))
    ProcessCollector(namespace="factionwatch", registry=registry)
    return registry


class _SummaryCollector(Collector):
    def __init__(self, monitor: Monitor) -> None:
        self._monitor = monitor

    def collect(self) -> Iterator[Metric]:
        yield _gauge("ready", "1 once this worker has recovered its state.", self._monitor.ready)
        if self._monitor.ready:
            summary = self._monitor.summary()
            # A label on every series would start each one's history afresh.
            named = {"campaign": summary.campaign}
            yield InfoMetricFamily("factionwatch_campaign", "The campaign measured here.", named)
            yield from _shares(
                "share", "Share of the accounts that back a faction", summary.factions
            )
            window = summary.window.factions if summary.window else {}
            yield from _shares("window_share", "Share in the trailing window", window)
            yield from _unaligned("unaligned", "Part of all accounts", summary.unaligned)
            if summary.window:
                meaning = "Part of the trailing window's accounts"
                yield from _unaligned("window_unaligned", meaning, summary.window.unaligned)
            yield from _polarization(summary)
            yield from _basis(summary)
            yield from _counts(summary)
            yield from _health(summary)


def _shares(name: str, meaning: str, factions: Mapping[str, Share]) -> Iterator[Metric]:
    """A share with no evidence is absent, since zero would be a claim."""
    for suffix, part, detail in _PARTS:
        values = {faction: getattr(share, part) for faction, share in factions.items()}
        yield _by_faction(f"{name}{suffix}_ratio", f"{meaning}{detail}.", values)


def _unaligned(name: str, meaning: str, share: Share) -> Iterator[Metric]:
    for suffix, part, detail in _PARTS if share.share is not None else ():
        help_text = f"{meaning} that back no faction{detail}."
        yield _gauge(f"{name}{suffix}_ratio", help_text, getattr(share, part))


def _polarization(summary: Summary) -> Iterator[Metric]:
    overall, coordination = summary.polarization, summary.coordination
    for name, where, apart in (("", "", overall), ("window_", " in the window", overall.window)):
        for (suffix, _, detail), part in zip(_PARTS, ("value", "low", "high"), strict=True):
            meaning = f"How separate the factions are{where}, from 0 to 1{detail}."
            family = GaugeMetricFamily(
                f"factionwatch_{name}polarization{suffix}_ratio", meaning, labels=["measure"]
            )
            for measure in ("language", "reposts") if apart else ():
                if (value := getattr(getattr(apart, measure), part)) is not None:
                    family.add_metric([measure], value)
            yield family
    rings = sum(ring.accounts for ring in coordination.rings)
    yield _gauge("accounts_in_rings", "Accounts in the listed rings that repost together.", rings)
    largest = max((burst.accounts for burst in coordination.bursts), default=0)
    yield _gauge(
        "accounts_in_largest_burst", "Accounts in the largest burst of copied text.", largest
    )


def _basis(summary: Summary) -> Iterator[Metric]:
    basis, validation = summary.basis, summary.validation
    yield _gauge(
        "accounts_coded", "Coded accounts behind the shares: 0 for seeds alone.", basis.coded
    )
    yield _gauge("accounts_pinned", "Other accounts whose verdict a sheet gives.", basis.pinned)
    if basis.coverage is not None:
        meaning = "Part of all accounts that the coded sample speaks for."
        yield _gauge("coded_coverage_ratio", meaning, basis.coverage)
    if validation:
        before = {name: share.share for name, share in validation.before.factions.items()}
        yield _by_faction("seeds_alone_share_ratio", "Share from seeds alone.", before)
        if validation.agreement and (alpha := validation.agreement.alpha) is not None:
            yield _gauge("coders_alpha", "Krippendorff's alpha between the sheets.", alpha)


def _counts(summary: Summary) -> Iterator[Metric]:
    factions, posts = summary.factions.items(), summary.posts
    yield _by_faction("faction_accounts", "Accounts decided.", {n: f.accounts for n, f in factions})
    yield _by_faction("faction_posts", "Posts classified.", {n: f.posts for n, f in factions})
    yield _gauge("accounts_seen", "Accounts with a post held.", summary.accounts.seen)
    yield _gauge("accounts_decided", "Accounts placed in a faction.", summary.accounts.decided)
    if (coordinated := summary.coordination.accounts) is not None:
        yield _gauge("accounts_coordinated", "Accounts in a burst of copied text.", coordinated)
    yield _gauge("posts_counted", "Distinct posts held.", posts.counted)
    yield _gauge("posts_classified", "Posts held that count for a faction.", posts.classified)
    yield _gauge("posts_duplicate", "Further copies of the posts held.", posts.duplicate)
    yield _gauge("posts_removed", "Posts deleted, capped or expired.", posts.removed)
    skipped = CounterMetricFamily("factionwatch_skipped", "Records skipped.", labels=["reason"])
    for reason, count in ({"language": 0} | posts.skipped).items():
        skipped.add_metric([reason], count)
    yield skipped


def _health(summary: Summary) -> Iterator[Metric]:
    model, source, stream = summary.model, summary.source, summary.stream
    yield _gauge("model_version", "Version of the model behind the shares.", model.version)
    yield _gauge("model_iteration", "Its last self-training iteration.", model.iteration)
    yield _gauge("seeds_unfit", "1 if the seeds allow no leader to be named.", bool(summary.caveat))
    yield _gauge("model_settled", "1 if retraining has nothing left to do.", model.settled)
    yield _gauge("retraining_failing", "1 if the latest retraining failed.", bool(model.error))
    yield _gauge("model_timestamp_seconds", "When the model was trained.", _time(model.trained))
    yield _gauge(
        "last_post_timestamp_seconds", "When a post last arrived.", _time(source.last_post)
    )
    yield _gauge("source_silent", "1 if no post has arrived for silent_seconds.", source.silent)
    yield _gauge("source_gaps", "Gaps that collectors have reported.", len(source.gaps))
    yield _gauge("lag_records", "Records that the workers have not yet read.", stream.lag)
    yield _gauge("partitions_missing", "Partitions with no current figures.", len(stream.missing))


def _gauge(name: str, meaning: str, value: float) -> Metric:
    return GaugeMetricFamily(f"factionwatch_{name}", meaning, value=float(value))


def _by_faction(name: str, meaning: str, values: Mapping[str, float | None]) -> Metric:
    family = GaugeMetricFamily(f"factionwatch_{name}", meaning, labels=["faction"])
    for faction, value in values.items():
        if value is not None:
            family.add_metric([faction], value)
    return family


def _time(text: str | None) -> float:
    return datetime.fromisoformat(text).timestamp() if text else 0
