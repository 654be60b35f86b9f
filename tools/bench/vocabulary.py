"""The words, hashtags, names and places of the made-up load. New ones never stop arriving."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute

from ..demo.simulation import PLACES, SEEDS, SLOGANS, SYLLABLES

compute: Any = pyarrow.compute  # Its functions are made at run time.

_SPELT = 2**15  # Rarer words are two of these joined.
_ENDINGS = ["", "", "", "", "n", "r", "t", "s", "s", "ing", "ed", "ly", "er", "tion", "ness"]
_COMMON = (
    "the to a and of is in for you on that i it this bridge ferry with are be not we he have at "
    "will was they vote about what all has his but so just who by if from she no people our as "
    "can out up do my your now like more her an how why get or when don't it's &amp; - 2 10"
)
_EMOJI = "😂 🔥 👍 🙏 ❤️ 😡 🤔 👏🏽 🌉 ⛴️ 😂😂😂 🇮🇲 🤦‍♀️ 💯 👀 🎉"
_MARKS = [",", ",", ",", ",", ".", ".", ".", ".", "!", "?", ":", "...", "!!", "’s", '"', ".\n"]
_KINDS = {"common": 40, "word": 45, "hashtag": 6, "mention": 3.5, "slogan": 4.5, "seed": 0.5}
_KINDS["emoji"] = 100 - sum(_KINDS.values())  # In each hundred chunks.


def long_tail(random: np.random.Generator, count: int, head: float, decay: float) -> np.ndarray:
    """Draw ranks by Zipf and Mandelbrot's law, with no last rank.

    Distinct ranks grow as the draws to the power 1 / (1 + decay), which is Heaps' law.
    """
    ranks = head * random.pareto(decay, count)
    return np.where(ranks < 2**40, ranks, random.integers(2**39, 2**40, count)).astype(np.int64)


def join(*parts: pa.Array | str) -> pa.Array:
    """Join columns of text, row by row."""
    return compute.binary_join_element_wise(*parts, "")


class Vocabulary:
    """Spells the things that ranks stand for. A chunk is what stands between two spaces."""

    def __init__(self, random: np.random.Generator) -> None:
        self._random = random
        syllables = random.choice(SYLLABLES, (_SPELT, 3)).tolist()
        endings = random.choice(_ENDINGS, _SPELT).tolist()
        words = [
            "".join(parts[: 2 + (rank > 2000) * (rank % 2)]) + ending
            for rank, (parts, ending) in enumerate(zip(syllables, endings, strict=True))
        ]
        words[40::41] = [word.translate(str.maketrans("eon", "éöñ")) for word in words[40::41]]
        self._words = pa.array([*words, *map(str.capitalize, words), *map(str.upper, words)])
        self._second = pa.array(["", *SYLLABLES, *words])
        self._names = pa.array([word for word in words if word.isascii()])

    def chunks(self, sides: np.ndarray) -> pa.Array:
        """Draw one chunk for each side given: 0 or 1 for a faction, and 2 for none."""
        random, count = self._random, len(sides)
        odds = np.round(np.array(list(_KINDS.values())) * 2).astype(int)
        kinds = np.repeat(np.arange(len(odds), dtype=np.uint8), odds)[
            random.integers(0, 200, count)
        ]
        kinds[(sides == 2) & np.isin(kinds, [4, 5])] = 1  # Slogans and seeds need a side.
        places = [np.flatnonzero(kinds == kind) for kind in range(len(odds))]
        drawn = [self._draw(kind, sides[at]) for kind, at in zip(_KINDS, places, strict=True)]
        order = np.empty(count, np.int64)
        order[np.concatenate(places)] = np.arange(count)
        marks = np.minimum(random.integers(0, 8 * len(_MARKS), count), len(_MARKS))
        return join(pa.concat_arrays(drawn).take(order), pa.array([*_MARKS, ""]).take(marks))

    def handles(self, accounts: np.ndarray) -> pa.Array:
        """Return each account's name."""
        number, name = np.divmod(accounts, len(self._names))
        return join(self._names.take(name), pa.array(number * 10 + name % 10).cast("string"))

    def locations(self, accounts: np.ndarray) -> pa.Array:
        """Return what each account's profile gives as its place: a region, a village or nothing."""
        villages = join(self._words.take(_SPELT + accounts % 4999), ", Brindle")
        return compute.if_else(accounts % 7 < 2, villages, pa.array(PLACES).take(accounts // 7 % 4))

    def _draw(self, kind: str, sides: np.ndarray) -> pa.Array:
        random, count = self._random, len(sides)
        match kind:
            case "word":
                return self._spell(long_tail(random, count, head=420, decay=0.8))
            case "hashtag":
                ranks = long_tail(random, count, head=12, decay=0.55)
                # One hashtag in three belongs to a side.
                return join("#", self._spell(3 * ranks + np.where(ranks % 3, 2, sides)))
            case "mention":
                return join("@", self.handles(long_tail(random, count, head=20, decay=0.35)))
            case "slogan":
                return self._pick([words.split() for words in SLOGANS], sides)
            case "seed":
                return self._pick(SEEDS, sides)
        return self._pick([(_COMMON if kind == "common" else _EMOJI).split()], 0 * sides)

    def _spell(self, ranks: np.ndarray) -> pa.Array:
        second, first = np.divmod(ranks, _SPELT)
        chance = self._random.random(len(ranks))
        case = (chance < 0.25).astype(int) + (chance < 0.03)
        words = self._words.take(first + _SPELT * case)
        return join(words, self._second.take(second % len(self._second)))

    def _pick(self, lists: Sequence[Sequence[str]], which: np.ndarray) -> pa.Array:
        size = len(lists[0])
        ranks = (size * self._random.random(len(which)) ** 2).astype(int)
        return pa.array([word for words in lists for word in words]).take(which * size + ranks)
