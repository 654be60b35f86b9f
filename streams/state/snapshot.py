"""The accounts' tallies as the tallies table holds them: absolute values, in buckets."""

from collections.abc import Iterator

import numpy as np
from msgspec import Struct

from .holdings import Holdings
from .scoring import Scoring

BUCKET_ACCOUNTS = 4096  # A table write for each account would cost more than all other stages.


class TallyBucket(Struct):
    accounts: np.ndarray  # Pseudonyms.
    tallies: np.ndarray  # The sum of each account's evidence, under the newest model.


def tally_buckets(holdings: Holdings, scoring: Scoring) -> Iterator[tuple[bytes, TallyBucket]]:
    for start in range(0, holdings.accounts.size, BUCKET_ACCOUNTS):
        owners = np.arange(start, min(start + BUCKET_ACCOUNTS, holdings.accounts.size))
        tallies = scoring.tallies.of_accounts(owners).astype(np.float32)
        any_evidence = tallies.any(axis=1)
        bucket = TallyBucket(holdings.accounts.keys[owners[any_evidence]], tallies[any_evidence])
        yield str(start // BUCKET_ACCOUNTS).encode(), bucket
