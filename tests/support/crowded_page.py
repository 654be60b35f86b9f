"""Made-up figures for every section that a page can have, under awkward names."""

from datetime import datetime, timedelta
from itertools import pairwise

from factionwatch.models.analysis import shapes as analysis
from factionwatch.models.measures import validation as coded
from factionwatch.models.primitives.times import iso_time
from factionwatch.streams.results import health
from factionwatch.streams.results import shares as published
from support.dashboard import HOUR, NOW, UNALIGNED, MadeUpMonitor, withheld

LONG_NAMES = [
    "Bündnis für Eichenwälder und Streuobstwiesen",
    "Ulmenschutzgemeinschaftsvereinigungspartei",
    "भारतीय बरगद और पीपल संरक्षण पार्टी",
    "حزب النخيل والزيتون",
    "מפלגת האלון",
    "Bündnis für Eichenwälder und Streuobstgärten",
    *("Oak", "Elm", "Ash", "Yew", "Pine", "樫の木の党"),
]


def crowded_monitor(factions):
    """Long and right-to-left names, with every section that a page can have."""
    weights = range(factions + 3, 3, -1)
    names = LONG_NAMES[:factions]
    monitor = MadeUpMonitor({n: w / sum(weights) for n, w in zip(names, weights, strict=True)})
    figures, (first, *_, last) = monitor.figures, monitor.trend.points
    figures.regions = {"North": first.window, "الجنوب": last.window, "Isle": withheld(names)}
    before, after = (point.window.factions[names[0]] for point in (first, last))
    figures.moves = [published.Move("North", names[0], before, after, False)]
    figures.source.gaps = [health.Gap(iso_time(NOW - 8 * HOUR), iso_time(NOW - HOUR), "limit")]
    figures.basis = coded.Basis(100, 0, 0.97, "100 coded accounts")
    figures.validation = made_up_validation(last.window)
    add_analysis(monitor)
    return monitor


def add_analysis(monitor):
    """Polarization, a story for every twelfth point, a burst and a group that reposts together."""
    figures, points = monitor.figures, monitor.trend.points
    names, shares = list(figures.factions), {n: f.share for n, f in figures.factions.items()}
    words, reposts = analysis.Measure(0.18, 0.16, 0.2), analysis.Measure(0.48, 0.45, 0.51)
    both = {"language": words, "reposts": reposts}
    for place, point in enumerate(points, 1):
        point.polarization, end = analysis.Separation(**both), datetime.fromisoformat(point.time)
        if place % 12 == 0:
            surges = [analysis.Surge(f"#hour{place}", "hashtag", names[0], 417, 12)]
            splits = dict.fromkeys(names, analysis.Split(0.05, 0.04, 0.01))
            point.story = analysis.Story(end - timedelta(1), end, 1457, surges, splits)
    figures.story = story = points[-1].story
    places = {name: place / len(names) for place, name in enumerate(names)}
    figures.polarization = analysis.Polarization(
        **both,
        pairs=[analysis.Pair(**both, factions=pair) for pair in pairwise(names)][1:],
        trend="The camps drew apart.",
        positions=analysis.Positions([-1, -0.5, 0, 0.5, 1], [0.4, 0.1, 0.1, 0.4], places),
        reposting=dict.fromkeys(names, analysis.Reposting(shares, 0)),
    )
    without = dict.fromkeys(names, 0.1)
    figures.coordination = analysis.Coordination(
        300,
        [analysis.Burst(story.start, story.end, 300, names[0], ["#copied"], shares, without)],
        [analysis.Ring(story.start, story.end, 14, 9, None)],
    )


def made_up_validation(group):
    names, shares = list(group.factions), coded.Shares(group.factions, UNALIGNED)
    sides = range(len(names) + 1)
    counts = [[20 if row == column else 1 for column in sides] for row in sides]
    bins = [coded.CalibrationBin(0.8, 1, 60, 0.93, published.Share(0.9, 0.8, 0.95))]
    return coded.Validation(
        draws=[coded.Draw(1, 2500, 110, 100, 4, 6, 1, 0, 2)],
        before=shares,
        codes_alone=shares,
        after=shares,
        confusion=coded.Confusion([*names, "none"], [*names, "undecided"], counts, 0.9, 0.8),
        uncalibrated=coded.Reliability(bins, 0.31),
        calibrated=coded.Reliability(bins, 0.27),
        agreement=coded.Agreement(2, 40, 36, 0.84, 0.7, 0.95),
    )
