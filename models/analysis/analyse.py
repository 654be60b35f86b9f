"""Runs every analysis on one sample."""

import numpy as np

from .coordination import coordination_of
from .observed import Observed
from .polarization import Sides
from .shapes import Analysis, Moment
from .stories import Stories
from .timeline import Timeline


def analyse(observed: Observed, timeline: Timeline | None) -> Analysis:
    """Analyse all the posts, and the window behind each point of the timeline."""
    if not len(observed.times):
        return Analysis()
    sides, moments = Sides(observed), []
    polarization = sides.overall()
    if timeline and np.isfinite(observed.times).any():
        stories, points, told = Stories(observed, timeline), timeline.points, np.inf
        for end in points[points >= np.nanmin(observed.times)][::-1].tolist():
            moments.append(Moment(end, sides.between(end - timeline.window, end)))
            # Windows that mostly overlap would tell the same story, at many times the cost.
            if end <= told - timeline.window / 2:
                moments[-1].story, told = stories.ending(end), end
        polarization.window = moments[0].polarization if moments else None
    return Analysis(polarization, coordination_of(observed), moments[::-1])
