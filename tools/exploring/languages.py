"""Chooses a campaign's languages from the posts."""

from collections import Counter

import numpy as np

from ...models.text.language import RULED, stop_words
from ...models.text.tokens import tokenize
from .corpus import Corpus

WORTH_KEEPING = 0.05  # The part of the archive's posts, or of one camp's.
_GUESSED_FROM = 500  # Posts.


def languages_for(corpus: Corpus, camp: np.ndarray) -> list[str]:
    """Return the languages to keep, the commonest first, or none to keep all."""
    of_post, codes = camp[corpus.marks.account], corpus.languages
    groups = [codes, *(codes[of_post == number] for number in range(camp.max() + 1))]
    kept: list[str] = []
    for group in groups:
        found, counts = np.unique(group, return_counts=True)
        order = np.argsort(-counts, kind="stable")
        kept += [found.item(n).decode() for n in order if counts[n] >= WORTH_KEEPING * len(group)]
    # Posts that state no language are all kept, and are read as the campaign's first.
    if kept and not kept[0] and not (kept := [_guess(corpus), *kept])[0]:
        return []
    return [code for code in dict.fromkeys(kept) if code]


def _guess(corpus: Corpus) -> str:
    """The language whose stop words lead in at least a third of the posts that state none."""
    unknown = np.flatnonzero(corpus.languages == b"")
    taken, votes, start = unknown[:: len(unknown) // _GUESSED_FROM + 1], Counter(), 0
    for posts in corpus.counted.batches():
        for number in taken[(taken >= start) & (taken < start + len(posts))]:
            words = set(tokenize(posts[number - start].text[:1000])) - {"rt"}
            hits = Counter({code: len(words & stop_words(code)) for code in RULED})
            (code, most), (_, second) = hits.most_common(2)
            votes[code] += most > max(second, 1)
        start += len(posts)
    code, count = votes.most_common(1)[0]
    return code if 3 * count >= len(taken) else ""
