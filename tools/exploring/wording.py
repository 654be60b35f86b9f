"""Writes what `explore` found as plain text."""

import textwrap
from collections.abc import Iterable, Iterator, Sequence

from .findings import Camp, Findings, Overview, Quote, Tally, Term

_BAR = 40
_REPOST = "RT\xa0"


def as_text(found: Findings, width: int = 100) -> str:
    """Return the findings in lines of this width. An answer on terms stands alone."""
    parts: list[Iterable[str]] = [_term(term) for term in found.terms] or [_overview(found.archive)]
    if not found.terms and found.camps:
        placed = sum(camp.accounts for camp in found.camps) / found.archive.accounts
        apart = "" if found.separation is None else f" Their separation is {found.separation:.2f}"
        apart += apart and ", where 0 is chance and 1 is complete."
        parts.append([f"{len(found.camps)} camps hold {placed:.0%} of the accounts.{apart}"])
        parts += map(_camp, found.camps)
    parts += [[note] for note in found.notes]
    return "\n\n".join("\n".join(_wrapped(line, width) for line in part) for part in parts)


def _overview(archive: Overview) -> Iterator[str]:
    period = f"from {_time(archive.first)} to {_time(archive.last)} UTC" if archive.first else ""
    undated = f" Posts with no time: {archive.undated:,}." if period and archive.undated else ""
    size = f"{_count(archive.posts, 'post')} by {_count(archive.accounts, 'account')}"
    yield f"{size}, {period or 'with no times'}.{undated}"
    shares = [(code, posts / archive.posts) for code, posts in archive.languages.items()]
    yield "Languages: " + ", ".join(f"{code} {part:.0%}" for code, part in shares if part >= 0.005)
    most = max((volume.posts for volume in archive.volume), default=1)
    midnight = all(volume.time.endswith("T00:00:00Z") for volume in archive.volume)
    yield from ["", "Posts over time"] * bool(archive.volume)
    for volume in archive.volume:
        time = volume.time[:10] if midnight else _time(volume.time)
        yield f"  {time} {volume.posts:>9,} {'█' * round(_BAR * volume.posts / most)}"
    yield ""
    yield f"Top hashtags, by accounts: {_tallies(archive.hashtags)}"
    yield f"Most reposted, by accounts: {_tallies(archive.reposted).replace(_REPOST, '')}"
    yield from ["", "Most shared posts, by accounts"] * bool(archive.shared)
    yield from _quotes(archive.shared)


def _camp(camp: Camp) -> Iterator[str]:
    yield f"{camp.name}: {_count(camp.accounts, 'account')}"
    yield f"  Marks: {_tallies(camp.marks)}"
    seeds = ", ".join(seed.term for seed in camp.seeds)
    yield f"  Seeds, which reach {camp.reach:.0%} of it: {seeds}" if seeds else "  Seeds: none"
    yield from _quotes(camp.posts)


def _term(term: Term) -> Iterator[str]:
    yield f"{term.term}: {_count(term.posts, 'post')} by {_count(term.accounts, 'account')}"
    if term.spam:
        yield "It is a poor seed: few wrote it, or it comes mostly amid many other hashtags."
    for users in term.users if term.accounts else ():
        part = f" ({users.accounts / users.out_of:.1%})" if users.out_of else ""
        name = users.faction or "Undecided"
        yield from [
            "",
            f"{name}: {users.accounts:,} of its {_count(users.out_of, 'account')}{part}",
        ]
        yield from _quotes(users.posts)


def _tallies(tallies: Sequence[Tally]) -> str:
    # These spaces do not break.
    listed = (f"{tally.term} ({tally.accounts:,})".replace(" ", "\xa0") for tally in tallies)
    return ", ".join(listed) or "none"


def _quotes(quotes: Sequence[Quote]) -> Iterator[str]:
    return (
        f"  • {quote.text}" + f" ({quote.accounts:,})" * (quote.accounts > 1) for quote in quotes
    )


def _wrapped(line: str, width: int) -> str:
    indent = "    " * line.startswith(" ") or "  " * ("\xa0" in line)
    wrapped = textwrap.fill(line, width, subsequent_indent=indent, break_on_hyphens=False)
    return wrapped.replace("\xa0", " ")


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}" + "s" * (number != 1)


def _time(iso: str | None) -> str:
    return (iso or "")[:16].replace("T", " ")
