"""Whether a post concerns the campaign."""

import re
import unicodedata

from ...models.campaign.schema import Campaign
from ...models.features.featurizer import named_tokens
from ...models.text.tokens import fold, keyword_token, tokenize
from ...streams.ingest.events import Event


class Relevance:
    """Tells whether a post has one of the campaign's words, or is by or reposts its accounts."""

    def __init__(self, campaign: Campaign) -> None:
        context = {token for word in campaign.keywords if (token := keyword_token(word))}
        self.tokens = named_tokens(campaign) | context
        self._accounts = {token[1:] for token in self.tokens if token.startswith("@")}
        # Nearly every post fails this, and is never tokenized.
        self._might_match = re.compile("|".join(map(re.escape, self.tokens))).search

    def __call__(self, post: Event) -> bool:
        if self._accounts:
            names = (post.author, post.handle, post.repost_handle)
            if not self._accounts.isdisjoint(fold(name).removeprefix("@") for name in names):
                return True
        might_match = self._might_match
        return bool(might_match(fold(post.text))) and any(
            might_match(fold(chunk)) and not self.tokens.isdisjoint(tokenize(chunk))
            for chunk in post.text.split()
        )


def spellings(keyword: str) -> list[str]:
    """Return a keyword with its accents and without, for a server that tells them apart."""
    written = unicodedata.normalize("NFKC", keyword.strip())
    return list(dict.fromkeys([written.lower() if written.isascii() else written, fold(written)]))
