"""Jetstream's resyncs, after which it sends all of an account's posts again as if new."""

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from ...streams.ingest.events import Event, Skip
from ...streams.ingest.formats.bluesky import written_at
from .memory import account_key

RESYNC_SECONDS = 3600  # How long after a `sync` the account's posts may be old ones.
# Older posts would give these few accounts a past that no other account has.
RECENT_SECONDS = 36 * 3600


class _Payload(Struct):
    """Holds what tells a `sync`, and what tells when a post was written."""

    did: str = ""
    sync: dict[str, object] | None = None
    operation: str = ""
    rkey: str = ""
    record: dict[str, object] = {}


class _Frame(Struct):
    """Holds a second-version message."""

    payload: _Payload = msgspec.field(default_factory=_Payload)


class Resyncs:
    """Gives the posts that a resync sends the times at which they were written."""

    def __init__(self, began: dict[int, float], now: float) -> None:
        self.began = {key: time for key, time in began.items() if now - time < RESYNC_SECONDS}

    def note(self, frame: bytes, time: float) -> None:
        """Remember the frame's account, if the frame is a `sync`."""
        if (payload := _payload(frame)).sync is not None:
            self.began[account_key(payload.did)] = time

    def dated(self, post: Event, frame: bytes) -> Event | Skip:
        """Return the frame's post with its true time, or a skip if it is long past."""
        began = self.began.get(account_key(post.author)) if self.began else None
        if began is None or (payload := _payload(frame)).operation != "create":
            return post
        written = written_at(payload.rkey, payload.record.get("createdAt"))
        if written is None or written >= began:
            return post
        if began - written > RECENT_SECONDS:
            return Skip("resent", "an old post that a resync sent again", broken=False)
        return replace(post, time=written)


def _payload(frame: bytes) -> _Payload:
    try:
        return msgspec.json.decode(frame, type=_Frame).payload
    except msgspec.DecodeError, ValueError, RecursionError:
        return _Payload()
