"""Places an account in a region, from the location in its profile."""
