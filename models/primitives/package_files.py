"""Finds a dependency's data without importing its code."""

from pathlib import Path


def package_file(distribution_name: str, path: str) -> Path:
    """Return the path of a data file that an installed package ships."""
    from importlib.metadata import distribution  # Slow to import, and rarely needed.

    return Path(str(distribution(distribution_name).locate_file(path)))
