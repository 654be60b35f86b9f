"""Intake's stage: filters events, gives them pseudonyms, and packs them by account."""

from collections.abc import Iterator, Sequence
from itertools import chain, compress
from math import inf
from typing import Any, cast

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray
from xxhash import xxh32_digest, xxh32_intdigest

from ...models.campaign.schema import Campaign
from ...models.places.regions import NOWHERE, Locator
from ...models.primitives.memo import Memo
from ...models.text.language import language_code
from .events import Event, Skip
from .pseudonyms import Pseudonyms
from .rows import ACCOUNT_HASH, POST_HASH, ROW, RowKind, by_partition, join_rows

BATCH_ITEMS = 10_000  # Enough to make the fixed cost of each pack small.
# These keep a pack, and the ledger entry made from it, well under the topics' message limit.
PACK_CHARACTERS = 600_000
ROW_CHARACTERS = 40
PACK_NOTES = 20_000
MAX_NAME = 200

_KINDS = {"post": RowKind.POST, "delete": RowKind.DELETE, "close": RowKind.CLOSE}
_NO_LANGUAGE = {"delete": "", "close": ""}

Hashes = NDArray[np.uint32]


class Batch(Struct):
    """Holds items in the order read, each with where and when it was read."""

    items: Sequence[Event | Skip]
    origins: np.ndarray  # The partition of the posts topic.
    positions: np.ndarray  # Rising within each origin, and the same if read again.
    arrivals: np.ndarray


class Note(Struct, array_like=True, gc=False):
    """Tells a partition of a skipped record or, if it has times, of a gap in the source."""

    origin: int
    position: int
    reason: str
    gap: tuple[float, float] | None = None


class Pack(Struct):
    """Carries many events to the one partition that holds their accounts."""

    rows: np.ndarray
    origins: np.ndarray
    positions: np.ndarray
    texts: list[str] = []
    languages: list[str] = []
    sources: list[str] = []
    notes: list[Note] = []

    @classmethod
    def of_notes(cls, notes: list[Note]) -> Pack:
        """Make a pack that has notes and no events."""
        return cls(np.zeros(0, ROW), np.zeros(0, np.int32), np.zeros(0, np.int64), notes=notes)


