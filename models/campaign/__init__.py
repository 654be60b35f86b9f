"""A campaign's settings, and the file that holds them."""
