"""Runs every analysis on one sample."""

import numpy as np

from ..primitives.together import together
from .coordination import coordination_of
from .observed import Observed
from .polarization import Sides
from .shapes import Analysis, Coordination, Moment, Polarization, Separation, Story
from .stories import Stories
from .timeline import Timeline


def analyse(observed: Observed, timeline: Timeline | None) -> Analysis:
    """Analyse all the posts, and the window behind each point of the timeline."""
    if not len(observed.times):
        return Analysis()
    dated = timeline and np.isfinite(observed.times).any()
    points = timeline.points if timeline and dated else np.empty(0)
    ends = points[points >= np.fmin.reduce(observed.times)][::-1].tolist()

    def separations() -> tuple[Polarization, list[Separation]]:
        sides = Sides(observed)
        return sides.overall(), [
            sides.between(end - timeline.window, end) for end in ends if timeline
        ]

    def events() -> tuple[dict[float, Story | None], Coordination]:
        return _stories(observed, timeline, ends) if timeline else {}, coordination_of(observed)

    (polarization, windows), (stories, coordination) = together(separations, events)
    moments = [Moment(end, window) for end, window in zip(ends, windows, strict=True)]
    for moment in moments:
        moment.story = stories.get(moment.time)
    polarization.window = windows[0] if windows else None
    return Analysis(polarization, coordination, moments[::-1])


def _stories(
    observed: Observed, timeline: Timeline, ends: list[float]
) -> dict[float, Story | None]:
    """Windows that mostly overlap would tell the same story, at many times the cost."""
    stories, told, last = Stories(observed, timeline), {}, np.inf
    for end in ends:
        if end <= last - timeline.window / 2:
            told[end], last = stories.ending(end), end
    return told
