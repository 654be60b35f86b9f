"""Gives a program the product's own errors, with remedies that it can follow."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from ...models.primitives.errors import FactionwatchError, InputError

_KEYWORDS = {
    r"--column (\w+)=NAME": r'columns={"\1": "NAME"}',
    r"--(dates|encoding) (day-first|month-first|cp1252|utf-16-le)": r'\1="\2"',
    r"--encoding\b": "encoding=",
}


@contextmanager
def product_errors() -> Iterator[None]:
    """Turn a failure of the system into one of ours, as the command line does."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        if error.filename is None:
            raise FactionwatchError(str(error)) from error
        raise InputError(f"{error.filename}: {error.strerror}") from error


def with_keywords(message: str) -> str:
    """Name the keyword arguments of `replay` where a message names the command's options."""
    for option, keyword in _KEYWORDS.items():
        message = re.sub(option, keyword, message)
    return message
