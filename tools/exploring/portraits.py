"""Finds the camps, and gives a person enough of each to name it."""

from dataclasses import dataclass, field

import numpy as np

from ...models.discovery.camps.clustering import NO_CAMP, Clusterer, camps_of
from ...models.discovery.camps.seeding import Leanings, choose_seeds, leanings
from ...models.discovery.camps.separation import CLEAR, divisions, suggested
from ...models.discovery.spam import STUFFED
from ...models.primitives.arrays import Indices
from ...models.text.tokens import keyword_token
from .corpus import Corpus
from .findings import Camp, Seed
from .overview import most_used

QUOTED = 3
_TYPICAL = 0.7  # The purity of a mark that is shown as a camp's.


@dataclass(frozen=True)
class Camps:
    """The camps of one archive, the largest first."""

    of_account: Indices
    suggested: int | None
    separation: float | None
    clear: bool = False
    portraits: list[Camp] = field(default_factory=list)

    def notes(self, asked: int | None) -> list[str]:
        """Say what a person should know before trusting these camps."""
        why = (
            "too few accounts tag, mention or repost the same things in more than one post"
            if self.separation is None or self.separation >= CLEAR
            else "however the accounts are divided, the groups use much the same hashtags and "
            "accounts"
        )
        if not self.portraits:
            return [f"There are no clear camps: {why}."]
        notes = []
        if self.suggested and self.suggested != (asked or self.suggested):
            notes.append(f"The posts suggest {self.suggested} camps, and you asked for {asked}.")
        elif not self.clear:
            notes.append(f"There are no clear camps: {why}. These may be an accident.")
        if unseeded := [camp.name for camp in self.portraits if not camp.seeds]:
            notes.append(
                f"Nothing is fit to be a seed for {' or '.join(unseeded)}, and a camp with no seed "
                "cannot be a faction."
            )
        return notes


def find_camps(corpus: Corpus, asked: int | None) -> Camps:
    """Find as many camps as were asked for, or else as many as are clear."""
    marks = corpus.marks
    scored = divisions(marks, asked)
    best = suggested(scored)
    count = asked or (best.camps if best else 2)
    division = next((division for division in scored if division.camps == count), None)
    separation = division.separation if division else None
    verdict = best.camps if best else None, None if separation is None else round(separation, 2)
    if not (asked or best) or (clusterer := Clusterer(marks.users(), count)).most < count:
        return Camps(np.full(len(corpus.authors), NO_CAMP), *verdict)
    member = clusterer.memberships(count)
    sizes = np.bincount(camps_of(member) + 1, minlength=count + 1)[1:]
    member = member[:, np.argsort(-sizes, kind="stable")]
    camp, clear = camps_of(member), bool(division and division.clear)
    return Camps(camp, *verdict, clear, _portraits(corpus, camp, leanings(marks, member)))


def _portraits(corpus: Corpus, camp: Indices, found: Leanings) -> list[Camp]:
    marks, users = corpus.marks, found.users.sum(axis=0)
    named = np.zeros(len(users), bool)  # Those that a campaign file can hold.
    for column in np.flatnonzero(found.purity.any(axis=1)).tolist():
        named[column] = keyword_token(term := _term(corpus, column)) == term
    portraits, chosen = [], []
    for number, seeds in enumerate(choose_seeds(marks, found, camp, named)):
        own = found.users[np.flatnonzero(camp == number)]
        typical = own.sum(axis=0) * (found.purity[:, number] >= _TYPICAL)
        lead = found.posts[:, number] - np.delete(found.posts, number, axis=1).max(axis=1)
        telling = (camp[marks.account] == number) & (lead > 1) & (marks.origins.hashtags < STUFFED)
        chosen.append(corpus.most_shared(telling, QUOTED, lead))
        witnesses = found.witnesses[seeds]
        purities = (witnesses[:, number] / witnesses.sum(axis=1)).round(2).tolist()
        listed = [
            Seed(_term(corpus, column), int(users[column]), purity)
            for column, purity in zip(seeds, purities, strict=True)
        ]
        reach = round(float((own[:, seeds].sum(axis=1) > 0).mean()), 2) if seeds else 0.0
        name = f"Camp {number + 1}"
        portraits.append(Camp(name, own.shape[0], most_used(corpus, typical), [], listed, reach))
    for portrait, quotes in zip(portraits, corpus.quotes(chosen), strict=True):
        portrait.posts = quotes
    return portraits


def _term(corpus: Corpus, column: int) -> str:
    return corpus.name(column).removeprefix("RT ")
