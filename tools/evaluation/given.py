"""What an archive states that an engine does not keep: labels, languages and locations."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...models.campaign.schema import Campaign
from ...models.primitives.arrays import distinct
from ...models.primitives.memo import Memo
from ...models.text.language import language_code
from ...streams.ingest.events import Event
from .gathering import label_key
from .keys import Keys, last_of_each, post_keys, text_keys
from .labelled import NONE

# A label is a faction's number, or the next number for none, or one of these.
UNLABELLED, OTHER = -2, -1

_STATED = np.dtype([("key", "<u8"), ("version", "<i8"), ("label", "<i2"), ("language", "<i2")])


@dataclass(frozen=True)
class Given:
    """What the archive says of its distinct posts."""

    posts: Keys  # Sorted: those that have a label.
    labels: np.ndarray  # For each of those, from its highest version.
    languages: Counter[str]  # "" is for the posts that name none.
    with_location: Keys  # The authors that give any.


class Statements:
    """Notes what each batch states, in twenty bytes a post."""

    def __init__(self, campaign: Campaign) -> None:
        numbers = {"": UNLABELLED, NONE: len(campaign.factions)}
        numbers |= {label_key(name): number for number, name in enumerate(campaign.factions)}
        self._labels = Memo[str, int](lambda label: numbers.get(label_key(label), OTHER), 1000)
        self._wanted = set(map(language_code, campaign.languages))
        self._languages, self._codes = Memo(self._language, 1000), dict[str, int]()
        self._stated, self._with_location = bytearray(), bytearray()

    def add(self, events: Sequence[Event]) -> None:
        """Note a batch."""
        posts = [event for event in events if event.kind == "post"]
        authors, stated = text_keys([post.author for post in posts]), np.empty(len(posts), _STATED)
        stated["key"] = post_keys(authors, text_keys([post.id for post in posts]))
        stated["version"] = [post.version for post in posts]
        stated["label"] = [self._labels[post.label] for post in posts]
        stated["language"] = [self._languages[post.lang] for post in posts]
        self._stated += stated.tobytes()
        located = np.array([bool(post.location.strip()) for post in posts], bool)
        self._with_location += authors[located].tobytes()

    def finish(self) -> Given:
        """Count each post once, and let go of the rest."""
        stated, self._stated = np.frombuffer(self._stated, _STATED), bytearray()
        languages = stated["language"][last_of_each(stated["key"])]
        counts = np.bincount(languages, minlength=len(self._codes)).tolist()
        stated = stated[stated["label"] != UNLABELLED]
        best = last_of_each(stated["key"], stated["version"], stated["label"])
        return Given(
            stated["key"][best],
            stated["label"][best],
            +Counter(dict(zip(self._codes, counts, strict=True))),
            distinct(np.frombuffer(self._with_location, np.uint64)),
        )

    def _language(self, tags: str) -> int:
        codes = list(filter(None, map(language_code, tags.split(","))))
        code = min(codes, key=lambda code: code not in self._wanted, default="")
        return self._codes.setdefault(code, len(self._codes))
