"""The summary, for a terminal."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from rich import box
from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.table import Table
from rich.text import Text

from ...streams.results.shares import Share
from ...streams.results.summary import Summary

ExtraColumns = Mapping[str, Mapping[str, float]]


def headline(summary: Summary, extra: ExtraColumns | None = None) -> RenderableType:
    """`extra` columns of shares take the place of the counts."""
    window, extra = summary.window, extra or {}
    factions = summary.factions
    columns = {"Share (95% interval)": list(map(interval, factions.values()))}
    if window:
        columns[f"Last {window.hours:g} h"] = list(map(interval, window.factions.values()))
    columns |= {title: list(map(percent, shares.values())) for title, shares in extra.items()} or {
        "Accounts": [f"{score.accounts:,}" for score in factions.values()],
        "Posts": [f"{score.posts:,}" for score in factions.values()],
    }
    model = summary.model
    state = f"{summary.method}, model {model.version}{', settled' * model.settled}"
    return Group(
        printable(f"{summary.campaign} ({state})", "bold"),
        *[printable(f"No leader can be named. {summary.caveat}", "bold red")]
        * bool(summary.caveat),
        grid(["Faction", *columns], zip(factions, *columns.values(), strict=True)),
        *map(printable, _standing(summary)),
        *(printable(note, "yellow") for note in summary.notes if note != summary.caveat),
    )


def details(summary: Summary) -> Iterator[RenderableType]:
    findings = summary.findings
    if summary.regions:
        rows = [
            [name, "withheld" if region.accounts is None else f"{region.accounts:,}"]
            + [interval(share) for share in (*region.factions.values(), region.unaligned)]
            for name, region in summary.regions.items()
        ]
        yield grid(["Region", "Accounts", *summary.factions, "Unaligned"], rows)
    if summary.moves:
        yield grid(*moves_table(summary))
    if len(findings.iterations) > 1:
        rows = [
            [
                str(i.iteration),
                f"{i.labelled:,}",
                f"{i.left:,}",
                *map(percent, (i.ratio, i.accuracy)),
            ]
            for i in findings.iterations
        ]
        yield grid(["Iteration", "Labelled", "Left", "Ratio", "Accuracy"], rows)
    if findings.stopped:
        yield printable(f"Self-training stopped. {findings.stopped}")
    if findings.seeds:
        rows = [
            [
                s.seed,
                s.faction,
                f"{s.accounts:,}",
                "-" if s.shift is None else f"{100 * s.shift:.1f} points",
                percent(s.opponents) + " (hijacked?)" * s.hijacked,
            ]
            for s in findings.seeds
        ]
        yield grid(["Seed", "Faction", "Accounts", "Move without it", "Used by opponents"], rows)
    for title, lists in (("Terms", findings.terms), ("Possible seeds", findings.suggestions)):
        for faction, terms in lists.items():
            if terms:
                yield printable(f"{title} for {faction}: {', '.join(t.term for t in terms[:10])}")


def moves_table(summary: Summary) -> tuple[list[str], list[list[str]]]:
    hours = f"{summary.window.hours:g} h" if summary.window else ""
    rows = [
        [
            m.region or "Everywhere",
            m.faction,
            interval(m.before),
            interval(m.after),
            "yes" if m.clear else "no",
        ]
        for m in summary.moves
    ]
    return ["Where", "Gained most", f"The {hours} before", f"Last {hours}", "Clear"], rows


def show_live(views: Iterable[RenderableType]) -> None:
    """Redraw in place on a terminal. Elsewhere print each view after the last."""
    console = Console()
    if not console.is_terminal:
        for view in views:
            console.print(view, "", width=120)
        return
    with Live(console=console, auto_refresh=False) as live:
        for view in views:
            live.update(view, refresh=True)


def grid(header: Sequence[str], rows: Iterable[Sequence[str]]) -> Table:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    for index, title in enumerate(header):
        table.add_column(printable(title), justify="right" if index else "left", overflow="fold")
    for row in rows:
        table.add_row(*map(printable, row))
    return table


def _standing(summary: Summary) -> Iterator[str]:
    accounts, posts = summary.accounts, summary.posts
    if any(score.share is not None for score in summary.factions.values()):
        verdict = f"{summary.leader} leads" if summary.leader else "Too close to call"
        if not summary.caveat:
            yield f"{verdict} among the accounts observed. This is not a forecast of votes."
    if summary.unaligned.share is not None:
        yield f"Unaligned: {interval(summary.unaligned)} of accounts. The shares are of the rest."
    if summary.coordination.accounts:
        yield f"In bursts of copied text: {summary.coordination.accounts:,} accounts."
    decided = f"{accounts.decided:,} decided, {accounts.undecided:,} undecided"
    yield f"Accounts: {accounts.seen:,} seen, {decided}."
    counts = {"counted": posts.counted, "classified": posts.classified}
    others = {"duplicate": posts.duplicate, "removed": posts.removed}
    others |= {f"skipped ({reason})": count for reason, count in posts.skipped.items()}
    counts |= {name: count for name, count in others.items() if count}
    yield f"Posts: {', '.join(f'{count:,} {name}' for name, count in counts.items())}."
    if posts.classified:
        shares = (f"{name} {percent(f.post_share)}" for name, f in summary.factions.items())
        yield f"Share by posts: {', '.join(shares)}."


def interval(share: Share) -> str:
    if share.share is None or share.low is None or share.high is None:
        return "-"
    return f"{share.share:.1%} ({100 * share.low:.1f}-{100 * share.high:.1f})"


def percent(fraction: float | None) -> str:
    return "-" if fraction is None else f"{fraction:.1%}"


def printable(text: str, style: str = "") -> Text:
    """Names come from strangers: they carry neither markup nor terminal escapes."""
    return Text("".join(c if c.isprintable() else " " for c in text), style=style)
