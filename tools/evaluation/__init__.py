"""Measures the methods and the supervised models against what is known."""
