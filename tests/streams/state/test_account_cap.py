import numpy as np
import pytest

from factionwatch.streams.ingest.rows import POST_HASH, ROW, RowKind
from factionwatch.streams.state import post_index
from factionwatch.streams.state.post_index import PostIndex


@pytest.mark.parametrize("seed", range(5))
def test_full_accounts_keep_their_lowest_hashes_as_posts_come_and_expire(seed, monkeypatch):
    monkeypatch.setattr(post_index, "ACCOUNT_CAP", 6)
    random, index, held = np.random.default_rng(seed), PostIndex(), {}
    for now in range(200):
        rows = np.zeros(random.integers(1, 12), ROW)
        rows["key"] = random.integers(1, 2**63, len(rows))
        rows["account"] = random.integers(1, 6, len(rows)) + now // 50
        rows[POST_HASH] = random.integers(0, 20, len(rows))
        rows["kind"], rows["arrived"] = RowKind.POST, now
        index.merge(rows)
        for row in rows:
            own = [*held.get(row["account"], []), (row[POST_HASH], row["key"], now)]
            held[row["account"]] = sorted(own)[:6]
        if now % 17 == 0:
            index.expire(now - 8)
            held = {account: [p for p in own if p[2] >= now - 8] for account, own in held.items()}
        keys = index.rows["key"][index.post_slots()]
        assert set(keys) == {key for own in held.values() for _, key, _ in own}
