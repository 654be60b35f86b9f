"""What `forget` says, and that the last copies of what it erased really go."""

import numpy as np

from factionwatch.streams.ingest.pseudonyms import Pseudonyms
from support import eventually
from support.workers import KEY, votes

QUICK_SCRUB = """
from factionwatch.streams.worker import partition_manager as manager
manager.SCRUB_SECONDS = manager.FIRST_SCRUB_SECONDS = 1
"""
SMALL_CHUNKS = """
from factionwatch.streams.kafka import model_topic
from factionwatch.streams.worker import leader
model_topic.CHUNK_BYTES, leader.ROLL_SECONDS = 200, 1
"""


def test_forget_says_what_it_erased_and_the_scrub_takes_it_off_every_disk(small):
    anns = [{"id": str(n), "author": "ann", "text": "#voteferry"} for n in range(3)]
    small.produce(anns + votes(range(40)))
    first = small.start()
    first.settles_at(43)
    first.stop()
    pseudonyms = Pseudonyms(KEY)
    _, keys = pseudonyms.accounts_and_posts([b"ann"] * 3, [b"0", b"1", b"2"])

    def on_disk(worker):
        try:
            data = b"".join(file.read_bytes() for file in worker.state.rglob("*.db/*"))
        except FileNotFoundError:  # A compaction is under way.
            return None
        return any(np.uint64(key).tobytes() in data for key in keys)

    # One of the two will hold a copy of a partition that is the other's.
    pair = [first, small.start()]
    pair[1].settles_at(43)
    first.start()
    eventually(lambda: [len(worker.partitions()) for worker in pair] == [1, 1])
    first.settles_at(43)
    said = small.run("forget", "ann", "@ann").stdout.splitlines()
    assert said[0] == "ann: erased 3 posts. Later ones will be refused."
    assert said[1].startswith("@ann: nothing matched")
    for worker in pair:
        worker.settles_at(40)
    assert all(map(on_disk, pair))

    for worker in pair:
        worker.stop()
    for worker in pair:
        worker.start(prelude=QUICK_SCRUB)
    eventually(lambda: [on_disk(worker) for worker in pair] == [False, False])
    first.settles_at(40)


def test_a_name_that_an_older_model_held_leaves_the_models_topic(small):
    names, topic = [f"@person{number}x" for number in range(60)], small.topics.models
    small.produce(votes(range(12), " ".join(["#voteferry", *names])) + votes(range(12, 30)))
    worker = small.start(prelude=SMALL_CHUNKS)
    worker.settles_at(30)

    def chunks():
        return {record.key for record in small.records(topic) if b"person" in (record.value or b"")}

    before = chunks()
    assert small.run("forget", "voter0", "voter1", "voter2").returncode == 0
    worker.settles_at(27)
    latest = {record.key: record.value for record in small.records(topic)}
    assert any(latest[key] is None for key in before)  # The new model has fewer chunks.
    small.configure(topic, {"max.compaction.lag.ms": 500, "segment.ms": 500})
    eventually(lambda: not chunks())
    assert "Ferry" in small.run("classify", "#voteferry").stdout
    worker.stop()
    assert (
        worker.start().settles_at(27)["model"]["version"] == small.last_score()["model"]["version"]
    )
