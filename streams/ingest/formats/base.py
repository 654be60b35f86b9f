"""What a JSON format provides."""

from typing import Any, ClassVar

from msgspec import Struct

from .fields import Reading


class Format(Struct, gc=False):
    """Declares the fields that matter in one platform's records. The parser skips all others.

    The decoder tries the last format that it met first. So a format's required fields, or its
    `read` returning None, must turn away the records of every other.
    """

    marks: ClassVar[tuple[str, ...]] = ()  # Each of its records has one of these keys.

    @staticmethod
    def recognises(record: dict[str, Any]) -> bool:
        """Return whether a parsed JSON object looks like a record of this format."""
        raise NotImplementedError

    def read(self) -> Reading | None:
        """Return the record's events or skips, or None if it is of another format after all."""
        raise NotImplementedError
