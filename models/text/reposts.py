"""Reads the "RT @name:" that opens a repost in sources that mark reposts in no other way."""

import re

import numpy as np
from numpy.typing import NDArray

from .chunks import Chunks
from .tokens import DID

# People who repost by hand vary the case, the colon and the spaces, and put a quotation mark, a
# dot or a # first. After anything else, such as a word or an emoji, it is a comment on a post.
_PREFIX = re.compile(
    r"""[\s"'“”«.#]{0,4}+[Rr][Tt][\s:.]{0,4}+[@＠]"""
    rf"({DID}|\w++(?:[.-]\w++)*+(?:@\w++(?:[.-]\w++)++)?+):?"
)
_LONGEST_PREFIX = 300  # A Bluesky handle, the longest kind, has up to 253 characters.
USUAL_OPENING = "RT "
# By a text's first byte. A space of another script begins with one of the high ones.
_MAY_OPEN = np.array(
    [n > 127 or bool(_PREFIX.match(f"{n:c}RT @a")) or n in b"Rr" for n in range(256)]
)


def reposted_account(text: str) -> str:
    """Return the name, without its @, of the account that the text reposts, or else ""."""
    return match[1] if (match := _PREFIX.match(text, 0, _LONGEST_PREFIX)) else ""


def repost_prefix(text: str) -> str:
    """Return the opening that marks the text as a repost, as it was typed, or else ""."""
    return match[0] if (match := _PREFIX.match(text, 0, _LONGEST_PREFIX)) else ""


def openings(chunks: Chunks) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """Tell which texts open with USUAL_OPENING and an @, and which others may be reposts.

    In the first kind, the second chunk alone names the account.
    """
    heads = chunks.heads[chunks.firsts, 0]
    usual = heads & np.uint64(2**32 - 1) == int.from_bytes(f"{USUAL_OPENING}@".encode(), "little")
    usual &= chunks.counts > 1
    return usual, _MAY_OPEN.take(heads.astype(np.uint8)) & ~usual
