"""The labelled posts of an archive, each once."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from msgspec import Struct

from ...models.primitives.errors import InputError
from ...models.primitives.memo import Memo
from ...models.text.tokens import fold
from ...streams.ingest.events import Event, Skip

LEAST_POSTS = 5  # For a class: four to learn from, and one to test.
MAX_CLASSES = 100


class RowCounts(Struct):
    """What became of the rows read."""

    read: int = 0
    unlabelled: int = 0
    no_text: int = 0
    repeated: int = 0  # Copies, earlier versions and deleted posts.
    rare_class: int = 0


@dataclass(frozen=True)
class Labelled:
    """Posts and their classes."""

    posts: list[Event]  # In an order that does not depend on the file's.
    labels: np.ndarray  # Positions in `classes`.
    classes: list[str]
    rows: RowCounts
    skipped: dict[str, int]  # Records that gave no post, by reason.


def label_key(label: str) -> str:
    """Give the form in which labels are compared."""
    return fold(label.strip())


def read_labelled(batches: Iterable[list[Event | Skip]], column: str) -> Labelled:
    """Gather the posts that have a text and a label."""
    rows, keys, skipped = RowCounts(), Memo(label_key), Counter[str]()
    held: dict[tuple[str, str], dict[str, Event]] = defaultdict(dict)
    removed: set[tuple[str, str | None]] = set()
    for event in (item for batch in batches for item in batch):
        if isinstance(event, Skip):
            skipped[event.reason] += 1
        elif event.kind in ("delete", "close"):
            removed.add((event.author, event.id if event.kind == "delete" else None))
        elif event.kind == "post":
            rows.read += 1
            if not (key := keys[event.label]):
                rows.unlabelled += 1
            elif not event.text.strip():
                rows.no_text += 1
            else:
                # A file with no ids may give one text two labels, and both are examples.
                versions = held[event.author, event.id]
                versions[key] = min(versions.get(key, event), event, key=_precedence)
    posts = [
        post
        for (author, id), versions in sorted(held.items())
        if (author, id) not in removed and (author, None) not in removed
        for _, post in sorted(versions.items())
    ]
    rows.repeated = rows.read - rows.unlabelled - rows.no_text - len(posts)
    classes = _classes(Counter(post.label.strip() for post in posts), rows, column)
    numbers = {label_key(name): number for number, name in enumerate(classes)}
    kept = [post for post in posts if keys[post.label] in numbers]
    rows.rare_class = len(posts) - len(kept)
    labels = np.array([numbers[keys[post.label]] for post in kept])
    return Labelled(kept, labels, classes, rows, dict(skipped))


def _precedence(event: Event) -> tuple[int, float, str]:
    return -event.version, np.inf if event.time is None else event.time, event.text


def _classes(spellings: Counter[str], rows: RowCounts, column: str) -> list[str]:
    """Labels that differ only in case or accents are one class, under its commonest spelling."""
    sizes, names = Counter[str](), {}
    for spelling, count in sorted(spellings.items(), key=lambda item: (-item[1], item[0])):
        sizes[names.setdefault(label_key(spelling), spelling)] += count
    if not sizes:
        raise InputError(
            f"No row has both a text and a label in {column!r}. Name the column with --label."
        )
    if len(sizes) == 1:
        raise InputError(
            f"{column!r} has only one class, {next(iter(sizes))[:40]!r}. "
            "Add examples of at least one other."
        )
    classes = sorted(name for name, size in sizes.items() if size >= LEAST_POSTS)
    if len(classes) < 2:
        repeats = f", after leaving out {rows.repeated:,} repeats" if rows.repeated else ""
        raise InputError(
            f"Too few rows: {sizes.total():,} labelled posts in {len(sizes):,} classes{repeats}. "
            f"Give at least {LEAST_POSTS} posts for each of two classes, and check --label."
        )
    if len(classes) > MAX_CLASSES:
        raise InputError(
            f"{column!r} has {len(classes):,} classes, and the limit is {MAX_CLASSES}. "
            "Check --label, or merge some."
        )
    return classes
