"""Divides labelled posts into those to learn from and those to be tested on."""

from dataclasses import dataclass

import numpy as np

from ...models.primitives.arrays import Floats, distinct
from ...models.primitives.errors import InputError
from ...models.supervised.folds import held_out, number_groups
from ...streams.pages.wording import losses
from .fair_sample import fair_sample
from .gathering import Posts, RowCounts
from .keys import post_keys
from .labelled import Labelled

NOTABLE_COPIES = 0.01  # Of the test posts. Fewer can add no more than a point to the accuracy.


@dataclass(frozen=True)
class Division:
    """The two parts, and what became of the other rows."""

    split: str
    fraction: float
    classes: list[str]
    train: Posts
    test: Posts
    stands_for: Floats  # By class: the posts of the training part for each one in `train`.
    copied: np.ndarray  # Which test posts have the text of one in `train`, if notably many do.
    named: bool  # Whether any post names its author.
    rows: RowCounts
    skipped: dict[str, int]
    not_sampled: int
    not_tested: int
    notes: list[str]


def divide(data: Labelled, asked: str | None, fraction: float, characters: float) -> Division:
    """Hold out a `fraction` of the authors or posts, and learn from at most `characters`."""
    posts, named = data.posts.table, bool(data.posts.table["named"].any())
    split, held, notes = _hold_out(posts, named, asked, fraction)
    notes += losses(data.skipped) + _left_out(data.rows)
    rest, labels = np.flatnonzero(~held), posts["label"][~held]
    authors = posts["author"][rest]
    draws = post_keys(authors, posts["id"][rest])
    train = data.posts.take(
        rest[fair_sample(labels, authors, draws, posts["length"][rest], characters)]
    )
    if not_sampled := len(rest) - len(train):
        notes.append(
            f"It learned from a sample of {len(train):,} of the {len(rest):,} training posts, to "
            "bound its memory. --max-text raises the limit."
        )
    test = data.posts.take(held)
    copied = np.isin(test.table["text"], distinct(train.table["text"]))
    copied &= copied.mean() > NOTABLE_COPIES
    # Another author's copy is a fair test of a new author. A copy of a row is no test at all.
    if split == "posts" and copied.any() and len(distinct(test.table["label"][~copied])) >= 2:
        notes.append(f"{copied.sum():,} held-out posts repeat a training text, so were not tested.")
        test, copied = test.take(~copied), copied[~copied]
    stands_for = np.bincount(labels) / np.bincount(train.table["label"])
    return Division(
        *(split, fraction, data.classes, train, test, stands_for, copied, named),
        *(data.rows, data.skipped, not_sampled, int(held.sum()) - len(test), notes),
    )


def _hold_out(
    posts: np.ndarray, named: bool, asked: str | None, fraction: float
) -> tuple[str, np.ndarray, list[str]]:
    """Returns the split used, which posts are held out, and notes."""
    labels, notes = posts["label"], []
    if asked == "authors" and not named:
        raise InputError(
            "--split authors: the file names no authors. Name their column with "
            "--column author=NAME, or use --split posts."
        )
    if named and asked != "posts":
        test = held_out(number_groups(posts["author"]), labels, fraction)
        if _usable(labels, test):
            return "authors", test, notes
        if asked:
            raise InputError(
                "--split authors: too few authors to hold some out. Two classes need at least "
                "two each. Use --split posts."
            )
        notes.append("There are too few authors to hold some out, so posts were split instead.")
    test = held_out(number_groups(posts["id"]), labels, fraction)
    if not _usable(labels, test):
        raise InputError("Too few rows to hold some out: most share an id. Check the id column.")
    return "posts", test, notes


def _usable(labels: np.ndarray, test: np.ndarray) -> bool:
    return len(distinct(labels[test])) >= 2 and len(distinct(labels[~test])) > labels.max()


def _left_out(rows: RowCounts) -> list[str]:
    notes = []
    if rows.unlabelled:
        notes.append(f"{rows.unlabelled:,} rows with an empty label were left out.")
    if rows.rare_class:
        notes.append(f"{rows.rare_class:,} posts were left out, as their classes are too small.")
    return notes
