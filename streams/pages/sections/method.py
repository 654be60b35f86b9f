"""The sections on how the method reached its figures: terms, seeds, training and the input."""

from ....models.methods.diagnostics import Diagnostics, LeadingTerm, SeedHealth
from ..charts.bars import bar
from ..colours import Colour
from ..document import Chart, Facts, Key, Note, Part, Section, Table
from ..formats import ago, counted, number, percent, points
from ..view import View

TERMS_SHOWN = 8


def terms_section(view: View) -> Section:
    """Show the terms that mark each faction."""
    terms = view.summary.findings.terms
    charts = [
        _terms(name, terms[name][:TERMS_SHOWN], colour)
        for name, colour in view.colours.items()
        if terms.get(name)
    ]
    return Section("terms", "What each side says", "", charts)


def seeds_section(view: View) -> Section:
    """Show how each seed fares, and hashtags that might be added."""
    findings = view.summary.findings
    parts: list[Part] = [seeds_table(findings)] if findings.seeds else []
    parts += [
        Note(", ".join(term.term for term in terms), lead=f"Possible seeds for {name}")
        for name, terms in findings.suggestions.items()
        if terms
    ]
    return Section("seeds", "Seeds", "", parts, ["Seed", "Move without it", "Hijacked"])


def seeds_table(findings: Diagnostics) -> Table:
    """Give a row to each seed, with any that are hijacked first."""

    def row(seed: SeedHealth) -> list[str]:
        opponents = percent(seed.opponents) + " (hijacked)" * seed.hijacked
        return [seed.seed, seed.faction, number(seed.accounts), points(seed.shift), opponents]

    seeds = sorted(findings.seeds, key=lambda seed: not seed.hijacked)
    header = ["Seed", "Faction", "Accounts", "Move without it", "Used by opponents"]
    return Table(header, list(map(row, seeds)))


def training_section(view: View) -> Section:
    """Show what each round of self-training labelled."""
    findings = view.summary.findings
    parts = [iterations_table(findings)] if findings.iterations else []
    about = findings.stopped and f"It stopped. {findings.stopped}"
    return Section("training", "Self-training", about, parts, ["Self-training", "Agreement"])


def iterations_table(findings: Diagnostics) -> Table:
    """Give a row to each round of self-training."""
    rows = [
        [str(i.iteration), number(i.labelled), number(i.left), *map(percent, (i.ratio, i.accuracy))]
        for i in findings.iterations
    ]
    return Table(["Iteration", "Labelled", "Left", "Part labelled", "Agreement"], rows)


def input_section(view: View) -> Section:
    """Account for the records that were read, and for the stream if there is one."""
    summary, posts, model = view.summary, view.summary.posts, view.summary.model
    state = "settled" if model.settled else "learning"
    facts = {
        "Method": summary.method,
        "Model": f"{model.version}, {state}" if model.version else "none yet",
        "Posts counted": number(posts.counted),
        "Duplicates": number(posts.duplicate),
        "Removed": number(posts.removed),
    }
    facts |= {f"Skipped: {k.replace('_', ' ')}": number(n) for k, n in posts.skipped.items() if n}
    if not view.is_replay:
        facts["Trained"] = ago(model.trained, summary.time)
        facts["Posts a second"] = number(summary.stream.posts_per_second, ",.1f")
        facts["Lag"] = counted(summary.stream.lag, "record")
    return Section("input", "The input", "", [Facts(facts)], [] if view.is_replay else ["Lag"])


def _terms(faction: str, terms: list[LeadingTerm], colour: Colour) -> Chart:
    most = max(term.accounts for term in terms) or 1
    strips = [
        bar(Key(t.term, figure=f"{t.accounts:,} · {t.lean:.0%}"), t.accounts / most, colour)
        for t in terms
    ]
    about = "The accounts that use each term, and the part of them on this side."
    return Chart(f"Terms of {faction}", about, strips, size="half")
