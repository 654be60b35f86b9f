"""Splits text into tokens, and hashes tokens into terms."""
