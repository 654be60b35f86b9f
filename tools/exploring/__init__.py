"""Describes an archive and its camps, and drafts a campaign for it."""
