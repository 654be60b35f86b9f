"""Decoders from the platforms' formats to plain events."""
