"""The section on organised activity, which says what was observed and no more."""

from datetime import datetime, tzinfo

from ....models.analysis.shapes import Burst, Coordination, Ring
from ..document import Facts, Note, Part, Section, Table
from ..formats import number, percent, stretch
from ..view import View

ABOUT = "None of this shows that an account is automated, or that anyone is behind it."


def coordination_section(view: View) -> Section:
    """List the bursts of copied text, and the groups that repost together."""
    coordination = view.summary.coordination
    parts: list[Part] = [*coordination_tables(coordination, view.zone)]
    if coordination.accounts:
        parts.insert(0, Facts({"Accounts in bursts of copied text": number(coordination.accounts)}))
    if coordination.accounts == 0 and not parts:
        parts.append(Note("No burst of copied text was found."))
    if coordination.reason:
        parts.append(Note(coordination.reason, lead="Groups that repost together were not sought"))
    terms = ["Burst"] * bool(coordination.accounts)
    return Section("coordination", "Is any of it organised?", ABOUT, parts, terms)


def coordination_tables(coordination: Coordination, zone: tzinfo) -> list[Table]:
    """Give a row to each burst, and to each group."""
    bursts = Table(
        ["When", "Accounts", "Hashtags", "Pushes", "Its share with them", "Without them"],
        [_burst(burst, zone) for burst in coordination.bursts],
        "Bursts of copied text",
    )
    rings = Table(
        ["When", "Accounts", "Posts reposted together", "Mostly of"],
        [_ring(ring, zone) for ring in coordination.rings],
        "Groups that again and again reposted the same posts within seconds",
    )
    return [table for table in (bursts, rings) if table.rows]


def _burst(burst: Burst, zone: tzinfo) -> list[str]:
    shares = (
        percent(s.get(burst.faction or "")) for s in (burst.shares_with, burst.shares_without)
    )
    return [
        _when(burst.start, burst.end, zone),
        number(burst.accounts),
        " ".join(burst.hashtags) or "none",
        burst.faction or "no faction",
        *shares,
    ]


def _ring(ring: Ring, zone: tzinfo) -> list[str]:
    counts = number(ring.accounts), number(ring.posts)
    return [_when(ring.start, ring.end, zone), *counts, ring.faction or "no faction"]


def _when(start: datetime | None, end: datetime | None, zone: tzinfo) -> str:
    return stretch(start.timestamp(), end.timestamp(), zone) if start and end else "no times"
