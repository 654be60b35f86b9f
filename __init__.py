"""A live monitor of political polarization."""
