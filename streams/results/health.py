"""The part of the summary that says whether posts are arriving, and whether any are missing."""

from msgspec import Struct

from ...models.primitives.times import iso_time
from ..state.progress import joined_gaps
from .cluster_view import ClusterView


class Gap(Struct):
    """Names a period from which posts are missing, and the reason."""

    start: str
    end: str
    reason: str


class Source(Struct):
    """Tells whether posts are reaching the topic, and where some are known to be missing."""

    last_post: str | None  # When the newest post reached the topic.
    silent: bool
    gaps: list[Gap]


class Stream(Struct):
    """Tells how far the workers have got with the posts that reached the topic."""

    partitions: int
    missing: list[int]  # Partitions whose figures are absent or out of date.
    lag: int  # Records not yet read.
    posts_per_second: float
    expire_days: float | None  # None in a replay, which expires nothing.
    expired: int
    restoring: list[int] = []  # Those of `missing` that show saved figures while they load.
    stalled: list[str] = []  # Topics that are not taking the workers' writes.
    playing: bool = False  # Whether a replay that is being served has more posts to play.


def source_of(view: ClusterView, now: float, live: bool) -> Source:
    """Describe the source. A replay is not `live`, so its source is never silent."""
    last = view.last_arrival
    noted = [gap for report in view.reports.values() for gap in report.progress.gaps]
    gaps = joined_gaps(noted + view.lost_with_topics)
    return Source(
        last_post=iso_time(min(last, now)) if last else None,
        silent=live and 0 < last < now - view.campaign.silent_seconds,
        gaps=[Gap(iso_time(start), iso_time(end), reason) for start, end, reason in gaps],
    )


def stream_of(view: ClusterView, now: float, live: bool) -> Stream:
    """Describe how far the workers have got."""
    return Stream(
        partitions=view.campaign.partitions,
        missing=view.missing(now),
        lag=view.lag(now),
        posts_per_second=view.rate(now),
        expire_days=view.campaign.expire_days if live else None,
        expired=sum(report.expired for report in view.reports.values()),
        restoring=sorted(number for number, report in view.reports.items() if report.restoring),
        stalled=sorted({beat.stalled for beat in view.heartbeats(now) if beat.stalled}),
    )


def health_notes(source: Source, stream: Stream) -> list[str]:
    """Say in words what is missing from the figures."""
    notes = []
    if stream.missing:
        notes.append(
            f"Incomplete: no current figures from {len(stream.missing)} of "
            f"{stream.partitions} partitions."
        )
    if stream.restoring:
        notes.append(
            f"Restoring: {len(stream.restoring)} partition(s) show figures from before a restart, "
            "until their posts are loaded."
        )
    if stream.stalled:
        notes.append(f"Stalled: Kafka is not taking writes to {', '.join(stream.stalled)}.")
    if source.silent:
        notes.append(f"The source is silent: no post has arrived since {source.last_post}.")
    if source.gaps:
        notes.append(f"Posts are missing: the source reported {len(source.gaps)} gap(s).")
    return notes
