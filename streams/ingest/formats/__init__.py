"""Every format that the product reads, decoded to plain events."""

from collections.abc import Iterable

from ..events import Event, Skip
from .decoder import Decoder
from .fields import is_bare, unjoined
from .plain import encode_event
from .rows import Options

__all__ = ["decode_record", "decode_records", "encode_event"]

_decoder = Decoder(Options())


def decode_record(value: bytes) -> list[Event | Skip]:
    """Decode one Kafka record: JSON, on one line or many, or JSON Lines. Never raises."""
    return decode_records([value], 1)[0]


def decode_records(values: Iterable[bytes], most: int) -> tuple[list[Event | Skip], list[int]]:
    """Decode records, and say how many items each gave, which is at least one.

    Once there are `most` items, it stops at the next record that gives several.
    """
    items: list[Event | Skip] = []
    counts: list[int] = []
    like_the_last = _decoder.like_the_last
    for value in values:
        item = like_the_last(value)
        if type(item) is Event:
            items.append(item if item.text else _joined(item))
        elif type(item) is Skip and not item.broken:
            items.append(item)
        else:
            own = _decode_lines(value)
            items += own
            counts.append(len(own))
            if len(items) >= most:
                break
            continue
        counts.append(1)
    return items, counts


def _joined(event: Event) -> Event | Skip:
    return unjoined(event) if is_bare(event) else event


def _decode_lines(value: bytes) -> list[Event | Skip]:
    lines = value.split(b"\n")
    items = _decoder.decode(lines)
    if len(lines) > 1 and items and type(items[0]) is Skip and items[0].reason == "bad_json":
        whole = _decoder.decode([value])
        if not (whole and type(whole[0]) is Skip and whole[0].reason == "bad_json"):
            items = whole
    items = [_joined(item) if type(item) is Event and not item.text else item for item in items]
    return items or [Skip("bad_json", "the record is empty")]
