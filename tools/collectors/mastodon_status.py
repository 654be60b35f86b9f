"""Whether a Mastodon status may be collected."""

import msgspec
from msgspec import Struct

from ...streams.ingest.formats.fields import UnreadableError
from ...streams.ingest.formats.times import Time, seconds


class _Consent(Struct):
    """Holds an account's choices about being indexed."""

    indexable: bool | None = None
    noindex: bool | None = None


class Status(Struct):
    """Holds the fields of a status that decide whether it may be collected."""

    id: str | int
    account: _Consent
    visibility: str = "public"
    created_at: Time = None

    def may_be_collected(self) -> bool:
        """Tell whether the status is public and its author allows indexing."""
        account = self.account
        return (
            self.visibility == "public" and account.indexable is not False and not account.noindex
        )

    def is_before(self, time: float) -> bool:
        """Tell whether the status is known to have been written before this time."""
        try:
            return (seconds(self.created_at) or time) < time
        except UnreadableError:
            return False


def read_status(payload: bytes) -> Status | None:
    """Decode a status, or return None if the payload is not one."""
    try:
        return msgspec.json.decode(payload, type=Status)
    except msgspec.DecodeError, ValueError, RecursionError:
        return None
