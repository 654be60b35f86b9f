"""Draws accounts into a sheet, and serves the page on which a person codes them."""
