"""Made-up accounts with known factions, as a training sample."""

import random
import zlib
from dataclasses import dataclass

import numpy as np

from factionwatch.models.campaign.schema import Campaign, Faction
from factionwatch.models.discovery.judged import Judged
from factionwatch.models.methods import featurizer_of, method_of
from factionwatch.models.methods.sample import Sample

TREES = ("oak", "elm", "ash", "fir", "yew", "box")
COMMON = [f"word{number}" for number in range(300)]


def campaign_of(count=2, **settings):
    factions = {tree: Faction((f"#vote{tree}", f"#go{tree}")) for tree in TREES[:count]}
    settings = {"method": "accounts", "factions": factions} | settings
    return Campaign(name="Trees", languages=("en",), **settings)


def crowd(sizes, seed_rates=None, loyalty=0.8, seed=0, posts=(1, 2, 3, 5, 10)):
    """(faction, texts) for each account. Slogans are mostly its own faction's, else anyone's."""
    chance, accounts = random.Random(seed), []

    def text(tree, rate):
        words = chance.choices(COMMON, k=8)
        for _ in range(chance.randint(0, 3)):
            side = tree if chance.random() < loyalty else chance.choice(TREES[: len(sizes)])
            words.append(f"{side}{chance.randrange(20)}" if chance.random() < 0.9 else f"#{side}s")
        if chance.random() < rate:
            words.append(chance.choice([f"#vote{tree}", f"#go{tree}"]))
        return " ".join(words)

    for number, size in enumerate(sizes):
        rate = seed_rates[number] if seed_rates else 0.06
        for _ in range(size):
            accounts.append(
                (number, [text(TREES[number], rate) for _ in range(chance.choice(posts))])
            )
    chance.shuffle(accounts)
    return accounts


def sample_of(campaign, accounts):
    featurizer = featurizer_of(campaign)
    term_sets = featurizer.term_sets([text for _, texts in accounts for text in texts])
    account = np.repeat(np.arange(len(accounts)), [len(texts) for _, texts in accounts])
    account_hash = np.array(
        [zlib.crc32(b"%d" % n) % 2**16 for n in range(len(accounts))], np.uint16
    )
    return Sample(term_sets, account, account_hash, np.ones(len(accounts)), featurizer.names)


@dataclass
class Trained:
    campaign: Campaign
    accounts: list

    def __post_init__(self):
        self.sample, method = sample_of(self.campaign, self.accounts), method_of(self.campaign)
        self.learned, self.findings = method.train(self.campaign, self.sample)
        self.model = method.build(self.campaign, self.learned)

    def verdicts(self, accounts=None):
        sample = sample_of(self.campaign, accounts) if accounts else self.sample
        return Judged.by(self.model, sample).verdicts()

    def estimate(self, accounts=None):
        """Shares, lows and highs, of the accounts trained on or of others."""
        found = self.model.estimate(self.verdicts(accounts).ballots.sum(axis=0, keepdims=True))
        return found.share[0], found.low[0], found.high[0]
