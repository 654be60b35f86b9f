"""Every format that the product reads, decoded to plain events."""

from ..events import Event, Skip
from .decoder import Decoder
from .fields import is_bare, unjoined
from .plain import encode_event
from .rows import Options

__all__ = ["decode_record", "encode_event"]

_decoder = Decoder(Options())


def decode_record(value: bytes) -> list[Event | Skip]:
    """Decode one Kafka record: JSON, on one line or many, or JSON Lines. Never raises."""
    post = _decoder.like_the_last(value)
    if type(post) is Event and post.text:
        return [post]
    lines = value.split(b"\n")
    items = _decoder.decode(lines)
    if len(lines) > 1 and items and type(items[0]) is Skip and items[0].reason == "bad_json":
        whole = _decoder.decode([value])
        if not (whole and type(whole[0]) is Skip and whole[0].reason == "bad_json"):
            items = whole
    return [
        unjoined(item) if type(item) is Event and not item.text and is_bare(item) else item
        for item in items
    ] or [Skip("bad_json", "the record is empty")]
