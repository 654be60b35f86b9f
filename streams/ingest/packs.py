"""Intake's stage: filters events, gives them pseudonyms, and packs them by account."""

from collections.abc import Iterator, Sequence

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray
from xxhash import xxh32_intdigest

from ...models.campaign.schema import Campaign
from ...models.places.regions import NOWHERE, Locator
from ...models.primitives.memo import Memo
from ...models.text.language import language_code
from .events import Event, Skip
from .pseudonyms import Pseudonyms
from .rows import ACCOUNT_HASH, POST_HASH, ROW, RowKind

BATCH_ITEMS = 10_000  # Enough to make the fixed cost of each pack small.
# These keep a pack, and the ledger entry made from it, well under the topics' message limit.
PACK_CHARACTERS = 600_000
ROW_CHARACTERS = 40
PACK_NOTES = 20_000
MAX_NAME = 200

_KINDS = {"post": RowKind.POST, "delete": RowKind.DELETE, "close": RowKind.CLOSE}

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
    def of_notes(cls, notes: list[Note]) -> "Pack":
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
        languages = self._languages
        kept = np.array(
            [
                type(item) is Event
                and (
                    languages[item.lang] is not None if item.kind == "post" else item.kind != "gap"
                )
                for item in batch.items
            ],
            bool,
        )
        if kept.any():
            yield from self._pack_events(batch, np.flatnonzero(kept))
        notes = [_note(batch, index) for index in np.flatnonzero(~kept).tolist()]
        for start in range(0, len(notes), PACK_NOTES):
            yield 0, Pack.of_notes(notes[start : start + PACK_NOTES])

    def _pack_events(self, batch: Batch, kept: np.ndarray) -> Iterator[tuple[int, Pack]]:
        events: list[Event] = [batch.items[index] for index in kept.tolist()]  # pyright: ignore
        rows = self._rows(events)
        rows["arrived"] = batch.arrivals[kept]
        texts = np.array([event.text for event in events], object)
        texts[rows["kind"] != RowKind.POST] = ""
        sources = np.array([event.repost_handle[:MAX_NAME] for event in events], object)
        languages = np.array([self._languages[event.lang] or "" for event in events], object)
        rows["digest"] = self._digests(events, languages, sources)
        sizes = ROW_CHARACTERS + _lengths(texts) + _lengths(sources)
        partitions = rows["account"] % np.uint64(self._partitions)
        for partition in np.unique(partitions).tolist():
            members = np.flatnonzero(partitions == partition)
            cuts = np.flatnonzero(np.diff(np.cumsum(sizes[members]) // PACK_CHARACTERS)) + 1
            for part in np.split(members, cuts):
                where = batch.origins[kept[part]], batch.positions[kept[part]]
                words = (column[part].tolist() for column in (texts, languages, sources))
                yield partition, Pack(rows.take(part), *where, *words)

    def _rows(self, events: list[Event]) -> np.ndarray:
        authors = [event.author for event in events]
        ids = ["" if event.kind == "close" else event.id for event in events]
        rows = np.zeros(len(events), ROW)
        rows["kind"] = bytearray([_KINDS[event.kind] for event in events])
        rows["account"] = self._pseudonyms.accounts(authors)
        rows["key"] = self._pseudonyms.posts(ids, rows["account"])
        rows["handle"] = self._pseudonyms.handles([e.handle or e.author for e in events])
        rows["version"] = [event.version for event in events]
        rows["time"] = [np.inf if event.time is None else event.time for event in events]
        rows[ACCOUNT_HASH], rows[POST_HASH] = _hashes(authors) >> 16, _hashes(ids) >> 16
        rows["copies"] = rows["kind"] == RowKind.POST
        regions = self._regions
        rows["region"] = NOWHERE if regions is None else [regions[e.location] for e in events]
        return rows

    def _digests(self, events: list[Event], languages: np.ndarray, sources: np.ndarray) -> Hashes:
        """Copies whose terms differ must differ here, or the first to arrive would win."""
        digests = _hashes([event.text for event in events])
        unusual = (languages != self._usual[0]) & (languages != self._usual[-1])
        digests[unusual] ^= _hashes(languages[unusual].tolist())
        reposts = sources != ""
        digests[reposts] += _hashes(sources[reposts].tolist())
        return digests

    def _language(self, tags: str) -> str | None:
        """The post's language, "" if it is unknown, or None if the campaign leaves it out."""
        codes = [code for tag in tags.split(",") if (code := language_code(tag))]
        if not codes:
            return ""
        return next((code for code in codes if not self._wanted or code in self._wanted), None)


def _lengths(texts: np.ndarray) -> np.ndarray:
    return np.fromiter(map(len, texts.tolist()), np.intp, len(texts))


def _hashes(texts: list[str]) -> Hashes:
    return np.fromiter(map(xxh32_intdigest, map(str.encode, texts)), np.uint32, len(texts))


def _note(batch: Batch, index: int) -> Note:
    item, where = batch.items[index], (int(batch.origins[index]), int(batch.positions[index]))
    if isinstance(item, Skip):
        return Note(*where, item.reason)
    if item.kind != "gap":
        return Note(*where, "language")
    start = float(batch.arrivals[index]) if item.time is None else item.time
    return Note(*where, item.text[:MAX_NAME], (start, max(start, item.until or start)))
