import json
import re
import sys
from collections import Counter
from itertools import chain

import pytest

from factionwatch.streams.ingest.events import Event
from factionwatch.streams.ingest.formats import decode_record
from factionwatch.tools.archives import read_archives
from factionwatch.tools.bench.load import made_up
from factionwatch.tools.bench.records import twitter4j_record
from factionwatch.tools.bench.usage import measure
from factionwatch.tools.bench.workload import Workload
from factionwatch.tools.kafka.local_broker import java_program
from support import lacking, run


@pytest.fixture(scope="module")
def posts():
    return list(chain.from_iterable(made_up(19_000)))


@pytest.mark.usefixtures("broker")
def test_one_run_measures_both_peers_which_count_what_a_replay_counts():
    if not java_program("javac"):
        lacking("a JDK is not installed")
    done = run("bench", "--posts", "10000", "--runs", "1", "--json")
    assert done.returncode == 0, done.stderr
    worker, replay, ratios = json.loads(done.stdout).values()
    sent = list(chain.from_iterable(made_up(22_222)))[:12_222]
    assert worker["counts"] == {
        "read": len(sent),
        "posts": len({post.id for post in sent}),
        "accounts": len({post.author for post in sent}),
    }
    ours, peer = worker["speeds"]["factionwatch"], worker["speeds"]["Kafka Streams"]
    assert ours["posts"] == peer["posts"] == 10_000
    assert ratios["worker_cpu"] == ours["cpu_microseconds"] / peer["cpu_microseconds"]
    assert worker["latency"]["retrainings"] >= 1
    assert replay["counts"]["read"] == 22_222
    assert replay["shares"]["replay"] == pytest.approx(0.55, abs=0.1)
    assert 0 < replay["shares"]["Polars"] < 1
    costs = replay["costs"]
    assert len(costs) == 5
    assert ratios["replay_time"] == costs["replay"]["seconds"] / costs["Polars"]["seconds"]


def test_without_a_jdk_it_says_what_to_install(tmp_path):
    done = run("bench", env={"PATH": str(tmp_path)})
    assert done.returncode == 1
    assert "needs a JDK" in done.stderr
    assert "--no-peers" in done.stderr


def test_a_short_archive_is_divided_in_the_same_proportions(posts, tmp_path):
    load = Workload(None, tmp_path)
    deletes = [Event("delete", post.id, post.author) for post in posts[:99]]
    source = [deletes, posts[:15_000]]
    load.fill(lambda _: source, 900_000, worker=True, latency=True, replay=True)
    assert [len(load.warm_up), len(load.timed), len(load.reserve)] == [2000, 9000, 4000]
    assert len(load.archive.read_bytes().splitlines()) == 15_000


def test_a_record_reads_back_as_the_post_that_it_was_made_from(posts):
    for post in posts[::97]:
        (read,) = decode_record(twitter4j_record(post, "en"))
        assert (read.id, read.author, read.time) == (post.id, post.author, post.time)
        assert read.text == post.text.replace("&amp;", "&")


def variety(posts):
    """Distinct words, spellings and accounts, and the accounts that post once."""
    chunks = {c for post in posts for c in post.text.split() if not c.startswith("http")}
    words = set(re.findall(r"[#@]?\w+", " ".join(chunks).lower()))
    authors = Counter(post.author for post in posts)
    return len(words), len(chunks), len(authors), Counter(authors.values())[1]


@pytest.mark.parametrize("name", ["colorado-2016", "uk-2015"])
def test_the_load_is_no_easier_than_a_real_stream(posts, shared, name):
    archive = read_archives([str(shared / "data" / f"{name}.jsonl.gz")])
    real = list(chain.from_iterable(archive))[: len(posts)]
    for ours, theirs in zip(variety(posts), variety(real), strict=True):
        assert theirs <= ours < 2 * theirs


def test_the_cost_of_a_tree_counts_every_process_and_a_shared_page_once():
    program = """
import os, time
shared = b"x" * 100_000_000
(reader, writer), (hold, release) = os.pipe(), os.pipe()
for _ in range(2):
    if not os.fork():
        own = b"y" * 100_000_000
        while time.process_time() < 0.4: pass
        os.write(writer, b".")
        os.close(release)
        os.read(hold, 1)
        os._exit(0)
os.read(reader, 1), os.read(reader, 1)
time.sleep(0.8)
"""
    usage, _ = measure([sys.executable, "-c", program])
    assert 290 < usage.megabytes < 400
    assert usage.cpu_seconds >= 0.75
