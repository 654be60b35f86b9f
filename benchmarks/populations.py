"""Builds populations with known factions out of politicians' labelled posts."""

import gzip
import json
import random
from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Self


@dataclass(frozen=True)
class Account:
    faction: str | None
    texts: tuple[str, ...]
    day: int = 0

    def plus(self, *texts: str) -> Self:
        return replace(self, texts=self.texts + texts)


@cache
def timelines(archive: Path) -> dict[str, dict[str, list[str]]]:
    """Texts by party and by author."""
    parties: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for line in gzip.decompress(archive.read_bytes()).splitlines():
        post = json.loads(line)
        parties[post["label"]][post["author"]].append(post["text"])
    return parties


class Maker:
    def __init__(self, archive: Path, seed: int) -> None:
        self._parties = timelines(archive)
        self._random = random.Random(seed)

    def writers(self, sizes: dict[str, int], mean_posts: float = 8) -> list[Account]:
        """Each account is a run of one author's posts. No post is used twice."""
        accounts = []
        for party, size in sizes.items():
            runs = []
            for texts in self._parties[party].values():
                end = 0
                while (start := end) < len(texts):
                    end += 1 + round(self._random.lognormvariate(-0.72, 1.2) * (mean_posts - 1))
                    runs.append(Account(party, tuple(texts[start:end])))
            accounts += self._random.sample(runs, size)
        return accounts

    def reposters(self, sizes: dict[str, int]) -> list[Account]:
        """Accounts of one or two posts, most of them reposts, and a few of those of opponents."""
        reposts = {party: self._reposts(party) for party in sizes}

        def repost(party: str) -> str:
            texts = reposts[
                self._random.choice(list(sizes)) if self._random.random() < 0.1 else party
            ]
            return texts[int(len(texts) * self._random.random() ** 4)]  # A few go viral.

        return [
            replace(a, texts=tuple(repost(party) if self._chance(0.7) else t for t in a.texts))
            for party, size in sizes.items()
            for a in self.writers({party: size}, mean_posts=2)
        ]

    def bystanders(self, count: int, words: tuple[str, ...]) -> list[Account]:
        """Accounts of no faction, which post every party's small talk."""
        texts = [text for party in self._parties for text in self._texts(party)]
        chat = [text for text in texts if any(word in text.lower() for word in words)]
        return [Account(None, tuple(self._random.sample(chat, 3))) for _ in range(count)]

    def hijacked(self, accounts: list[Account], seed: str, by: str, rate: float) -> list[Account]:
        return [
            replace(a, texts=(f"{a.texts[0]} {seed}", *a.texts[1:]))
            if a.faction == by and self._chance(rate)
            else a
            for a in accounts
        ]

    def with_viral_text(self, accounts: list[Account], party: str) -> list[Account]:
        """A third of all accounts repost one text, and so do half as many new ones."""
        text = next(text for text in self._reposts(party) if "#" not in text and len(text) > 150)
        strangers = [Account(None, (text,))] * (len(accounts) // 2)
        return [a.plus(text) if self._chance(1 / 3) else a for a in accounts] + strangers

    def flooder(self, party: str, posts: int) -> Account:
        return Account(party, tuple(self._random.choices(self._texts(party), k=posts)))

    def _texts(self, party: str) -> list[str]:
        return [text for texts in self._parties[party].values() for text in texts]

    def _reposts(self, party: str) -> list[str]:
        authors = self._parties[party].items()
        reposts = [f"RT @{author}: {text}" for author, texts in authors for text in texts]
        self._random.shuffle(reposts)
        return reposts

    def _chance(self, probability: float) -> bool:
        return self._random.random() < probability
