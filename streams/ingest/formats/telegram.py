"""The chats that Telegram Desktop exports as JSON."""

from typing import Any

import msgspec
from msgspec import DecodeError, Raw, Struct, field

from ..events import Event, Skip
from .base import Format
from .fields import Id, Reading, UnreadableError, id_text, not_a_post, post
from .times import Time, seconds

_PRIVATE = {"personal_chat", "bot_chat", "saved_messages", "replies", "verification_codes"}


class _Span(Struct, gc=False):
    """Holds a part of a text that is marked up, such as a hashtag."""

    text: str = ""


class _Message(Struct, gc=False):
    """Holds a message, or a notice such as that someone joined."""

    id: int
    type: str
    text: str | list[str | _Span] = ""
    from_id: Id = None
    date: Time = None  # In the exporting computer's zone, which is not stated.
    date_unixtime: Time = None
    edited_unixtime: Time = None
    forwarded_from: str | None = None


_decode_message = msgspec.json.Decoder(_Message).decode


class Chat(Format):
    """Reads the messages of one group or channel."""

    id: int
    type: str
    messages: list[Raw]

    marks = ("messages",)

    @staticmethod
    def recognises(record: dict[str, Any]) -> bool:
        """Know a chat by its id, its type and its messages."""
        return isinstance(record.get("messages"), list) and record.keys() >= {"id", "type"}

    def read(self) -> list[Event | Skip]:
        """Return a post for each message. A forwarded message counts for its forwarder."""
        return list(map(self._event, self.messages))

    def _event(self, raw: Raw) -> Event | Skip:
        try:
            message = _decode_message(raw)
            time = seconds(message.date_unixtime or message.date)
            version = int(seconds(message.edited_unixtime) or 0)
        except DecodeError as error:
            return Skip("bad_field", str(error)[:200])
        except UnreadableError as error:
            return error.skip()
        if message.type != "message":
            return not_a_post("a notice in a Telegram chat")
        parts = [message.text] if isinstance(message.text, str) else message.text
        return post(
            f"{self.id}/{message.id}",  # Each chat numbers its own.
            id_text(message.from_id),
            "".join(part if isinstance(part, str) else part.text for part in parts),
            time,
            version=version,
            repost_handle=message.forwarded_from,
        )


class _Chats(Struct, gc=False):
    """Lists an account's chats."""

    chats: list[Chat] = field(name="list")


class Export(Format):
    """Reads the export of a whole account, without its private conversations."""

    chats: _Chats
    left_chats: _Chats | None = None

    marks = ("chats",)

    @staticmethod
    def recognises(record: dict[str, Any]) -> bool:
        """Know an export by its list of chats."""
        return isinstance(chats := record.get("chats"), dict) and "list" in chats

    def read(self) -> Reading:
        """Return the posts of each group and channel."""
        items: list[Event | Skip] = []
        for chat in self.chats.chats + (self.left_chats.chats if self.left_chats else []):
            items += [not_a_post("a private chat")] if chat.type in _PRIVATE else chat.read()
        return items
