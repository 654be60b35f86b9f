"""Campaigns with known answers, drawn at random from archives whose accounts have labels.

Nobody picks the seeds or the mix. Seeds are drawn from the hashtags that mostly one faction uses,
as a person who knew the debate might choose them.
"""

import gzip
import json
import random
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from factionwatch.models.campaign.schema import Campaign, Faction
from factionwatch.models.features.featurizer import Featurizer
from factionwatch.models.methods.sample import Sample
from factionwatch.models.text.tokens import tokenize

NONE = "none"
FEWEST_USERS = 6
Account = tuple[str, list[str]]  # Its label, and its posts.


@dataclass(frozen=True)
class Archive:
    """A file of JSON lines with `author`, `text` and `label`."""

    name: str
    language: str
    factions: tuple[str, ...]
    politicians: bool = False  # They are few and post much, so each is cut into many accounts.


ARCHIVES = (
    Archive("brexit-2016", "en", ("leave", "remain")),
    Archive("catalonia-2019", "es", ("favor", "against")),
    Archive("vaccines-es", "es", ("favor", "against")),
    Archive("us-2024", "en", ("right", "left")),
    Archive("us-congress-2022", "en", ("Democrat", "Republican"), politicians=True),
    Archive("es-congress-2021", "es", ("Vox", "PP", "PSOE", "Podemos"), politicians=True),
)
OFF_TOPIC = Archive("off-topic", "en", ())


@dataclass(frozen=True)
class Scenario:
    """A campaign, and accounts whose factions are known."""

    archive: Archive
    campaign: Campaign
    accounts: list[Account]

    def sample(self) -> Sample:
        """Return all the accounts as a training sample, in their order."""
        texts = [text for _, posts in self.accounts for text in posts]
        count, sizes = len(self.accounts), [len(posts) for _, posts in self.accounts]
        return Sample(
            term_sets=Featurizer(self.campaign).term_sets(texts),
            account=np.repeat(np.arange(count), sizes),
            account_hash=np.random.default_rng(0).integers(2**16, size=count, dtype=np.uint16),
            weight=np.ones(count),
            names={},
        )


def scenarios(folder: Path, archive: Archive, draws: range, each: int = 0) -> Iterator[Scenario]:
    """Yield one scenario for each draw. If `each` is given, a faction has that many seeds.

    Even draws keep the archive's own mix of factions. Every third adds off-topic accounts, from a
    tenth as many as the others to three times as many.
    """
    for draw in draws:
        rng = random.Random(f"{archive.name} {draw}")
        accounts = _accounts(folder, archive)
        if archive.politicians:
            accounts = _cut(accounts, rng)
        seeds = {}
        while not seeds:
            mixed = _mixed(accounts, archive, rng) if draw % 2 else accounts
            seeds = _seeds(mixed, archive, rng, each)
        factions = {name: Faction(tags) for name, tags in seeds.items()}
        campaign = Campaign(name="Test", languages=(archive.language,), factions=factions)
        if draw % 3 == 2:
            idle = _accounts(folder, OFF_TOPIC)
            count = min(len(idle), round(len(mixed) * 30 ** rng.random() / 10))
            mixed = mixed + [(OFF_TOPIC.name, posts) for _, posts in rng.sample(idle, count)]
        yield Scenario(archive, campaign, mixed)


@cache
def _accounts(folder: Path, archive: Archive) -> list[Account]:
    texts = defaultdict(list)
    for line in gzip.decompress((folder / f"{archive.name}.jsonl.gz").read_bytes()).splitlines():
        post = json.loads(line)
        if post.get("label") in (*archive.factions, NONE):
            texts[post["label"], post["author"]].append(post["text"])
    return [(label, posts) for (label, _), posts in texts.items()]


def _cut(accounts: list[Account], rng: random.Random) -> list[Account]:
    """Cut timelines into runs of about six posts, and keep up to 3,000 of those."""
    runs = []
    for label, texts in accounts:
        end = 0
        while (start := end) < len(texts):
            end += 1 + round(5 * rng.lognormvariate(-0.72, 1.2))
            runs.append((label, texts[start:end]))
    return rng.sample(runs, min(len(runs), 3000))


def _mixed(accounts: list[Account], archive: Archive, rng: random.Random) -> list[Account]:
    """Drop partisans at random, until no faction is over four times the size of another."""
    sizes = Counter(label for label, _ in accounts)
    rates = {name: 4 ** rng.random() / sizes[name] for name in archive.factions}
    most = max(rates.values())
    return [account for account in accounts if rng.random() < rates.get(account[0], most) / most]


def _seeds(
    accounts: list[Account], archive: Archive, rng: random.Random, each: int
) -> dict[str, tuple]:
    """Draw up to `each` hashtags for a faction, or four. The result is empty if one has none.

    With `each`, half of the campaigns favour the popular hashtags less, and so take in more that
    have a following of their own.
    """
    sizes, users = Counter(label for label, _ in accounts), defaultdict(Counter)
    for label, texts in accounts:
        for tag in sorted({t for text in texts for t in _hashtags(text)}):
            users[tag][label] += 1
    seeds, power = {}, rng.randint(1, 2) if each else 2
    for name in archive.factions:
        fitting = {
            tag: count[name]
            for tag, count in users.items()
            if count[name] >= max(FEWEST_USERS, count.total() / 2)
            and all(count[name] / sizes[name] > 3 * count[f] / sizes[f] for f in sizes if f != name)
        }
        if not fitting:
            return {}
        weights = {tag: count**power for tag, count in fitting.items()}
        if each:
            tags = sorted(weights, key=lambda tag: rng.expovariate(weights[tag]))[:each]
        else:
            tags = set(rng.choices(list(weights), list(weights.values()), k=rng.randint(2, 4)))
        seeds[name] = tuple(sorted(tags))
    return seeds


@cache
def _hashtags(text: str) -> list[str]:
    return [token for token in tokenize(text) if token[0] == "#"] if "#" in text else []
