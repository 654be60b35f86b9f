"""A campaign's sheets as workers hold them: codes by pseudonym, with no id, handle or post."""

from collections import defaultdict
from collections.abc import Sequence
from enum import IntEnum
from pathlib import Path

import numpy as np
from msgspec import Struct
from msgspec.structs import replace
from xxhash import xxh3_64_intdigest

from ...models.campaign.schema import Campaign
from ...models.primitives import codec
from ...models.primitives.arrays import Floats
from ...models.primitives.errors import InputError
from ..ingest.pseudonyms import Pseudonyms
from .codes import Code, Label
from .reader import Row, Sheet, read_sheet
from .stamps import Design, post_fingerprints


class Answer(IntEnum):
    """How far the coders got with a drawn account. Of two coders' answers, the higher counts."""

    BLANK = 0
    CANT_TELL = 1
    CODED = 2


class DrawnRows(Struct, frozen=True):
    """The rows of one draw, from all the sheets that have it, in the order drawn."""

    design: Design
    sheets: int
    accounts: np.ndarray
    posts: np.ndarray  # See `Key.post`.
    positions: np.ndarray
    answers: np.ndarray


class Codes(Struct, frozen=True):
    """For some pseudonyms, how many coders chose each faction, and then none."""

    keys: np.ndarray  # Sorted.
    counts: np.ndarray

    def of(self, keys: np.ndarray) -> Floats:
        """Return a row for each key, which is all zeros if it has no code."""
        found, counts = np.isin(keys, self.keys), np.zeros((len(keys), self.counts.shape[1]))
        counts[found] = self.counts[np.searchsorted(self.keys, keys[found])]
        return counts


class Sighting(Struct, frozen=True):
    """What one partition holds of the accounts that a codebook names. Counts only."""

    codebook: int  # Its digest.
    accounts: int  # All that the partition has.
    present: np.ndarray  # Draws by answers.
    recognised: np.ndarray  # By draw: the accounts that have the very post that their row names.


class Codebook(Struct, frozen=True):
    """All that the sheets say."""

    sheets: int
    draws: list[DrawnRows]
    by_account: Codes
    by_handle: Codes  # From added rows that give an @handle.
    digest: int = 0

    def names(self, accounts: np.ndarray, handles: np.ndarray) -> np.ndarray:
        """Tell for each post, by its author's pseudonyms, whether it has a code."""
        return np.isin(accounts, self.by_account.keys) | np.isin(handles, self.by_handle.keys)

    def codes(self, rows: np.ndarray) -> Floats:
        """Return the counts for each `ROW`'s author. Those under its id come before a handle's."""
        counts = self.by_account.of(rows["account"])
        return np.where(
            counts.any(axis=1, keepdims=True), counts, self.by_handle.of(rows["handle"])
        )

    def sampled(self, accounts: np.ndarray) -> np.ndarray:
        """Tell which accounts were drawn at random and coded."""
        coded = [draw.accounts[draw.answers == Answer.CODED] for draw in self.draws]
        return np.isin(accounts, np.concatenate([accounts[:0], *coded]))

    def sighting(self, rows: np.ndarray, slots: np.ndarray, accounts: int) -> Sighting:
        """Look for the drawn accounts among the posts in these slots."""
        present, recognised = np.zeros((len(self.draws), len(Answer)), int), []
        for counts, draw in zip(present, self.draws, strict=True):
            posts = rows.take(slots[np.isin(rows["account"][slots], draw.accounts)])
            np.add.at(counts, draw.answers[np.isin(draw.accounts, posts["account"])], 1)
            held = posts["account"] ^ post_fingerprints(posts)
            recognised.append(np.isin(draw.accounts ^ draw.posts, held).sum())
        return Sighting(self.digest, accounts, present, np.array(recognised, int))


def read_sheets(campaign: Campaign) -> list[Sheet]:
    """Read the sheets that a campaign names. A file that is named twice is still one coder's."""
    paths = {Path(name).resolve(): name for name in campaign.sheets}
    if missing := [name for path, name in paths.items() if not path.is_file()]:
        raise InputError(
            f"labels: there is no sheet at {missing[0]}. Check the path, or draw one with "
            "`factionwatch sample`."
        )
    return [read_sheet(name, campaign.faction_names) for name in paths.values()]


def codebook_of(sheets: Sequence[Sheet], pseudonyms: Pseudonyms) -> Codebook | None:
    """Put sheets under pseudonyms, or return None if there is no sheet."""
    if not sheets:
        return None
    classes = [*sheets[0].factions, Code.NONE]
    coded = [r for sheet in sheets for r in (*sheet.drawn, *sheet.added) if r.label in classes]

    def codes(rows: list[Row], keys: np.ndarray) -> Codes:
        keys, place = np.unique(keys, return_inverse=True)
        counts = np.zeros((len(keys), len(classes)))
        np.add.at(counts, (place, np.array([classes.index(row.label) for row in rows], int)), 1)
        return Codes(keys, counts)

    named = [row for row in coded if _is_handle(row)]
    others = [row for row in coded if not _is_handle(row)]
    draws = defaultdict(list)
    for sheet in sheets:
        if design := sheet.design:
            draws[design.draw, design.population, design.topic].append(sheet)
    codebook = Codebook(
        sheets=len(sheets),
        draws=[_drawn_rows(draws[key], pseudonyms) for key in sorted(draws)],
        by_account=codes(others, pseudonyms.accounts(row.account for row in others)),
        by_handle=codes(named, pseudonyms.handles(row.account for row in named)),
    )
    return replace(codebook, digest=xxh3_64_intdigest(codec.encode(codebook)))


def _is_handle(row: Row) -> bool:
    return row.account[0] == "@" and not row.drawn


def _drawn_rows(sheets: list[Sheet], pseudonyms: Pseudonyms) -> DrawnRows:
    lesser: dict[Label, Answer] = {Code.BLANK: Answer.BLANK, Code.CANT_TELL: Answer.CANT_TELL}
    answered = [
        (lesser.get(r.label, Answer.CODED), r.key) for s in sheets for r in s.drawn if r.key
    ]
    best = {key.account: (answer, key) for answer, key in sorted(answered, key=lambda p: p[0])}
    answers, keys = zip(*sorted(best.values(), key=lambda pair: pair[1].position), strict=True)
    return DrawnRows(
        design=max((sheet.design for sheet in sheets if sheet.design), key=lambda d: d.size),
        sheets=len(sheets),
        accounts=pseudonyms.accounts(key.account for key in keys),
        posts=np.array([key.post for key in keys], np.uint64),
        positions=np.array([key.position for key in keys]),
        answers=np.array(answers),
    )
