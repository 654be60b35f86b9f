"""The accounts' tallies as the tallies table holds them: absolute values, in buckets."""

from collections.abc import Iterator

import numpy as np
from msgspec import Struct

from .post_index import PostIndex
from .scoring import Scoring

BUCKET_ACCOUNTS = 4096  # A table write for each account would cost more than all other stages.


class TallyBucket(Struct):
    accounts: np.ndarray  # Pseudonyms.
    tallies: np.ndarray  # The sum of each account's evidence, under the newest model.


def tally_buckets(post_index: PostIndex, scoring: Scoring) -> Iterator[tuple[bytes, TallyBucket]]:
    for start in range(0, post_index.accounts.size, BUCKET_ACCOUNTS):
        account_slots = np.arange(start, min(start + BUCKET_ACCOUNTS, post_index.accounts.size))
        tallies = scoring.tallies.of_accounts(account_slots).astype(np.float32)
        any_evidence = tallies.any(axis=1)
        bucket = TallyBucket(
            post_index.accounts.keys[account_slots[any_evidence]], tallies[any_evidence]
        )
        yield str(start // BUCKET_ACCOUNTS).encode(), bucket
