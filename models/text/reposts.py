"""Reads the "RT @name:" that opens a repost in sources that mark reposts in no other way."""

import re

from .tokens import DID

# People who repost by hand vary the case, the colon and the spaces, and put a quotation mark, a
# dot or a # first. After anything else, such as a word or an emoji, it is a comment on a post.
_PREFIX = re.compile(
    r"""[\s"'“”«.#]{0,4}+[Rr][Tt][\s:.]{0,4}+[@＠]"""
    rf"({DID}|\w++(?:[.-]\w++)*+(?:@\w++(?:[.-]\w++)++)?+):?"
)
_LONGEST_PREFIX = 300  # A Bluesky handle, the longest kind, has up to 253 characters.


def reposted_account(text: str) -> str:
    """Return the name, without its @, of the account that the text reposts, or else ""."""
    return match[1] if (match := _PREFIX.match(text, 0, _LONGEST_PREFIX)) else ""


def repost_prefix(text: str) -> str:
    """Return the opening that marks the text as a repost, as it was typed, or else ""."""
    return match[0] if (match := _PREFIX.match(text, 0, _LONGEST_PREFIX)) else ""
