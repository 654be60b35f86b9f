"""Live sources of posts, filtered by a campaign."""
