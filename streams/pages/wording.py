"""The sentences that give the answer, in a page, a terminal or a notebook."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from ...models.analysis.shapes import Separation
from ..results.shares import Share
from ..results.summary import Summary
from .formats import counted, interval, measure, percent

NOT_A_POLL = "Accounts that post are not a sample of voters, so this is not a forecast of votes."
MEASURES = {"language": "Apart in words", "reposts": "Apart in reposts"}
# Reasons for which a sound record is passed over. Every other reason is a loss.
_HARMLESS = ("language", "not_a_post", "advert", "bare_delete", "bare_repost")
_SAMPLING = "The intervals allow for sampling alone, and not for the method's own errors."


class Counting(NamedTuple):
    """What a method's shares are shares of."""

    unit: str
    whole: str
    intervals: str = _SAMPLING
    counts: str = ""  # Why a share is not the ratio of the counts beside it.


_BY_PROBABILITY = (
    "A share is not the ratio of the decided accounts: it also counts the undecided, by their "
    "probabilities, and corrects for the model's known errors."
)
_BY_VOTES = Counting(
    "posts",
    "the posts that speak for or against a faction",
    counts="A share is not the ratio of the counts: posts cast weighted votes, and accounts none.",
)
COUNTING = {
    "accounts": Counting(
        "accounts",
        "the accounts that back a faction",
        "The intervals allow for the model's errors as well as for sampling.",
        _BY_PROBABILITY,
    ),
    "supervised": Counting(
        "accounts", "the accounts that used a term which the model knows", counts=_BY_PROBABILITY
    ),
    "iom-nn": Counting(
        "accounts",
        "the accounts whose posts mostly back one faction",
        "The intervals allow for sampling and the spread between runs, but not for biased seeds.",
        "A share is not the ratio of the counts: each account is weighted by how one-sided it is.",
    ),
    "hashtags": Counting("accounts", "only those accounts that used a seed"),
    "sentiment": _BY_VOTES,
    "adaptive": _BY_VOTES,
    "emoji": _BY_VOTES,
}


def has_shares(summary: Summary) -> bool:
    """Tell whether there is evidence enough for any share."""
    return any(score.share is not None for score in summary.factions.values())


def verdict(summary: Summary) -> tuple[str, str]:
    """Give the headline, and the sentence under it."""
    if summary.caveat:
        cause, *rest = re.split(r"(?<=[\w)]\.) ", summary.caveat, maxsplit=1)
        return cause, " ".join([*rest, "No leader can be named. Do not quote these shares."])
    if not has_shares(summary):
        return _awaited(summary)
    factions = summary.factions
    first, *others = sorted(factions, key=lambda name: -(factions[name].share or 0))
    if summary.leader is None:
        rival = max(others, key=lambda name: factions[name].high or 0)
        return "Too close to call", f"The 95% intervals of {first} and {rival} overlap."
    # From the shares as printed, so that a reader's own subtraction agrees.
    top, second = (float(percent(factions[name].share or 0)[:-1]) for name in (first, others[0]))
    return (
        f"{first} leads by {top - second:.1f} points",
        f"Among {COUNTING[summary.method].whole}, its 95% interval lies above that of {others[0]}.",
    )


def what_is_counted(summary: Summary) -> str:
    """Say what the shares are of, what they rest on, and what their intervals allow for."""
    counting = COUNTING[summary.method]
    intervals = (
        "The coded sample sets the intervals." if summary.basis.coded else counting.intervals
    )
    return f"Shares are of {counting.whole}. They rest on {rests_on(summary)}. {intervals}"


def rests_on(summary: Summary) -> str:
    """Name the evidence that tells the factions apart."""
    if summary.basis.coded or summary.basis.pinned:
        return summary.basis.text
    own = {"supervised": "a model trained on labelled posts", "emoji": "a lexicon of emoji"}
    return (own | {"sentiment": "a lexicon of words"}).get(summary.method, summary.basis.text)


def measures_of(separation: Separation) -> dict[str, Share]:
    """Give the two measures of polarization by name, in the form that charts and formats take."""
    measures = {name: getattr(separation, key) for key, name in MEASURES.items()}
    return {name: Share(m.value, m.low, m.high) for name, m in measures.items()}


def separation_figures(separation: Separation) -> dict[str, str]:
    """Write each measure of polarization that has a value."""
    return {name: measure(m) for name, m in measures_of(separation).items() if m.share is not None}


def standing(summary: Summary) -> Iterator[str]:
    """Say how many take no side, how far apart the camps are, and how many copy text."""
    if summary.unaligned.share is not None:
        yield f"Unaligned: {interval(summary.unaligned)} of accounts. The shares are of the rest."
    if figures := separation_figures(summary.polarization):
        listed = ", ".join(f"{name.lower()} {figure}" for name, figure in figures.items())
        yield f"Polarization, from 0 to 1: {listed}."
    if summary.polarization.trend:
        yield summary.polarization.trend
    if summary.coordination.accounts:
        yield f"In bursts of copied text: {counted(summary.coordination.accounts, 'account')}."
    if ringed := sum(ring.accounts for ring in summary.coordination.rings):
        yield f"In groups that repost together within seconds: {counted(ringed, 'account')}."


def cautions(summary: Summary) -> list[str]:
    """List what a reader must know before quoting the shares, apart from the headline."""
    dropped = [summary.caveat, *summary.findings.warnings * bool(outgrown(summary))]
    return losses(summary.posts.skipped) + [n for n in summary.notes if n not in dropped]


def outgrown(summary: Summary) -> str | None:
    """Say so if the model saw under half of what is now held, so that its findings are stale."""
    if summary.model.settled or not summary.findings.iterations:
        return None
    first = summary.findings.iterations[0]
    held = summary.posts.counted if summary.method == "iom-nn" else summary.accounts.seen
    if 2 * (first.labelled + first.left) >= held:
        return None
    return "The model learned from only the first few posts. Expect the figures to move."


def losses(skipped: Mapping[str, int]) -> list[str]:
    """Say what could not be read, given the records skipped for each reason."""
    broken = {reason: count for reason, count in skipped.items() if reason not in _HARMLESS}
    notes = []
    if files := broken.pop("cut_short", 0):
        notes.append(
            f"The input is cut short: {counted(files, 'file')} ended in damage, and every post "
            "after it is missing from these figures."
        )
    if files := broken.pop("unreadable_file", 0):
        notes.append(f"{counted(files, 'file')} in the folder could not be read at all.")
    if total := sum(broken.values()):
        reasons = ", ".join(f"{why.replace('_', ' ')} {n:,}" for why, n in broken.items() if n)
        notes.append(f"Left out as unreadable: {counted(total, 'record')} ({reasons}).")
    return notes


def _awaited(summary: Summary) -> tuple[str, str]:
    posts, held = summary.posts, counted(summary.posts.counted, "post")
    if not posts.counted and any(posts.skipped.values()):
        return "No usable posts yet", "Every record was skipped."
    if not posts.counted:
        return "Waiting for posts", "Shares appear once a collector or a feed sends some."
    if not summary.model.version:
        return "Warming up", f"The first model is learning from {held}."
    if posts.classified or any(seed.accounts for seed in summary.findings.seeds):
        return "Not enough evidence yet", f"Too few accounts show a side in {held}."
    return "No seeded posts yet", f"There is nothing to learn from in {held}."
