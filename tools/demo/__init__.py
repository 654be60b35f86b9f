"""A fictional campaign whose truth is known."""
