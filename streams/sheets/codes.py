"""What a coder may write in the `label` column."""

from collections.abc import Sequence
from enum import Enum

from ...models.primitives.errors import InputError
from ...models.text.tokens import fold


class Code(Enum):
    """A label that is not a faction."""

    NONE = "none"  # The account backs no faction.
    CANT_TELL = "can't tell"  # The coder looked, and could not decide.
    BLANK = ""  # Nobody has coded it yet.


Label = str | Code  # Text is a faction's name, as the campaign spells it.

_SPELLINGS = {"none": Code.NONE, "?": Code.CANT_TELL} | dict.fromkeys(
    ("canttell", "cannottell"), Code.CANT_TELL
)


class Choices:
    """Reads labels under one campaign's factions, whatever their case, accents and spacing."""

    def __init__(self, factions: Sequence[str]) -> None:
        self.written = [*factions, Code.NONE.value, Code.CANT_TELL.value]
        self._exact: dict[str, Label] = {"": Code.BLANK} | {name: name for name in factions}
        loose = list(map(_loose, factions))
        if clash := next((name for name in factions if _loose(name) in _SPELLINGS), None):
            raise InputError(
                f"The faction {clash!r} has the name of a label that means no faction. Rename it."
            )
        # Two factions that differ only in case must be written exactly.
        pairs = zip(loose, factions, strict=True)
        self._loose = {key: name for key, name in pairs if loose.count(key) == 1} | _SPELLINGS

    def read(self, cell: str) -> Label | None:
        """Return the label that a cell holds, or None if it is not one of the choices."""
        return self._exact[cell] if cell in self._exact else self._loose.get(_loose(cell))


def label_cell(label: Label) -> str:
    """Return a label as it is written in a sheet."""
    return label.value if isinstance(label, Code) else label


def _loose(text: str) -> str:
    return "".join(mark for mark in fold(text) if not (mark.isspace() or mark in "'‘`_-"))