class Packer:
    """Turns a batch of events into packs, with pseudonyms in place of their ids."""

    def __init__(self, campaign: Campaign, pseudonyms: Pseudonyms) -> None:
        self._partitions = campaign.partitions
        self._pseudonyms = pseudonyms
        self._wanted = {language_code(tag) for tag in campaign.languages}
        self._usual = ("", *map(language_code, campaign.languages[:1]))  # These are read alike.
        self._languages = Memo(self._language, limit=1000)
        self._regions = Memo(Locator(campaign).place, limit=100_000) if campaign.regions else None

    def pack(self, batch: Batch) -> Iterator[tuple[int, Pack]]:
        """Yield packs with their partitions. Each partition must get its own in this order."""
        return self.divide([self.whole(batch)])

    def divide(self, wholes: Sequence[Pack]) -> Iterator[tuple[int, Pack]]:
        """Do as `pack` does, for batches that have each been through `whole`."""
        rows, notes = join_rows([w.rows for w in wholes]), [n for w in wholes for n in w.notes]
        origins = np.concatenate([whole.origins for whole in wholes])
        positions = np.concatenate([whole.positions for whole in wholes])
        columns = zip(*((w.texts, w.languages, w.sources) for w in wholes), strict=True)
        words = [np.fromiter(chain.from_iterable(parts), object, len(rows)) for parts in columns]
        sizes = ROW_CHARACTERS + _lengths(words[0]) + _lengths(words[2])
        for partition, members in by_partition(rows, self._partitions):
            cuts = np.flatnonzero(np.diff(np.cumsum(sizes[members]) // PACK_CHARACTERS)) + 1
            for part in np.split(members, cuts):
                own = (column.take(part).tolist() for column in words)
                yield partition, Pack(rows.take(part), origins[part], positions[part], *own)
        for start in range(0, len(notes), PACK_NOTES):
            yield 0, Pack.of_notes(notes[start : start + PACK_NOTES])

    def whole(self, batch: Batch) -> Pack:
        """Return the batch as one pack, before it is divided among the partitions."""
        return self.whole_and_encoded(batch)[0]

    def whole_and_encoded(self, batch: Batch) -> tuple[Pack, list[bytes]]:
        """Return what `whole` does, and that pack's texts as UTF-8."""
        known = self._languages
        # None for what becomes a note, and "" for a delete or a close.
        languages: list[Any] = [
            (known[item.lang] if item.kind == "post" else _NO_LANGUAGE.get(item.kind))
            if type(item) is Event
            else None
            for item in batch.items
        ]
        events, kept, notes = cast(Sequence[Event], batch.items), slice(None), []
        if None in languages:
            wanted = [language is not None for language in languages]
            events, languages = list(compress(events, wanted)), list(compress(languages, wanted))
            kept = np.array(wanted)
            notes = [_note(batch, index) for index in np.flatnonzero(~kept).tolist()]
        texts, sources = [e.text for e in events], [e.repost_handle for e in events]
        if len(max(filter(None, sources), key=len, default="")) > MAX_NAME:
            sources = [source[:MAX_NAME] for source in sources]
        rows, encoded = self._rows(events), _encoded(texts)
        rows["arrived"] = batch.arrivals[kept]
        rows["digest"] = self._digests(encoded, languages, sources)
        for index in np.flatnonzero(rows["kind"] != RowKind.POST).tolist():
            texts[index], encoded[index] = "", b""
        where = batch.origins[kept], batch.positions[kept]
        return Pack(rows, *where, texts, languages, sources, notes), encoded

    def _rows(self, events: Sequence[Event]) -> np.ndarray:
        count = len(events)
        authors, ids = [e.author.encode() for e in events], [e.id.encode() for e in events]
        rows = np.zeros(count, ROW)
        rows["kind"] = bytearray([_KINDS[event.kind] for event in events])
        for index in np.flatnonzero(rows["kind"] == RowKind.CLOSE).tolist():
            ids[index] = b""
        rows["account"], rows["key"] = self._pseudonyms.accounts_and_posts(authors, ids)
        rows["handle"] = self._pseudonyms.handles([e.handle or e.author for e in events])
        if any(versions := [event.version for event in events]):
            rows["version"] = versions
        times = [inf if event.time is None else event.time for event in events]
        rows["time"] = np.fromiter(times, float, count)
        rows[ACCOUNT_HASH], rows[POST_HASH] = _hashes(authors) >> 16, _hashes(ids) >> 16
        rows["copies"] = rows["kind"] == RowKind.POST
        regions = self._regions
        rows["region"] = NOWHERE if regions is None else [regions[e.location] for e in events]
        return rows

    def _digests(self, texts: list[bytes], languages: list[str], sources: list[str]) -> Hashes:
        """Copies whose terms differ must differ here, or the first to arrive would win."""
        digests = _hashes(texts)
        if unusual := set(languages).difference(self._usual):
            marks = dict.fromkeys(self._usual, 0) | {
                code: xxh32_intdigest(code.encode()) for code in unusual
            }
            digests ^= np.fromiter(map(marks.__getitem__, languages), np.uint32, len(texts))
        if reposts := list(filter(None, sources)):
            digests[np.flatnonzero(_lengths(sources))] += _hashes(_encoded(reposts))
        return digests

    def _language(self, tags: str) -> str | None:
        """The post's language, "" if it is unknown, or None if the campaign leaves it out."""
        codes = [code for tag in tags.split(",") if (code := language_code(tag))]
        if not codes:
            return ""
        return next((code for code in codes if not self._wanted or code in self._wanted), None)


def _lengths(texts: list[str] | np.ndarray) -> np.ndarray:
    return np.fromiter(map(len, texts), np.intp, len(texts))


def _encoded(texts: list[str]) -> list[bytes]:
    return list(map(str.encode, texts))


def _hashes(texts: list[bytes]) -> Hashes:
    return np.frombuffer(b"".join(map(xxh32_digest, texts)), ">u4").astype(np.uint32)


def _note(batch: Batch, index: int) -> Note:
    item, where = batch.items[index], (int(batch.origins[index]), int(batch.positions[index]))
    if isinstance(item, Skip):
        return Note(*where, item.reason)
    if item.kind != "gap":
        return Note(*where, "language")
    start = float(batch.arrivals[index]) if item.time is None else item.time
    return Note(*where, item.text[:MAX_NAME], (start, max(start, item.until or start)))
