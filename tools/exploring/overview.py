"""Describes an archive as a whole: its size, its period and what is most shared in it."""

import numpy as np

from ...models.primitives.times import iso_time
from ...models.text.terms import Kind, kinds
from .corpus import Corpus
from .findings import Overview, Tally, Volume

SHOWN = 10
QUOTED = 5
_HOURS = (1 / 60, 1 / 12, 0.25, 0.5, 1, 2, 3, 6, 12, 24, 72, 168, 336, 720, 2160, 4380, 8760)
_BARS = 16
_WINDOWS = 8  # In the period.


def overview(corpus: Corpus) -> Overview:
    """Describe the archive."""
    marks, times = corpus.marks, corpus.times[np.isfinite(corpus.times)]
    users, kind = marks.users().sum(axis=0), kinds(marks.terms)
    codes, counts = np.unique(corpus.languages, return_counts=True)
    shared = corpus.most_shared(np.ones(len(marks.account), bool), QUOTED)
    return Overview(
        posts=len(marks.account),
        accounts=len(corpus.authors),
        first=iso_time(times.min()) if len(times) else None,
        last=iso_time(times.max()) if len(times) else None,
        undated=len(corpus.times) - len(times),
        languages={
            codes.item(n).decode() or "unknown": int(counts[n]) for n in np.argsort(-counts)
        },
        volume=_volume(times) if len(times) else [],
        hashtags=most_used(corpus, users * (kind == Kind.HASHTAG)),
        reposted=most_used(corpus, users * (kind == Kind.REPOST)),
        shared=corpus.quotes([[pair for pair in shared if pair[1] > 1]])[0],
    )


def most_used(corpus: Corpus, users: np.ndarray) -> list[Tally]:
    """List the marks that have the most users, given a count for each."""
    columns = np.argsort(-users, kind="stable")[:SHOWN]
    return [Tally(corpus.name(column), int(users[column])) for column in columns if users[column]]


def window_hours(corpus: Corpus) -> float | None:
    """Return a round length of which the period has about eight, or None if it has no length."""
    times = corpus.times[np.isfinite(corpus.times)]
    start, end = _period(times) if len(times) else (0, 0)
    if end == start:
        return None
    wanted = (end - start) / 3600 / _WINDOWS
    return round(min(_HOURS[1:], key=lambda hours: abs(np.log(hours / wanted))), 2)


def _period(times: np.ndarray) -> tuple[float, float]:
    """Without the odd post from years before, as a repost's original may be."""
    start, end = np.quantile(times, [0.005, 0.995], method="nearest")
    margin = (end - start) / 4
    near = times[(times >= start - margin) & (times <= end + margin)]
    return near.min(), near.max()


def _volume(times: np.ndarray) -> list[Volume]:
    start, end = _period(times)
    fitting = (hours for hours in _HOURS if end - start < _BARS * hours * 3600)
    step = round(3600 * next(fitting, (end - start) / 3600 / _BARS))
    start -= start % min(step, 86_400)
    times = times[(times >= start) & (times <= end)]
    counts = np.bincount(((times - start) // step).astype(np.intp))
    return [Volume(iso_time(start + n * step), count) for n, count in enumerate(counts.tolist())]
