"""Posts that Kafka's retention removed unread show as a gap with a length, and no others do."""

import time
from contextlib import closing
from datetime import datetime

from support import eventually
from support.workers import votes


def the_gap(worker):
    (gap,) = worker.wait_for(lambda summary: summary["source"]["gaps"])["source"]["gaps"]
    assert "deleted posts" in gap["reason"]
    return [datetime.fromisoformat(gap[edge]).timestamp() for edge in ("start", "end")]


def expire_group(fleet):
    def deleted():
        with closing(fleet.cluster.admin()) as admin:
            admin.delete_groups([group := f"{fleet.topics.posts}.intake"])
            return group not in [found["group_id"] for found in admin.list_groups()]

    eventually(deleted)


def test_before_any_offset_was_committed(small):
    small.produce(votes(range(3)), partition=0)
    small.truncate(small.topics.posts, 2)
    worker = small.start()
    start, end = the_gap(worker)
    assert start < end <= time.time()
    worker.settles_at(1)


def test_after_the_group_has_expired_and_with_no_newer_record(small):
    small.produce(votes(range(2)), partition=0)
    worker = small.start()
    last_post = datetime.fromisoformat(worker.settles_at(2)["source"]["last_post"]).timestamp()
    worker.stop()
    small.truncate(small.topics.posts)
    expire_group(small)
    small.produce(votes([2]), partition=0)
    assert worker.start().settles_at(3)["source"]["gaps"] == []  # All that went had been read.
    worker.stop()

    small.produce(votes([3, 4]), partition=0)
    lost_at = time.time()
    small.truncate(small.topics.posts)
    expire_group(small)
    start, end = the_gap(worker.start())
    assert last_post <= start < lost_at < end + 1
    assert worker.settles_at(3)["posts"]["removed"] == 0


def test_packs_that_were_never_merged_with_no_newer_pack(small):
    small.produce(votes(range(20)))
    worker = small.start()
    worker.settles_at(20)
    worker.stop()
    small.produce([b"a pack"], topic=small.topics.packs, partition=1)
    small.truncate(small.topics.packs, partition=1)
    assert small.unmerged_packs() < 0 < small.survey().extents[small.topics.packs, 1].oldest
    start, end = the_gap(worker.start())
    assert start < end
    worker.settles_at(20)


def test_a_producers_old_timestamps_expire_nothing(small):
    worker, topic = small.start().ready(), small.topics.posts
    assert small.settings(topic)["message.timestamp.type"] == "LogAppendTime"
    # The harder case: a topic whose owner has chosen to keep producers' timestamps.
    small.configure(topic, {"message.timestamp.type": "CreateTime", "retention.ms": -1})
    small.produce(votes(range(10)))
    worker.settles_at(10)
    small.produce(votes(range(15)), timestamp_ms=(in_2016 := 1_460_000_000_000))
    assert sum(record.timestamp == in_2016 for record in small.records(topic)) == 15
    worker.settles_at(15)
    worker.stop()
    summary = worker.start().settles_at(15)  # A partition checks for expiry as soon as it loads.
    assert (summary["posts"]["duplicate"], summary["stream"]["expired"]) == (10, 0)
