"""A failure that cannot be mended ends the process, and no input may cause one."""

import json
import random
import shutil

from factionwatch.streams.kafka.topics import MAX_MESSAGE_BYTES
from support import ROOT, eventually
from support.stories import brindle
from support.workers import Fleet, votes

RECURRING = """
from factionwatch.streams.worker.intake import Intake
Intake._forward = lambda *_: 1 / 0
"""


def test_a_fault_that_recurs_ends_the_process(small):
    small.produce(votes([1]))
    worker = small.start(prelude=RECURRING)
    assert worker.process.wait(60) == 1
    log = worker.log.read_text()
    assert log.count("Starting again after a failure") == 2
    assert log.splitlines()[-1].endswith(
        "Giving up after 3 failures. The last was: division by zero"
    )
    worker.start().settles_at(1)


def test_sigterm_is_obeyed_between_a_failure_and_the_new_start(small):
    small.produce(votes([1]))
    worker = small.start(prelude=RECURRING)
    eventually(lambda: "Starting again" in worker.log.read_text())
    worker.process.terminate()
    assert worker.process.wait(30) in (0, -15)
    assert worker.log.read_text().count("Reading t") == 1


def test_a_pack_whose_terms_outgrow_a_record_is_stored_in_parts(broker, tmp_path):
    model = json.dumps(str(ROOT / "tests" / "frozen" / "1" / "supervised"))
    campaign = brindle(tmp_path, method='"supervised"', model=model, partitions=1)
    text = "".join(map(chr, random.Random(0).sample(range(0x4E00, 0x9000), 1610)))
    posts = [vote | {"text": text[n : n + 500]} for n, vote in enumerate(votes(range(1110)))]
    lines = [json.dumps(post, ensure_ascii=False).encode() for post in posts]
    with Fleet(broker.address, campaign, tmp_path) as fleet:
        # Compressed, so that intake gets both records in one fetch and makes one pack of them.
        fleet.produce([b"\n".join(lines[:555]), b"\n".join(lines[555:])], compression="gzip")
        worker = fleet.start()
        worker.settles_at(1110)
        first = [r for r in fleet.records(fleet.topics.ledger) if r.key.startswith(bytes(16))]
        assert sum(len(record.value) for record in first[:3]) > MAX_MESSAGE_BYTES
        assert "erased 1 post." in fleet.run("forget", "voter1000").stdout
        worker.stop()
        shutil.rmtree(worker.state)
        assert worker.start().settles_at(1109)["posts"]["duplicate"] == 0


def test_dead_letters_are_no_larger_than_the_records_that_they_come_from(small):
    array = json.dumps([v | {"time": "soon"} for v in votes(range(1000), "word " * 42)]).encode()
    lines = b"\n".join(b"broken %d" % number for number in range(20_000))
    small.produce([array, lines, *votes([1])], partition=0)
    assert sum(small.start().settles_at(1)["posts"]["skipped"].values()) == 21_000
    letters = small.records(small.topics.dead_letters)
    values = [letter.value for letter in letters]
    assert (values.count(array), len(letters)) == (1, 11)
    assert b"\n".join(value for value in values if value != array) == lines
    assert sum(int(dict(letter.headers)["count"]) for letter in letters) == 21_000
