"""The labelled posts of an archive, each once."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from ...models.primitives.errors import InputError
from ...streams.ingest.events import Event, Skip
from .gathering import Gathered, Posts, RowCounts, label_key

NONE = "none"  # The label of what backs no faction.
LEAST_POSTS = 5  # For a class: four to learn from, and one to test.
MAX_CLASSES = 100
MAX_SPELLINGS = 100_000  # Far more than classes can have, even with many stray labels.


@dataclass(frozen=True)
class Labelled:
    """Posts and their classes."""

    posts: Posts
    classes: list[str]
    rows: RowCounts
    skipped: dict[str, int]  # Records that gave no post, by reason.


def read_labelled(batches: Iterable[list[Event | Skip]], column: str) -> Labelled:
    """Gather the posts that have a text and a label."""
    gathered = Gathered()
    for batch in batches:
        gathered.add(batch)
        if len(gathered.spellings) > MAX_SPELLINGS:
            raise _too_many(column, f"over {MAX_SPELLINGS:,}")
    table, rows, spellings = gathered.each_once(), gathered.rows, list(gathered.spellings)
    rows.repeated = rows.read - rows.unlabelled - rows.no_text - len(table)
    uses = np.bincount(table["label"], minlength=len(spellings)).tolist()
    classes = _classes(+Counter(dict(zip(spellings, uses, strict=True))), rows, column)
    numbers = {label_key(name): number for number, name in enumerate(classes)}
    table["label"] = np.array([numbers.get(label_key(s), -1) for s in spellings])[table["label"]]
    rows.rare_class = int((table["label"] < 0).sum())
    posts = Posts(table[table["label"] >= 0] if rows.rare_class else table, gathered.spool)
    return Labelled(posts, classes, rows, dict(gathered.skipped))


def _too_many(column: str, count: str) -> InputError:
    return InputError(
        f"{column!r} has {count} classes, and the limit is {MAX_CLASSES}. "
        "Check --label, or merge some."
    )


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
        raise _too_many(column, f"{len(classes):,}")
    return classes
