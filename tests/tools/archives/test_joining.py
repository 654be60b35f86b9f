import json
from itertools import permutations

import pytest

from factionwatch.streams.ingest.events import Event
from support import run
from support.records import (
    TIME,
    commit,
    lines,
    plain,
    repost,
    uri,
    x_v1,
)

ORIGINAL = commit("ann", 1, "#voteoak", langs=["en"])
EDIT = commit("ann", 1, "#voteelm", operation="update", langs=["en"])
REPOST = repost("bob", 2, uri("ann", 1), at=TIME + 5)


@pytest.mark.parametrize("records", list(permutations([ORIGINAL, EDIT, REPOST])))
@pytest.mark.parametrize("apart", [False, True])
def test_a_repost_ends_with_the_latest_text_in_any_order(read, capsys, records, apart):
    events = read(*map(lines, records)) if apart else read(lines(*records))
    last = max((e for e in events if e.author == "did:plc:bob"), key=lambda e: e.version)
    assert (last.text, last.lang, last.time) == ("#voteelm", "en", TIME + 5)
    assert (last.repost_of, last.repost_handle) == (uri("ann", 1), "did:plc:ann")
    assert capsys.readouterr().err == "Read 3 records: 3 posts.\n"


def test_originals_long_before_the_first_repost_are_found(read, small_chunks):
    posts = [plain(str(number), text=f"post {number}") for number in range(50)]
    events = read(lines(*posts, {"id": "r", "author": "bob", "repost_of": "0"}))
    assert (len(events), events[-1].text, events[-1].repost_handle) == (51, "post 0", "ann")


def test_a_repost_of_an_absent_post_is_counted_as_skipped(read):
    assert read(lines(REPOST, plain()))[-1].reason == "bare_repost"


def test_a_compliance_delete_finds_its_author(read):
    result = {"id": "1", "action": "delete", "reason": "deleted"}
    assert read(lines(x_v1()), lines(result))[-1] == Event("delete", "1", "10")


def test_a_pipe_is_joined_too():
    filler = [commit("cy", number, "x" * 1000) for number in range(300)]
    done = run("inspect", "-", stdin=lines(ORIGINAL, *filler, REPOST).decode())
    assert json.loads(done.stdout.splitlines()[-1])["text"] == "#voteoak"
