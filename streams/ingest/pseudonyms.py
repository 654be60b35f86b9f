"""Keyed hashes, which stand in for every account and post id once it has left intake."""

from collections.abc import Iterable
from hashlib import blake2s
from itertools import repeat

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_digest

from ...models.text.tokens import fold

_KEY, _ACCOUNT, _POST, _HANDLE = b"k", b"a", b"p", b"h"  # What a hash is of.


class Pseudonyms:
    """Gives the pseudonyms of accounts, posts and screen names under one secret key."""

    def __init__(self, key: str) -> None:
        self._secret = blake2s(key.encode(errors="surrogateescape")).digest()[:16]

    @property
    def fingerprint(self) -> str:
        """A value that tells keys apart, and may be published."""
        return f"{self._hash(_KEY, [b''])[0]:016x}"

    def accounts(self, authors: Iterable[str]) -> NDArray[np.uint64]:
        """Return the pseudonyms of these author ids."""
        return self._hash(_ACCOUNT, map(str.encode, authors))

    def accounts_and_posts(
        self, authors: Iterable[bytes], ids: Iterable[bytes]
    ) -> tuple[NDArray[np.uint64], NDArray[np.uint64]]:
        """Return the pseudonyms of some posts' authors, and the posts' own, bound to those."""
        accounts = self._hash(_ACCOUNT, authors)
        return accounts, self._hash(_POST, ids) ^ accounts

    def handles(self, names: Iterable[str]) -> NDArray[np.uint32]:
        """Return the pseudonyms of these screen names, whatever their case or leading @."""
        names = list(names)
        folded = map(str.lower if "".join(names).isascii() else fold, names)  # The same, sooner.
        bare = map(str.removeprefix, folded, repeat("@"))
        return self._hash(_HANDLE, map(str.encode, bare)).astype(np.uint32)

    def _hash(self, purpose: bytes, texts: Iterable[bytes]) -> NDArray[np.uint64]:
        # BLAKE2 has no length extension, so a secret prefix is a MAC, at half HMAC's cost.
        prefix = self._secret + purpose
        digests = b"".join([blake2s(prefix + text).digest() for text in texts])
        return np.frombuffer(digests, "<u8")[::4]


class ReplayPseudonyms(Pseudonyms):
    """Gives hashes that are quick and hide nothing, for a replay, which stores none of them.

    They decide the order in which sums are made, so being fixed makes its figures repeat exactly.
    """

    def __init__(self) -> None:
        super().__init__("")

    def _hash(self, purpose: bytes, texts: Iterable[bytes]) -> NDArray[np.uint64]:
        digests = map(xxh3_64_digest, texts, repeat(purpose[0]))
        return np.frombuffer(b"".join(digests), "<u8")
