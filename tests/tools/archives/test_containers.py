"""Zip and tar files, workbooks, and exports that are more than one file."""

import gzip
import io
import json
import tarfile
import zipfile
from contextlib import suppress
from datetime import datetime, time

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from openpyxl import Workbook

from factionwatch.models.primitives.errors import InputError
from factionwatch.streams.ingest.events import Event
from factionwatch.tools.archives import read_archives
from factionwatch.tools.archives.unpacking import zstd
from support.records import ISO, TIME, X_TIME, lines, plain, x_v2


def zipped(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def tarred(files):
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w") as archive:
        for name, content in files.items():
            info = tarfile.TarInfo(f"./{name}")
            info.size = len(content)
            archive.addfile(info, io.BytesIO(content))
    return buffer.getvalue()


def workbook(**sheets):
    book = Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()


@pytest.fixture(params=["folder", "zip", "tar", "tar.gz"])
def read_set(request, read, tmp_path):
    def read_set(files):
        if request.param != "folder":
            packed = zipped(files) if request.param == "zip" else tarred(files)
            return read(gzip.compress(packed) if request.param == "tar.gz" else packed)
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(content)
        return [item for batch in read_archives([tmp_path]) for item in batch]

    return read_set


def test_a_container_is_read_as_its_folder_is(read_set):
    *events, skip = read_set(
        {
            "a/1.jsonl.gz": gzip.compress(lines(plain("1"))),
            "a/2.csv": b"id,author,text\n2,ann,hi\n",
            "b.xlsx": workbook(posts=[["id", "author", "text"], [3, "ann", "hi"]]),
            "__MACOSX/._b.csv": b"\0\0",
            "logo.png": b"\x89PNG",
            "notes.txt": b"collected in January",
        }
    )
    assert ([e.id for e in events], skip.reason) == (["1", "2", "3"], "unreadable_file")


def test_academictwitter_pages_are_put_together_again(read_set):
    repost = x_v2(text="RT @cy: cut…", referenced_tweets=[{"type": "retweeted", "id": "9"}])
    includes = {"users": [{"id": "10", "username": "ann"}], "tweets": [x_v2("9", "30", "whole")]}
    files = {
        "t/users_2.json": lines(includes),
        "t/data_2.json": lines([repost, x_v2("2", referenced_tweets={})]),
        "t/errors_2.json": lines([{"title": "Not Found Error"}]),
    }
    found = [(e.id, e.handle, e.text) for e in read_set(files)]
    assert found == [("1", "ann", "whole"), ("2", "ann", "go #voteoak")]


def script(kind, key, *entries):
    return f"window.YTD.{kind}.part0 = {json.dumps([{key: e} for e in entries], indent=1)}".encode()


def test_xs_own_archive(read_set):
    post = {"id_str": "1", "created_at": X_TIME, "full_text": "A long one… https://t.co/a"}
    edit = {"edit": {"editControlInitial": {"editTweetIds": ["2", "3"]}}}
    note = {"createdAt": ISO, "core": {"text": "A long one about #oak"}}
    files = {
        "data/tweets.js": script(
            "tweets", "tweet", post, post | {"id_str": "3", "full_text": "hi", "edit_info": edit}
        ),
        "data/account.js": script("account", "account", {"accountId": "10", "username": "ann"}),
        "data/note-tweet.js": script("note_tweet", "noteTweet", note),
        "data/deleted-tweets.js": script("deleted_tweets", "tweet", post | {"id_str": "4"}),
        "data/direct-messages.js": script("direct_messages", "dm", plain()),
    }
    assert read_set(files) == [
        Event("post", "1", "10", "A long one about #oak", TIME, handle="ann"),
        Event("post", "2", "10", "hi", TIME, version=1, handle="ann"),
    ]


def test_xs_posts_alone_name_what_is_missing(read):
    with pytest.raises(InputError, match=r"account\.js"):
        read(script("tweets", "tweet", {"id_str": "1"}))


def test_a_workbook_keeps_its_types(read):
    rows = [
        ["Posts of January"],
        [],
        ["id", "user_id", "username", "date", "time", "text", "state"],
        [1, 10, "ann", datetime(2027, 1, 2), time(10), 'a, "b"\nc'],
        [2, 1.3165e18, "bob", "02/01/2027", "10:00", "d"],
        [3, 30, "cy", "13/01/2027", "10:00", "e"],
    ]
    skip, first, second, _ = read(workbook(notes=[["Made in January"]], posts=rows))
    assert first == Event("post", "1", "10", 'a, "b"\nc', TIME, handle="ann")
    assert (second.author, second.time, skip.reason) == ("bob", TIME, "unreadable_file")


def test_zstd_with_a_long_window(read):
    packer = zstd.ZstdCompressor(options={zstd.CompressionParameter.window_log: 28})
    packed = packer.compress(lines(plain())) + packer.flush()
    with pytest.raises(zstd.ZstdError, match="memory"):
        zstd.decompress(packed)
    assert read(packed) == read(lines(plain()))


def test_a_cut_tar_file_keeps_what_came_before(read):
    whole = tarred({"a.jsonl": lines(*(plain(str(n)) for n in range(2000)))})
    items = read(whole[: len(whole) // 2])
    assert sum(type(item) is Event for item in items) > 700
    assert items[-1].reason == "cut_short"


def test_a_damaged_tar_header_is_not_taken_for_the_end(read):
    whole = tarred({"a.jsonl": lines(plain()), "b.jsonl": lines(plain("2"))})
    for damaged in (whole[:1024], whole[:1024] + b"x" + whole[1025:]):
        event, skip = read(damaged)
        assert (event.id, skip.reason) == ("1", "cut_short")


def test_containers_past_the_limits_are_refused(read, monkeypatch):
    packed = zipped({"a.jsonl": lines(plain())})
    for _ in range(3):
        assert len(read(packed)) == 1
        packed = zipped({"a.zip": packed})
    with pytest.raises(InputError, match="more than 3 deep"):
        read(packed)
    monkeypatch.setattr("factionwatch.tools.archives.workbooks.MAX_BYTES", 1000)
    with pytest.raises(InputError, match="too large"):
        read(workbook())


@pytest.mark.parametrize("indent", [None, 1])
def test_a_chat_or_an_outbox_may_be_larger_than_a_record(read, monkeypatch, indent):
    monkeypatch.setattr("factionwatch.streams.ingest.formats.decoder.MAX_RECORD_BYTES", 2000)
    ids, text = range(100), "oak " * 200
    messages = [{"id": n, "type": "message", "from_id": "user1", "text": text} for n in ids]
    chat = {"name": 'a "b"', "type": "public_channel", "id": 5, "messages": messages}
    assert [e.id for e in read(json.dumps(chat, indent=indent))] == [f"5/{n}" for n in ids]
    items = [
        {"type": "Create", "actor": "a", "object": {"id": f"{n}", "content": text}} for n in ids
    ]
    outbox = {"@context": ["a", {"b": "c"}], "orderedItems": items}
    assert [e.id for e in read(json.dumps(outbox, indent=indent))] == list(map(str, ids))


FILES = {"a.jsonl": lines(plain()), "data_1.json": lines([x_v2()]), "users_1.json": b'{"users":[]}'}


@settings(
    max_examples=200,
    derandomize=True,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(
    st.sampled_from([zipped(FILES), tarred(FILES)[:4096]]),
    st.floats(0, 1),
    st.binary(min_size=1, max_size=3),
)
def test_a_damaged_container_gives_events_or_a_message(read, content, place, junk):
    start = int(place * len(content))
    with suppress(InputError):
        items = read(content[:start] + junk + content[start + len(junk) :])
        assert any(type(item) is Event for item in items)
