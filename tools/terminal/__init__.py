"""Writes results for a terminal or a spreadsheet."""
