"""Writes the sections of the dashboard, which a replay's report has too."""
