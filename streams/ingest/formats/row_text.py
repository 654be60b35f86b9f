"""Puts together a row's whole text, where it lies in more than one column."""

from collections.abc import Mapping

from ....models.text.reposts import repost_prefix

NULLS = {"NA", "N/A", "#N/A", "NaN", "nan", "NaT", "NULL", "null", "None", "\\N", "<NA>"}
REMOVED = {"[deleted]", "[removed]"}  # Reddit leaves these in place of an author or a text.
_REPOSTS = {"retweeted", "retweet", "reposted", "repost", "rt"}
_COMMENTS = {"quoted", "quote", "replied_to", "reply"}
_COMPARED = 30  # Characters. Later ones may differ, since links are shortened anew.


class RowText:
    """Finds the text that counts for a row's author: a repost's original, but no quoted post."""

    def __init__(self, columns: Mapping[str, list[int]], simple_names: list[str]) -> None:
        self._fuller = columns.get("fuller", [])
        self._sources = columns.get("source_text", [])
        self._own = [place for place in self._fuller if place not in self._sources]
        self._reposted = [p for p in self._sources if not simple_names[p].startswith("quote")]
        self._type, self._id, self._title = (
            columns.get(field, [-1])[0] for field in ("source_type", "source_id", "title")
        )
        self.needed = bool(self._fuller or self._sources) or max(self._id, self._title) >= 0

    def read(self, row: list[str], text: str) -> tuple[str, str]:
        """Return the whole text, and the id of the post that the row reposts, if it shows one."""
        if title := row[self._title]:
            return title if text in REMOVED or text in NULLS else f"{title}\n{text}".strip(), ""
        kind = row[self._type].strip().lower()
        if kind in _COMMENTS:
            return first_filled(row, self._own) or text, ""
        whole = first_filled(row, self._fuller) or text
        if kind in _REPOSTS:
            original = self._continued(row, text) or first_filled(row, self._reposted[:1])
            return original or whole, first_filled(row, [self._id])
        return self._continued(row, whole) or whole, ""

    def _continued(self, row: list[str], text: str) -> str:
        """The cell that begins as the text does after its `RT @name:`."""
        if self._sources and (prefix := repost_prefix(text)):
            start = text[len(prefix) :].strip().rstrip("….")[:_COMPARED]
            cells = (row[place] for place in self._sources)
            return max((c for c in cells if start and c.startswith(start)), key=len, default="")
        return ""


def first_filled(row: list[str], places: list[int]) -> str:
    """Return the first of these cells that holds a value."""
    for place in places:
        if row[place] and row[place] not in NULLS:
            return row[place]
    return ""
