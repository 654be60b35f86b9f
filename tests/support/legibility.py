"""What makes a page hard to read, as found by a script that runs in any browser."""

from importlib.resources import files

from factionwatch.tools.archives.provenance import Input, Provenance
from factionwatch.tools.reports import write_replay_report

AXE = (files("axe_playwright_python") / "axe.min.js").read_text(encoding="utf-8")
SERIOUS = """axe.run({ resultTypes: ["violations"] }).then(({ violations }) => violations
    .filter(({ impact }) => ["serious", "critical"].includes(impact))
    .map(({ id, nodes }) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`))"""
FAULTS = """(() => {
    const faults = [], all = (selector, root = document) => [...root.querySelectorAll(selector)];
    const box = (node) => node.getBoundingClientRect();
    const page = document.documentElement;
    if (page.scrollWidth > page.clientWidth) faults.push("the page scrolls sideways");
    for (const card of all(".card")) {
        for (const node of all("th, td, text, .name, .figure, h2, h3, pre", card)) {
            const { left, right, width, height } = box(node);
            if (!width) continue;
            const outside = left < box(card).left || right > box(card).right;
            if (outside) faults.push(`cut: ${node.textContent}`);
            if (height < 11) faults.push(`tiny: ${node.textContent}`);
        }
    }
    for (const figure of all("figure")) {
        for (const drawing of all(".drawing", figure)) {
            if (box(drawing).width < 0.75 * box(figure).width) faults.push(`crushed: ${figure.id}`);
        }
        const labels = all("text[text-anchor=middle]", figure).map(box).filter((b) => b.width);
        const overlap = labels.some((label, at) => at && label.left < labels[at - 1].right);
        if (overlap) faults.push(`crowded: ${figure.id}`);
    }
    const colours = all("#answer .swatch").map((node) => getComputedStyle(node).color);
    if (new Set(colours).size < colours.length) faults.push("a colour is repeated");
    return faults;
})()"""
# Factions, the page's width and its theme.
CASES = [(2, 320, "light"), (6, 390, "dark"), (12, 320, "dark"), (12, 1100, "light")]


def report_of(monitor, folder):
    """Write a monitor's report, and give its address."""
    source = Provenance("0", "factionwatch replay", [Input("p.csv", 9, "f" * 64)], 'name = "Trees"')
    write_replay_report(folder / "report.html", monitor.figures, monitor.trend, source)
    return (folder / "report.html").as_uri()
