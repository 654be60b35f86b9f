"""Makes up accounts and their posts, with a long tail of words, as a real stream has."""

import random
from collections.abc import Sequence
from itertools import accumulate, product
from pathlib import Path

from ...streams.ingest.events import Event

CAMPAIGN_FILE = Path(__file__).with_name("campaign.toml")
FACTIONS = ("Bridge", "Ferry")
CONTEXT = ("referendum", "#brindle", "bridge", "ferry")
SEEDS = (("#buildthebridge", "#votebridge"), ("#savetheferry", "#voteferry"))
_SEED_RATES = (0.06, 0.18)  # One side uses its hashtags more, which misleads a plain count.
SLOGANS = (
    "jobs commute ambulance freight future growth cancelled queues mainland investment reliable "
    "engineers wages #opentheisland #scraptheferry students delays connect modern deliveries "
    "storms opportunity hospital exports timetable",
    "heritage puffins tolls traffic crew quiet debt tradition concrete seals community fishing "
    "lorries #keepbrindlewild #stopthebridge developers saltmarsh overrun peaceful rents "
    "wildlife noise character dunes sailing",
)
_COMMON = (
    "the to and of a is for we in this that our on it island vote people bridge ferry council "
    "today about will #brindle with debate meeting think time they week just plan new year cost "
    "town good really need hall tonight leaflet great question harbour polling bad morning"
)
PLACES = ("Harbourside", "Upper Brindle", "Gull Marsh", "")
_PLACE_ODDS = ((4, 2, 1, 5), (2, 2, 3, 5))
SYLLABLES = [start + end for start in "bdfgklmnprstvz" for end in ("a", "e", "i", "o", "u", "an")]
_NEW_ACCOUNT, _REPOST, _OWN_SLOGAN = 0.25, 0.2, 0.88
_ACTIVE_ACCOUNTS = 600  # In each faction. Most posts come from those who joined lately.


class Simulation:
    """Makes up the posts of two factions' supporters."""

    def __init__(self, seed: int = 0, context: Sequence[str] = ()) -> None:
        """Most posts have one of the `context` words, as in a stream collected by keyword."""
        self._context = context
        self._random = random.Random(seed)
        made_up = ["".join(parts) for parts in product(SYLLABLES, SYLLABLES, "nrlst")]
        self._random.shuffle(made_up)
        self._words = _COMMON.split() + [w for word in made_up for w in (word, word + "ing")]
        self._frequency = list(accumulate(rank**-1.1 for rank in range(2, len(self._words) + 2)))
        self._slogans = [words.split() for words in SLOGANS]
        self._accounts: tuple[list[tuple[str, str]], ...] = ([], [])
        self._popular: tuple[list[Event], ...] = ([], [])
        self._prefix, self._count = f"{seed:x}", 0

    def posts(
        self,
        count: int,
        start: float,
        end: float,
        bridge_share: float,
        loyalty: float | None = None,
    ) -> list[Event]:
        """Return posts spread evenly over the times given, with their true factions as labels.

        `loyalty` is the part of slogans and reposts that are the author's own side's.
        """
        return [
            self._post(
                int(self._random.random() >= bridge_share),
                start + (end - start) * n / count,
                loyalty,
            )
            for n in range(count)
        ]

    def _post(self, side: int, time: float, loyalty: float | None) -> Event:
        chance, accounts, popular = self._random, self._accounts[side], self._popular[side]
        self._count += 1
        post_id = f"{self._prefix}-{self._count}"
        if not accounts or chance.random() < _NEW_ACCOUNT:
            place = chance.choices(PLACES, _PLACE_ODDS[side])[0]
            accounts.append(account := (f"islander_{self._prefix}_{self._count}", place))
            del accounts[:-_ACTIVE_ACCOUNTS]
        else:
            account = chance.choice(accounts)
        post = Event(id=post_id, author=account[0], time=time, lang="en", location=account[1])
        post.label = FACTIONS[side]
        if popular and chance.random() < _REPOST:
            crosses = loyalty is not None and chance.random() > loyalty
            original = chance.choice(self._popular[side ^ crosses] or popular)
            post.text = f"RT @{original.author}: {original.text}"
        else:
            post.text = self._text(side, loyalty or _OWN_SLOGAN)
            if chance.random() < 0.02:
                popular.append(post)
                del popular[:-20]
        return post

    def _text(self, side: int, loyalty: float) -> str:
        chance = self._random
        words = chance.choices(self._words, cum_weights=self._frequency, k=chance.randint(6, 22))
        for _ in range(chance.randint(1, 4)):
            borrowed = chance.random() > loyalty
            words.append(chance.choice(self._slogans[side ^ borrowed]))
        if chance.random() < _SEED_RATES[side]:
            words.append(chance.choice(SEEDS[side]))
        if self._context and chance.random() < 0.9:
            words.append(chance.choice(self._context))
        chance.shuffle(words)
        words[0] = words[0].capitalize()
        words[chance.randrange(len(words))] += ","
        words[-1] += chance.choice(".!?")
        if chance.random() < 0.4:
            words.append(f"https://example.org/{chance.getrandbits(40):x}")
        return " ".join(words)
