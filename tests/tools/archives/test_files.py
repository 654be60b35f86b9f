import bz2
import gzip
import json
import lzma
import subprocess
from contextlib import suppress

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from factionwatch.models.primitives.errors import InputError
from factionwatch.streams.ingest.events import Event
from factionwatch.streams.ingest.formats.fields import MAX_RECORD_BYTES
from factionwatch.tools.archives import read_archives
from factionwatch.tools.archives.unpacking import zstd
from support import FACTIONWATCH, run
from support.records import (
    TIME,
    account,
    lines,
    plain,
    x_v1,
)

RECORDS = [plain(str(number), text=f'é {{"[{number}\\') for number in range(5)]
EVENTS = [Event("post", record["id"], "ann", record["text"], TIME) for record in RECORDS]
LAYOUTS = {
    "lines": lines(*RECORDS),
    "windows": lines(*RECORDS).replace(b"\n", b"\r\n\r\n"),
    "powershell": lines(*RECORDS).decode().replace("\n", "\r\n").encode("utf-16"),
    "array": json.dumps(RECORDS).encode(),
    "indented array": json.dumps(RECORDS, indent=2).encode("utf-8-sig"),
    "indented objects": "\n".join(json.dumps(record, indent=2) for record in RECORDS).encode(),
    "run together": "".join(map(json.dumps, RECORDS)).encode(),
    "trailing commas": lines(*RECORDS).replace(b"}\n", b"},\n"),
    "arrays on lines": lines(RECORDS[:2], RECORDS[2:]),
    "wrapped": json.dumps({"posts": RECORDS}, indent=1).encode(),
}
COMPRESSORS = [gzip.compress, bz2.compress, zstd.compress, lzma.compress]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_of_json(read, small_chunks, layout):
    assert read(LAYOUTS[layout]) == EVENTS


@pytest.mark.parametrize("compress", COMPRESSORS)
def test_compressed_files_and_their_concatenations(read, compress):
    assert read(compress(lines(*RECORDS[:2])) + compress(lines(*RECORDS[2:]))) == EVENTS


@pytest.mark.parametrize("compress", COMPRESSORS)
def test_a_cut_download_keeps_what_came_and_says_so(read, compress):
    *events, cut = read(compress(lines(*RECORDS)) + compress(lines(*RECORDS))[:20])
    assert events[:5] == EVENTS
    assert cut.reason == "cut_short"


@pytest.mark.parametrize("indent", [None, 2])
def test_a_damaged_member_of_an_array_spares_the_others(read, indent):
    text = json.dumps([plain(str(number)) for number in range(5)], indent=indent)
    items = read(text.replace('"2"', '"2')[:-20])
    assert [item.id for item in items if isinstance(item, Event)] == ["0", "1", "3"]
    assert len(items) == 5


def test_a_member_past_the_limit_is_one_skip(read, small_chunks, monkeypatch):
    monkeypatch.setattr("factionwatch.tools.archives.documents.MAX_RECORD_BYTES", 200)
    large = plain(text="x" * 2**17, replies=[{"key": 1}] * 99)
    skip, event = read(json.dumps([large, RECORDS[0]]))
    assert (skip.broken, event) == (True, EVENTS[0])


def test_a_file_may_begin_with_half_a_line(read):
    skip, *events = read(lines(*RECORDS)[20:])
    assert (skip.reason, events) == ("bad_json", EVENTS[1:])


def test_a_line_past_the_limit_is_skipped(read):
    items = read(
        gzip.compress(
            lines(RECORDS[0]) + b"x" * 2 * MAX_RECORD_BYTES + b"\n" + lines(RECORDS[1]), 1
        )
    )
    assert (items[0], items[1].reason, items[2]) == (EVENTS[0], "too_large", EVENTS[1])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "no records at all"),
        (b"id,author,text\n", "no records at all"),
        (b'{"a": \n{"b": \n', "not JSON"),
        (lines({"who": "ann", "words": "hi"}), "Columns found: who, words"),
        (lines({"data": [{"tweet_count": 3}]}), "No posts.*counts"),
        (b"PK\x03\x04....", "zip file or workbook"),
        (b"\x1f\x8b not really", "compressed data is damaged"),
    ],
)
def test_a_file_of_which_nothing_can_be_read_is_an_error(read, capsys, content, cause):
    with pytest.raises(InputError, match=cause):
        read(content)
    assert capsys.readouterr().err == ""


