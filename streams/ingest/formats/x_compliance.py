"""The results of X's batch compliance jobs, which list the posts that must be erased."""

from typing import Any, Literal

from ..events import Event
from .base import Format
from .fields import MAX_NAME, Reading, delete, not_a_post


class ComplianceResult(Format):
    """Reads a line of a batch compliance job, which names a post but not its author."""

    id: str
    action: Literal["delete"]
    reason: str

    marks = ("action",)

    @staticmethod
    def recognises(record: dict[str, Any]) -> bool:
        """Know a line by its action, its reason and its id."""
        return record.get("action") == "delete" and "reason" in record and "id" in record

    def read(self) -> Reading:
        """Return the delete, which must still be joined to its post's author."""
        if self.reason == "scrub_geo":
            return not_a_post("a notice to remove a post's coordinates")
        return Event("delete", self.id) if 0 < len(self.id) <= MAX_NAME else delete(self.id, "-")
