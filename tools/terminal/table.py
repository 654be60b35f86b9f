"""The summary, for a terminal."""

from collections.abc import Iterable, Iterator, Mapping
from datetime import UTC

from rich.console import Console, Group, RenderableType
from rich.live import Live

from ...streams.pages import wording
from ...streams.pages.formats import interval, number, percent, span
from ...streams.pages.sections.coordination import coordination_tables
from ...streams.pages.sections.method import iterations_table, seeds_table
from ...streams.pages.sections.polarization import pairs_table
from ...streams.pages.sections.regions import moves_table, regions_table
from ...streams.pages.sections.story import story_parts, surge_sentence
from ...streams.results.summary import Summary
from .grid import Grid, printable
from .sections import part_lines

ExtraColumns = Mapping[str, Mapping[str, float]]


def headline(summary: Summary, extra: ExtraColumns | None = None) -> Group:
    """Give the verdict, the shares and the notes. `extra` columns of shares replace the counts."""
    window, factions, model = summary.window, summary.factions, summary.model
    columns = {"Share (95% interval)": list(map(interval, factions.values()))}
    if window:
        columns[f"Last {span(window.hours)}"] = list(map(interval, window.factions.values()))
    columns |= {title: list(map(percent, s.values())) for title, s in (extra or {}).items()} or {
        "Accounts": [number(score.accounts) for score in factions.values()],
        "Posts": [number(score.posts) for score in factions.values()],
    }
    state = f"{summary.method}, model {model.version}{', settled' * model.settled}"
    title, sentence = wording.verdict(summary)
    notes = [wording.outgrown(summary), *wording.cautions(summary)]
    return Group(
        printable(f"{summary.campaign} ({state})", "bold"),
        printable(
            f"{title.removesuffix('.')}. {sentence}", "bold red" if summary.caveat else "bold"
        ),
        Grid(["Faction", *columns], zip(factions, *columns.values(), strict=True)),
        *map(printable, _standing(summary)),
        *(printable(note, "yellow") for note in notes if note),
    )


def details(summary: Summary) -> Iterator[RenderableType]:
    """Yield the regions, what moved, organised activity and what training found."""
    findings = summary.findings
    if summary.regions:
        yield from part_lines(regions_table(summary.regions))
    if summary.moves:
        yield from part_lines(moves_table(summary))
    if summary.polarization.pairs:
        yield from part_lines(pairs_table(summary.polarization))
    story = story_parts(summary.story) if summary.story else []
    for part in (*story, *coordination_tables(summary.coordination, UTC)):
        yield from part_lines(part)
    if len(findings.iterations) > 1:
        yield from part_lines(iterations_table(findings))
    if findings.stopped:
        yield printable(f"Self-training stopped. {findings.stopped}")
    if findings.seeds:
        yield from part_lines(seeds_table(findings))
    for title, lists in (("Terms", findings.terms), ("Possible seeds", findings.suggestions)):
        for faction, terms in lists.items():
            if terms:
                yield printable(f"{title} for {faction}: {', '.join(t.term for t in terms[:10])}")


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


def _standing(summary: Summary) -> Iterator[str]:
    accounts, posts = summary.accounts, summary.posts
    if wording.has_shares(summary):
        yield wording.what_is_counted(summary)
        yield wording.NOT_A_POLL
    yield from wording.standing(summary)
    if summary.story and summary.story.surges:
        yield surge_sentence(summary.story)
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
