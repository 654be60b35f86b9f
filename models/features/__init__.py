"""Turns posts into sets of terms under one campaign, and finds its keywords among them."""
