"""An archive's posts as arrays, with a way back to their text."""

import re
from collections.abc import Iterable, Sequence

import numpy as np
from xxhash import xxh3_64_intdigest

from ...models.campaign.schema import Campaign
from ...models.discovery.camps.marks import Marks, only_marks
from ...models.discovery.spam import Origins
from ...models.features.featurizer import Featurizer
from ...models.primitives.arrays import Indices, distinct
from ...models.primitives.errors import InputError
from ...models.primitives.memo import Memo
from ...models.text.language import language_code
from ...models.text.reposts import repost_prefix, reposted_account
from ...models.text.term_sets import TermSets
from ...streams.ingest.events import Event
from ..archives.counted import CountedPosts
from ..terminal.quoting import one_line, quoted
from .findings import Quote

_QUOTED = 280  # Characters.
# A reply opens with those whom it answers, who are as often opponents as friends.
_REPLY = re.compile(r"(?:\s*+@\S++)*+")


class Corpus:
    """Holds each counted post's author, time, language and marks. Posts are numbered as read."""

    def __init__(self, counted: CountedPosts) -> None:
        self.counted = counted
        self._names: dict[int, str] = {}
        featurizer = Featurizer(Campaign(name="explore", factions={}))
        codes = Memo(lambda tags: language_code(str(tags).partition(",")[0]), limit=1000)
        marks, parts = [], []
        for posts in filter(None, counted.batches()):
            sources = [post.repost_handle or reposted_account(post.text) for post in posts]
            term_sets = featurizer.term_sets(list(map(_own_words, posts)), None, sources)
            marks.append(only_marks(term_sets))
            names = featurizer.names
            self._names |= {term: names[term] for term in distinct(marks[-1].terms).tolist()}
            authors = author_hashes(post.author for post in posts)
            origins = Origins.of(term_sets, authors)
            times = np.array([post.time for post in posts], float)
            languages = np.array([codes[post.lang] for post in posts], "S3")
            parts.append((authors, times, languages, origins.text, origins.voice, origins.hashtags))
        if not parts:
            raise InputError("The input holds no post that counts.")
        authors, self.times, self.languages, *said = map(np.concatenate, zip(*parts, strict=True))
        # Accounts are numbered by hash, so that the order of the posts does not decide the camps.
        self.authors, account = np.unique(authors, return_inverse=True)
        self.marks = Marks.of(TermSets.join(marks), account, Origins(*said))

    def name(self, column: int) -> str:
        """Return a mark as it is shown: #tag, @account, or RT @account for a repost."""
        return one_line(self._names[int(self.marks.terms[column])], 300)

    def most_shared(
        self, wanted: np.ndarray, count: int, preferred: np.ndarray | None = None
    ) -> list[tuple[int, int]]:
        """Return a post and its number of accounts, for the texts that most of these posts share.

        Among equals the preferred come first. No voice is quoted twice.
        """
        marks, origins = self.marks, self.marks.origins
        posts = np.flatnonzero(wanted & (origins.text != 0))
        pairs = origins.text[posts].astype(np.uint64) << 32 | marks.account[posts].astype(np.uint64)
        posts = posts[np.unique(pairs, return_index=True)[1]]
        _, firsts, accounts = np.unique(origins.text[posts], return_index=True, return_counts=True)
        posts = posts[firsts]
        order = np.lexsort((-accounts if preferred is None else -preferred[posts], -accounts))
        order = order[np.sort(np.unique(origins.voice[posts[order]], return_index=True)[1])][:count]
        return list(zip(posts[order].tolist(), accounts[order].tolist(), strict=True))

    def quotes(self, groups: Sequence[Sequence[tuple[int, int]]]) -> list[list[Quote]]:
        """Fetch the text of several answers of `most_shared`, in one pass over the posts."""
        wanted, texts, start = {post for group in groups for post, _ in group}, {}, 0
        for posts in self.counted.batches() if wanted else ():
            here = (number for number in wanted if 0 <= number - start < len(posts))
            texts |= {number: quoted(posts[number - start], _QUOTED) for number in here}
            start += len(posts)
        return [[Quote(texts[post], accounts) for post, accounts in group] for group in groups]

    def numbers(self, authors: Iterable[str]) -> Indices:
        """Return the numbers of these accounts."""
        return np.searchsorted(self.authors, author_hashes(authors))


def author_hashes(authors: Iterable[str]) -> np.ndarray:
    """Return a hash of each id."""
    return np.fromiter(map(xxh3_64_intdigest, map(str.encode, authors)), np.uint64)


def _own_words(post: Event) -> str:
    text = post.text[len(repost_prefix(post.text)) :]
    return _REPLY.sub("", text, count=1)
