"""Makes up the accounts that back nobody: news feeds, everyday chatter, and a brigade."""

import random

from ...streams.ingest.events import Event

NONE, BRIGADE = "none", "brigade"
_NEWS = (
    "council poll turnout debate ballot hearing report survey deadline count officials announce "
    "publish expected results latest update bridge ferry costs plan harbour hall "
    "mayor inquiry funding tender audit minister statement review timetable registration meeting"
)
_CHATTER = (
    "birthday cake weekend football goal puppy garden recipe dinner coffee music gig holiday beach "
    "sleep movie homework shopping shoes haircut cousin wedding pizza gym running laundry novel "
    "painting guitar lunch kitten sunshine picnic biscuits bicycle series finale today good time"
)
_SLOGAN = "Real islanders have had enough, so share this and stand with our crews #voteferry"
_FEEDS = 400


class Bystanders:
    """Posts that would mislead a plain count. Each has its true kind as its label."""

    def __init__(self, seed: int = 0) -> None:
        self._random, self._prefix, self._count = random.Random(seed), f"{seed:x}", 0

    def news(self, time: float) -> Event:
        """Return a headline about the referendum, from one of a few hundred feeds."""
        words = " ".join(self._random.sample(_NEWS.split(), 6))
        text = f"Referendum: {words} https://example.org/{self._random.getrandbits(40):x}"
        return self._post(f"feed_{self._random.randrange(_FEEDS)}", text, time, NONE)

    def chatter(self, time: float) -> Event:
        """Return a post about something else altogether, from a new account."""
        words = self._random.sample(_CHATTER.split(), self._random.randint(3, 8))
        return self._post(f"visitor_{self._count}", " ".join(words).capitalize(), time, NONE)

    def copy(self, time: float) -> Event:
        """Return the brigade's slogan, from a new account and with a mention that varies."""
        text = f"@reader{self._random.randrange(10**4)} {_SLOGAN}"
        return self._post(f"copier_{self._count}", text, time, BRIGADE)

    def _post(self, author: str, text: str, time: float, label: str) -> Event:
        self._count += 1
        post_id, author = f"b{self._prefix}-{self._count}", f"{author}_{self._prefix}"
        return Event(id=post_id, author=author, text=text, time=time, lang="en", label=label)
