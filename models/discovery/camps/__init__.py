"""Finds an archive's camps with no seeds, from who tags, mentions and reposts what."""
