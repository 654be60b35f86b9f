"""Holds labelled rows as a few numbers each, while their text waits on disk."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from msgspec import Struct

from ...models.primitives.arrays import Indices, run_starts
from ...models.primitives.memo import Memo
from ...models.text.tokens import fold
from ...streams.ingest.events import Event, Skip
from ..archives.pieces import Pieces
from .keys import Keys, last_of_each, post_keys, text_keys

PIECE = 4000  # Posts whose text is read back at once.

# A post with no author counts as its own. `label` numbers spellings at first, and later classes.
POST = np.dtype(
    [
        *((name, "<u8") for name in ("author", "id", "text")),  # Hashes.
        *((name, "<i4") for name in ("piece", "label", "length")),
        ("place", "<i2"),  # In its piece.
        ("named", "?"),
    ]
)
_AGE = np.dtype([("version", "<i8"), ("earliness", "<f8")])


class RowCounts(Struct):
    """What became of the rows read."""

    read: int = 0
    unlabelled: int = 0
    no_text: int = 0
    repeated: int = 0  # Copies, earlier versions and deleted posts.
    rare_class: int = 0


@dataclass(frozen=True)
class Posts:
    """Some posts, in an order that does not depend on the file's."""

    table: np.ndarray  # A `POST` for each.
    spool: Pieces[tuple[list[str], list[str]]]

    def __len__(self) -> int:
        return len(self.table)

    def take(self, chosen: np.ndarray) -> Posts:
        """Return only the chosen posts."""
        return Posts(self.table[chosen], self.spool)

    def read(self) -> Iterator[tuple[Indices, list[str], list[str]]]:
        """Yield all the posts, some at a time: their places, authors with ids, and texts."""
        order = np.argsort(self.table["piece"], kind="stable")
        for places in np.split(order, run_starts(self.table["piece"][order]))[1:]:
            names, texts = self.spool[int(self.table["piece"][places[0]])]
            inside = self.table["place"][places].tolist()
            yield places, [names[at] for at in inside], [texts[at] for at in inside]


def label_key(label: str) -> str:
    """Give the form in which labels are compared."""
    return fold(label.strip())


class Gathered:
    """Every labelled row that was read, and every delete and close."""

    def __init__(self) -> None:
        self.rows, self.skipped, self.spellings = RowCounts(), Counter[str](), dict[str, int]()
        self.spool, self._pieces = Pieces(tuple[list[str], list[str]]), 0
        self._keys = Memo(label_key)
        self._table, self._ages, self._deleted, self._closed = (bytearray() for _ in range(4))

    def add(self, batch: list[Event | Skip]) -> None:
        """Take in a batch."""
        self.skipped.update(item.reason for item in batch if isinstance(item, Skip))
        events = [item for item in batch if isinstance(item, Event)]
        self._closed += text_keys(e.author for e in events if e.kind == "close").tobytes()
        self._deleted += post_keys(
            *_identities([e for e in events if e.kind == "delete"])
        ).tobytes()
        posts = [event for event in events if event.kind == "post"]
        labelled = [post for post in posts if self._keys[post.label]]
        usable = [post for post in labelled if post.text.strip()]
        self.rows.read += len(posts)
        self.rows.unlabelled += len(posts) - len(labelled)
        self.rows.no_text += len(labelled) - len(usable)
        for start in range(0, len(usable), PIECE):
            self._store(usable[start : start + PIECE])

    def each_once(self) -> np.ndarray:
        """Keep the earliest copy of each post's highest version, unless it was removed."""
        table, ages = np.frombuffer(self._table, POST), np.frombuffer(self._ages, _AGE)
        self._table = self._ages = bytearray()
        keys, versions = post_keys(table["author"], table["id"]), ages["version"]
        wanted = ~np.isin(keys, np.frombuffer(self._deleted, np.uint64))
        wanted &= ~np.isin(table["author"], np.frombuffer(self._closed, np.uint64))
        if versions.any():
            newest = last_of_each(keys, versions)
            wanted &= versions == versions[newest][keys[newest].searchsorted(keys)]
        # A file with no ids may give one text two labels, and both are examples.
        keys += text_keys(map(label_key, self.spellings))[table["label"]]
        spelled = text_keys(self.spellings).astype(np.uint32)[table["label"]]
        best = last_of_each(keys, wanted, ages["earliness"], table["text"], spelled)
        del keys, versions, ages, spelled
        return table[best[wanted[best]]]

    def _store(self, posts: list[Event]) -> None:
        table, ages = np.empty(len(posts), POST), np.empty(len(posts), _AGE)
        texts, spellings = [post.text for post in posts], self.spellings
        table["author"], table["id"] = _identities(posts)
        table["text"], table["length"] = text_keys(texts), list(map(len, texts))
        table["piece"], table["place"] = self._pieces, np.arange(len(posts))
        table["label"] = [spellings.setdefault(p.label.strip(), len(spellings)) for p in posts]
        table["named"] = [bool(post.author) for post in posts]
        ages["version"] = [post.version for post in posts]
        ages["earliness"] = [-np.inf if post.time is None else -post.time for post in posts]
        self.spool.append(([f"{post.author}\0{post.id}" for post in posts], texts))
        self._pieces += 1
        self._table += table.tobytes()
        self._ages += ages.tobytes()


def _identities(events: list[Event]) -> tuple[Keys, Keys]:
    authors = [event.author or f"\0{event.id}" for event in events]
    return text_keys(authors), text_keys([event.id for event in events])
