"""Describes bursts of copied text, and finds rings of accounts that repost together."""

import numpy as np

from ..measures.verdicts import UNDECIDED
from ..primitives.arrays import Floats, Indices, distinct
from ..text.terms import Kind, kinds
from .observed import Observed, moment
from .shapes import Burst, Coordination, Ring

MOST_LISTED = 10
RING_SECONDS = 10
RING_POSTS = 3  # Two accounts are tied by this many posts that both reposted within the seconds,
RING_PART = 0.5  # if those are this part of all that either reposted.
RING_ACCOUNTS = 5
NEIGHBOURS = 20  # Each repost is compared with this many after it, which bounds the work.


def coordination_of(observed: Observed) -> Coordination:
    """List the largest bursts and rings."""
    reposts = observed.in_order(np.flatnonzero(observed.is_repost))
    reason = None
    if not len(reposts):
        reason = "No repost has a time." if observed.is_repost.any() else "No post is a repost."
    elif not (observed.times[reposts] % 60).any():
        reason = "The posts' times have no seconds."
    rings = [] if reason else _rings(observed, reposts)
    return Coordination(bursts=_bursts(observed), rings=rings, reason=reason)


def _bursts(observed: Observed) -> list[Burst]:
    model, sample, names = observed.model, observed.sample, observed.campaign.faction_names
    if not observed.placing or (observed.burst < 0).all():
        return []
    everyone, bursts = sample.weight @ model.judge(observed.tallies).ballots, []
    for number in distinct(observed.burst[observed.burst >= 0])[:MOST_LISTED]:
        posts = np.flatnonzero(observed.burst == number)
        accounts, copies = observed.by_author(posts)
        tallies, whole = observed.tallies[accounts], copies.copy()
        observed.own(whole)[:] = observed.placing.in_full(observed.own(copies))
        now, without, full = (
            sample.weight[accounts] @ model.judge(rows).ballots
            for rows in (tallies, tallies - copies, tallies - copies + whole)
        )
        shares = np.nan_to_num(model.estimate(everyone - now + np.array([full, without])).share)
        shares_with, shares_without = (
            dict(zip(names, row, strict=True)) for row in shares.round(4).tolist()
        )
        times = observed.times[observed.in_order(posts)]
        start, end = map(moment, np.quantile(times, [0.05, 0.95])) if len(times) else (None, None)
        size, side = round(sample.weight[accounts].sum()), _most(model.judge(whole).faction)
        bursts.append(
            Burst(
                start,
                end,
                size,
                observed.named(side),
                _hashtags(observed, posts),
                shares_with,
                shares_without,
            )
        )
    return sorted(bursts, key=lambda burst: -burst.accounts)


def _hashtags(observed: Observed, posts: Indices) -> list[str]:
    """Those of most copies. Other words stay out, as the text itself is never published."""
    terms, counts = np.unique(observed.sample.term_sets.take(posts).terms, return_counts=True)
    usual = terms[(counts > len(posts) / 2) & (kinds(terms) == Kind.HASHTAG)].tolist()
    return sorted(filter(None, map(observed.sample.names.get, usual)))[:3]


def _rings(observed: Observed, reposts: Indices) -> list[Ring]:
    sample = observed.sample
    original = sample.term_sets.take(reposts).without_words().fingerprints().astype(np.int64)
    # An account's first repost of each post, grouped by post and then in order of time.
    firsts = np.sort(np.unique(original << 32 | sample.account[reposts], return_index=True)[1])
    counts = np.bincount(sample.account[reposts[firsts]], minlength=len(sample.weight))
    firsts = firsts[counts[sample.account[reposts[firsts]]] >= RING_POSTS]
    firsts = firsts[np.argsort(original[firsts], kind="stable")]
    original, account, times = (
        original[firsts],
        sample.account[reposts[firsts]],
        observed.times[reposts[firsts]],
    )

    earlier, later = _coincidences(original, times)
    ends = np.sort([account[earlier], account[later]], axis=0)
    _, pair, together = np.unique(ends[0] << 32 | ends[1], return_inverse=True, return_counts=True)
    tied = together[pair] >= np.maximum(RING_POSTS, RING_PART * counts[ends].max(axis=0))
    if tied.sum() < RING_ACCOUNTS:
        return []
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    graph = coo_array((np.ones(tied.sum()), ends[:, tied]), (len(counts), len(counts)))
    component, earlier, rings = connected_components(graph, directed=False)[1], earlier[tied], []
    sizes = np.bincount(component)
    for number in np.argsort(-sizes, kind="stable")[
        : min(MOST_LISTED, (sizes >= RING_ACCOUNTS).sum())
    ]:
        members, acts = component == number, earlier[component[account[earlier]] == number]
        rings.append(
            Ring(
                start=moment(times[acts].min()),
                end=moment(times[acts].max()),
                accounts=round(sample.weight[members].sum()),
                posts=len(distinct(original[acts])),
                faction=observed.named(_most(observed.verdicts[members])),
            )
        )
    return rings


def _coincidences(original: np.ndarray, times: Floats) -> tuple[Indices, Indices]:
    """The pairs of reposts of one post that came within seconds of each other."""
    earlier, pairs = np.arange(len(times)), []
    for gap in range(1, NEIGHBOURS + 1):
        earlier = earlier[earlier + gap < len(times)]
        same = original[earlier + gap] == original[earlier]
        earlier = earlier[same & (times[earlier + gap] - times[earlier] <= RING_SECONDS)]
        pairs.append((earlier, earlier + gap))
    first, second = map(np.concatenate, zip(*pairs, strict=True))
    return first, second


def _most(factions: Indices) -> int:
    counts = np.bincount(factions + 1)
    return int(counts.argmax()) - 1 if counts.max() > len(factions) / 2 else UNDECIDED
