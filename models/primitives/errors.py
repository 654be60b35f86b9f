"""Failures that the command line shows as one line, with no traceback."""


class FactionwatchError(Exception):
    """Something outside the user's input failed: a broker, a download, a port."""


class InputError(FactionwatchError, ValueError):
    """An argument, campaign or file is wrong. The message names the cause and the remedy."""
