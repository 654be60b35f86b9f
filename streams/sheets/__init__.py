"""Sheets of accounts that a person codes: their stored format, and their reader."""
