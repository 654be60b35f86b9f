"""Shows who uses a term, and what they say with it."""

from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from ...models.campaign.schema import Campaign
from ...models.primitives.arrays import Indices, distinct
from ...models.primitives.errors import InputError
from ...models.text.reposts import reposted_account
from ...models.text.tokens import fold, keyword_token, tokenize
from ...streams.ingest.events import Event
from .corpus import Corpus
from .findings import Term, Users

QUOTED = 3


def tokens_of(terms: Sequence[str]) -> list[str]:
    """Return the tokens that these terms match, or raise InputError if one is not a term."""
    tokens = []
    for term in terms:
        if not (token := isinstance(term, str) and keyword_token(term.removeprefix("RT "))):
            raise InputError(
                f"{term!r} is not a single hashtag, @account, word or emoji. Give one term at a "
                'time, and in a shell put a hashtag in quotes: "#voteoak".'
            )
        tokens.append(token)
    return list(dict.fromkeys(tokens))


def blind_to(campaign: Campaign, tokens: Sequence[str]) -> tuple[Campaign, list[str]]:
    """Return the campaign with these terms ignored, and notes on any that must stay as seeds."""
    factions, notes = {}, []
    for name, faction in campaign.factions.items():
        seeds = tuple(seed for seed in faction.seeds if keyword_token(seed) not in tokens)
        factions[name] = replace(faction, seeds=seeds or faction.seeds)
        if not seeds:
            notes.append(f"{name} has no other seed, so its seed's users count as {name} by that.")
    return replace(campaign, factions=factions, ignore=(*campaign.ignore, *tokens)), notes


def term_use(corpus: Corpus, token: str, side: Indices, names: Sequence[str]) -> Term:
    """Count a term's users on each side, given every account's side or -1."""
    marks = corpus.marks
    has = np.array([_has(post, token) for posts in corpus.counted.batches() for post in posts])
    posts, accounts = np.flatnonzero(has), distinct(marks.account[has])
    numbers = [*range(len(names)), -1]
    shared = [corpus.most_shared(has & (side[marks.account] == n), QUOTED) for n in numbers]
    users = [
        Users(name, int((side[accounts] == n).sum()), int((side == n).sum()), quotes)
        for name, n, quotes in zip([*names, None], numbers, corpus.quotes(shared), strict=True)
    ]
    spam = token[0] == "#" and len(posts) and marks.origins.spam(posts, np.zeros_like(posts), 1)[0]
    return Term(token, len(accounts), len(posts), bool(spam), users)


def _has(post: Event, token: str) -> bool:
    if token[0] == "@":
        names = post.handle or post.author, post.repost_handle or reposted_account(post.text)
        if any(fold(name).removeprefix("@") == token[1:] for name in names):
            return True
    return token in fold(post.text) and token in tokenize(post.text)
