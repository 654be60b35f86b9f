"""A partition's figures as the tallies table holds them, to be served during a restart.

The table has every account's tally, in buckets, and a manifest that is written after them.
"""

from contextlib import suppress

import numpy as np
from msgspec import Struct
from msgspec.structs import replace
from xxhash import xxh3_64_intdigest

from ...models.methods.base import Model
from ...models.primitives import codec
from .ledger import Store
from .partition import Partition
from .post_index import PostIndex
from .report import PartitionReport
from .scoring import Scoring, totals_of

BUCKET_ACCOUNTS = 4096  # A table write for each account would cost more than all other stages.
BUCKET_VALUES = 200_000  # Keeps a bucket of wide tallies within one Kafka record.
MANIFEST = b"manifest"


class TallyBucket(Struct):
    """Holds the tallies of a few thousand accounts, as one value of the table."""

    accounts: np.ndarray  # Pseudonyms.
    tallies: np.ndarray  # The sum of each account's evidence.


class Manifest(Struct):
    """Says which buckets belong together, and which model version their tallies are of."""

    version_id: int
    checksums: dict[bytes, int]  # By key.
    report: PartitionReport  # The counts at that moment. The buckets give its totals.


def snapshot(partition: Partition, version_id: int) -> dict[bytes, bytes]:
    """Return what the table should hold for the partition now, in the order to write it."""
    accounts, tallies = partition.post_index.accounts, partition.scorings[version_id].tallies
    size = min(BUCKET_ACCOUNTS, BUCKET_VALUES // tallies.of_accounts(np.arange(0)).shape[1])
    buckets = {}
    for start in range(0, accounts.size, size):
        slots = np.arange(start, min(start + size, accounts.size))
        values = tallies.of_accounts(slots).astype(np.float32)
        any_evidence = values.any(axis=1)
        bucket = TallyBucket(accounts.keys[slots[any_evidence]], values[any_evidence])
        buckets[str(start // size).encode()] = codec.encode(bucket)
    checksums = {key: xxh3_64_intdigest(value) for key, value in buckets.items()}
    manifest = Manifest(version_id, checksums, replace(partition.report(), totals={}))
    return buckets | {MANIFEST: codec.encode(manifest)}


def saved_report(table: Store, version_id: int, model: Model) -> PartitionReport | None:
    """Return the report that the table gives, unless it is half written or of another model."""
    with suppress(codec.DamagedDataError):
        manifest = codec.decode(table.get(MANIFEST) or b"", Manifest)
        if manifest.version_id != version_id:
            return None
        total = Scoring(model, PostIndex()).tallies.total()
        for key, checksum in manifest.checksums.items():
            if xxh3_64_intdigest(value := table.get(key) or b"") != checksum:
                return None
            tallies = codec.decode(value, TallyBucket).tallies.astype(np.float64)
            total = total + totals_of(model, tallies).sum(axis=0)
        return replace(manifest.report, totals={version_id: total}, restoring=True)
    return None