def test_named_columns_reach_into_json(read):
    record = {"key": 1, "by": {"name": "ann"}, "said": "hi"}
    columns = {"id": "key", "author": "by.name", "text": "said"}
    assert read(lines(record), columns=columns) == [Event("post", "1", "ann", "hi")]
    (event,) = read(lines(x_v1(full_text="whole", party="Oak")), columns={"label": "party"})
    assert (event.text, event.label) == ("whole", "Oak")


@pytest.mark.parametrize("post", [plain, x_v1])
def test_a_named_label_may_be_absent_from_some_json_records_but_not_all(read, post):
    unlabelled = lines(post(label="other"), {"kind": "close", "author": "ann"})
    events = read(unlabelled + lines(post(party="Oak")), columns={"label": "party"})
    assert [(e.kind, e.label) for e in events] == [("post", ""), ("close", ""), ("post", "Oak")]
    with pytest.raises(InputError, match=r"named 'party'\. Columns found: id"):
        read(unlabelled, columns={"label": "party"})


def test_ids_are_made_only_for_a_file_that_has_none(read):
    bare = [{"author": "ann", "text": text} for text in "aba"]
    first, second, again = (event.id for event in read(lines(*bare)))
    assert first == again != second
    assert read(lines(plain(), bare[0]))[1].reason == "missing_id"


def test_a_folder_accounts_for_every_file(tmp_path, capsys):
    (tmp_path / "day").mkdir()
    (tmp_path / "day/b.jsonl.gz").write_bytes(gzip.compress(lines(RECORDS[1])))
    (tmp_path / "a.json").write_bytes(lines(RECORDS[0]))
    (tmp_path / "notes.txt").write_text("collected in January")
    (tmp_path / "logo.png").write_bytes(b"\x89PNG")
    (tmp_path / "empty.csv").touch()
    *events, skip = (item for batch in read_archives([tmp_path]) for item in batch)
    assert (events, skip.reason) == (EVENTS[:2], "unreadable_file")
    said = capsys.readouterr().err
    assert all(name in said for name in ("notes.txt", "logo.png", "empty.csv"))


@settings(max_examples=300, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.sampled_from([*LAYOUTS.values(), b'id,author,time,text\n1,a,1/13/27,"b\nc"\n2,d,,e\n']),
    st.integers(0, 200),
    st.integers(0, 50),
    st.binary(max_size=6) | st.text('"\r\n,{}[]', max_size=6).map(str.encode),
)
def test_damage_gives_events_or_a_message(read, content, start, length, junk):
    with suppress(InputError):
        assert any(
            isinstance(i, Event) for i in read(content[:start] + junk + content[start + length :])
        )


def test_inspect_prints_events_that_it_can_read_again():
    done = run("inspect", "-", stdin=lines(x_v1(), account("a", "deleted")).decode() + '{"id')
    assert done.returncode == 0
    assert "stdin:3: bad_json" in done.stderr
    assert "Read 3 records: 1 post, 1 close, 1 skipped (bad_json 1)." in done.stderr
    assert json.loads(done.stdout.splitlines()[0])["handle"] == "u10"
    assert run("inspect", "-", stdin=done.stdout).stdout == done.stdout


@pytest.mark.parametrize("content", [lines(plain()), b"id,author,text\n1,ann,hi\n"])
def test_a_pipe_is_read_as_it_comes(content):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([FACTIONWATCH, "inspect", "-"], **pipes) as process:
        process.stdin.write(content)
        process.stdin.flush()
        assert json.loads(process.stdout.readline())["author"] == "ann"


@pytest.mark.parametrize("arguments", [["absent"], ["-", "--column=x=y"], ["-", "--encoding=hex"]])
def test_a_bad_argument_exits_with_2(arguments):
    done = run("inspect", *arguments, stdin="")
    assert (done.returncode, done.stdout, "Traceback" in done.stderr) == (2, "", False)
