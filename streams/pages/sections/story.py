"""The section on what moved the shares in one window."""

from ....models.analysis.shapes import Story, Surge
from ..document import Note, Part, Section, Table
from ..formats import counted, number, stretch
from ..view import View

SURGES_SHOWN = 10


def story_section(view: View) -> Section:
    """Tell the story of the window that was picked on a trend, or else of the last."""
    story = _picked(view) or view.summary.story
    if story is None:
        return Section("story", "", "", [])
    when = stretch(story.start.timestamp(), story.end.timestamp(), view.zone)
    about = f"From {when}, {counted(story.accounts, 'account')} posted."
    if view.choices.can_pick:
        about += " Click a time on a trend for its window, or the trend's end for the latest."
    terms = ["Surge", *["Arrived or left", "Stayed and changed"] * bool(story.splits)]
    return Section("story", "What moved", about, story_parts(story), terms)


def story_parts(story: Story) -> list[Part]:
    """Show what surged, and how each faction's change divides."""
    rows = list(map(_surge, story.surges[:SURGES_SHOWN]))
    header = ["What surged", "Among", "Accounts", "The window before"]
    parts: list[Part] = [Table(header, rows) if rows else Note("Nothing surged.")]
    if story.splits:
        rows = [
            [name, *(f"{100 * part:+z.1f}" for part in (s.change, s.turnover, s.conversion))]
            for name, s in story.splits.items()
        ]
        header = ["Faction", "Change", "Arrived or left", "Stayed and changed"]
        parts.append(Table(header, rows, "The change from the window before, in points"))
    if story.reason:
        parts.append(Note(story.reason, lead="Not compared with the window before"))
    return parts


def surge_sentence(story: Story) -> str:
    """Name the strongest surges, where there is no room for a table."""
    surges = (f"{s.term} ({s.accounts:,} of {s.faction or 'no faction'})" for s in story.surges[:3])
    return f"Surging in the last window: {', '.join(surges)}."


def _surge(surge: Surge) -> list[str]:
    counts = number(surge.accounts), number(surge.before)
    return [surge.term, surge.faction or "no faction", *counts]


def _picked(view: View) -> Story | None:
    """Only some points have a story, so take the first whose window reaches the time picked."""
    later = (p.story for p in view.series.points if p.story and p.time >= view.choices.at)
    return next(later, None) if view.choices.at else None
