"""Draws charts as SVG that stretches to any width while its text keeps its size."""
