"""Places a model version's analysis in the summary and the series.

Its shapes are defined in `models/analysis/shapes.py`, and explained in docs/polarization.md.
"""
