"""Reads JSON Lines."""

from dataclasses import replace
from itertools import count

from ...streams.ingest.events import Event, Skip
from ...streams.ingest.formats.decoder import Decoder
from ...streams.ingest.formats.rows import Options
from .blocks import Maker
from .lines import Lines


class JsonLines:
    """Reads blocks of one file's lines, each of which is a record."""

    within_record = False

    def __init__(self, decoder: Decoder) -> None:
        self.unread_lines = 0
        self._decoder = decoder

    def read(self, block: Lines) -> list[Event | Skip]:
        """Return the lines' events and skips."""
        if posts := self._decoder.all_plain(block.data, block.size):
            return posts
        lines = block.split()
        self.unread_lines += lines.count(b"") + lines.count(b"\r")
        return self._decoder.decode(lines, block.name, count(block.first))

    def twin(self) -> Maker | None:
        """Return what makes a reader like this one, once the file has shown its ids and columns."""
        return _expecting_ids if self._decoder.settled else None


def _expecting_ids(options: Options) -> JsonLines:
    return JsonLines(Decoder(replace(options, need_id=True)))
