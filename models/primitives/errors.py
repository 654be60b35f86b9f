"""Failures that the command line shows as one line, with no traceback."""


class FactionwatchError(Exception):
    """Reports a failure outside the user's input, as of a broker, a download or a port."""


class InputError(FactionwatchError, ValueError):
    """Reports a wrong argument, campaign or file, naming the cause and the remedy."""
