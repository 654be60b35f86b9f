"""Places a model version's analysis in the series.

Its shapes are defined in `models/analysis/shapes.py`, and explained in docs/polarization.md.
"""

from ...models.analysis.shapes import Analysis
from ...models.primitives.times import iso_time
from .shares import Series


def with_analysis(series: Series, analysis: Analysis) -> Series:
    """Give each point its window's polarization and story. One since the training has neither."""
    moments = {iso_time(moment.time): moment for moment in analysis.moments}
    for point in series.points:
        if moment := moments.get(point.time):
            point.polarization, point.story = moment.polarization, moment.story
    return series
