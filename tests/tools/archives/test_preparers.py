"""A replay on several processes gives what it gives on one, whatever the file holds."""

import csv
import gzip
import json
import os
import signal
import subprocess
import sys

import psutil
import pyarrow as pa
import pytest
from pyarrow.parquet import write_table

import factionwatch
from factionwatch.models.primitives.errors import FactionwatchError
from factionwatch.streams.ingest import runs
from factionwatch.streams.ingest.formats import encode_event
from factionwatch.tools.archives import parquet, preparers, unpacking
from factionwatch.tools.demo.simulation import CAMPAIGN_FILE
from support.stories import posts

POSTS = posts(3000)
LINES = [encode_event(post) for post in POSTS]


def line(**fields):
    return json.dumps(fields).encode()


def dated(number, date):
    return line(id=number, author=f"a{number}", text="go #votebridge", date=date)


def with_late(*lines):
    """The lines come once the other processes are at work, and each in a block of its own."""
    mixed = list(LINES)
    for place, late in enumerate(lines):
        mixed.insert(1500 + 400 * place, late)
    return b"\n".join(mixed)


FILES = {
    "plain": b"\n".join(LINES),
    "faults": with_late(
        b"\n\n{broken",
        line(kind="delete", id=POSTS[3].id, author=POSTS[3].author) + b"\n" + LINES[9],
        line(kind="close", author=POSTS[5].author),
        line(kind="gap", text="lost", time=POSTS[0].time) + b"\n" + line(author="a", text="no id"),
    ),
    "dates": with_late(dated(1, "03/04/2021"), dated(2, "25/04/2021"), dated(3, "05/04/2021")),
    "bare": with_late(
        line(id="r1", author="fan", repost_of=POSTS[1200].id),
        line(id="r2", author="fan", repost_of=POSTS[2900].id),
    ),
}


@pytest.fixture
def tasks(monkeypatch):
    """Makes small files count as large, and lists the tasks that other processes ran."""
    done, run = [], preparers.Preparers._run
    monkeypatch.setattr(unpacking, "CHUNK_BYTES", 20_000)
    monkeypatch.setattr(runs, "RUN_ROWS", 700)
    monkeypatch.setattr(preparers, "LARGE_BYTES", 0)
    monkeypatch.setattr(preparers, "cores", lambda: 2)
    monkeypatch.setattr(
        preparers.Preparers, "_run", lambda self, work: done.append(work) or run(self, work)
    )
    return done


def everything(path):
    result = factionwatch.replay(path, CAMPAIGN_FILE)
    summary = result.monitor.summary()
    figures = summary.posts, summary.accounts, summary.factions, result.monitor.series()
    return figures, list(result.accounts), list(result.posts), result.log


def assert_as_on_one_core(path, tasks, monkeypatch):
    shared = everything(path)
    assert len(tasks) > 5
    tasks.clear()
    monkeypatch.setattr(preparers, "cores", lambda: 1)
    assert everything(path) == shared
    assert not tasks
    return shared


@pytest.mark.parametrize("name", FILES)
def test_json_lines_give_the_same_figures_tables_and_log(name, tasks, tmp_path, monkeypatch):
    (path := tmp_path / "posts.jsonl").write_bytes(FILES[name])
    (counts, *_), _, _, log = assert_as_on_one_core(path, tasks, monkeypatch)
    if name == "faults":
        assert counts.skipped == {"bad_json": 1, "missing_id": 1}
        assert any("posts.jsonl:1503: bad_json" in message for message in log)
        assert "empty rows: 2 lines" in log[-1]
    else:
        assert counts.counted == len(FILES[name].splitlines())


def test_a_compressed_table_with_lines_and_stray_quotes_in_its_cells(tasks, tmp_path, monkeypatch):
    with gzip.open(path := tmp_path / "posts.csv.gz", "wt", newline="") as file:
        file.write("id,author,time,text\n")
        for number, post in enumerate(POSTS):
            csv.writer(file).writerow(
                [post.id, post.author, post.time, post.text.replace(" ", "\n")]
            )
            if number % 700 == 699:
                file.write(f'x{number},ann,,a 5" nail\n\n1,,,nobody\n')
    (counts, *_), _, _, log = assert_as_on_one_core(path, tasks, monkeypatch)
    assert (counts.counted, counts.skipped) == (len(POSTS) + 4, {"missing_author": 4})
    assert "empty rows: 5 lines" in log[-1]


def test_parquet_and_a_document_that_only_one_process_can_read(tasks, tmp_path, monkeypatch):
    monkeypatch.setattr(parquet, "BATCH_ROWS", 300)
    records = list(map(json.loads, LINES))
    write_table(pa.Table.from_pylist(records[:2000]), tmp_path / "a.parquet")
    (tmp_path / "b.json").write_text(json.dumps([*records[2000:], {"id": "1"}], indent=1))
    (counts, *_), *_ = assert_as_on_one_core(tmp_path, tasks, monkeypatch)
    assert (counts.counted, sum(counts.skipped.values())) == (len(POSTS), 1)


def test_a_process_that_dies_is_an_error_and_not_a_smaller_count(tasks, tmp_path, monkeypatch):
    (path := tmp_path / "posts.jsonl").write_bytes(FILES["plain"])
    run, started = preparers.Preparers._run, []

    def killing(self, work):
        if len(tasks) >= 5:
            started[:] = [child.process for child in self._children]
            started[0].kill()
        return run(self, work)

    monkeypatch.setattr(preparers.Preparers, "_run", killing)
    with pytest.raises(FactionwatchError, match="ended with status -9"):
        everything(path)
    assert [child.poll() for child in started] == [-9, -9]


def test_the_processes_end_when_their_parent_is_killed():
    script = (
        "from factionwatch.tools.archives import preparers as p; p.cores = lambda: 2;"
        "from factionwatch.models.campaign.file import load_campaign;"
        f"kept = p.Preparers(load_campaign({str(CAMPAIGN_FILE)!r}), False); kept.expect(2**40);"
        "print(flush=True); input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script], **pipes) as parent:
        parent.stdout.readline()
        children = psutil.Process(parent.pid).children()
        os.kill(parent.pid, signal.SIGKILL)
        assert len(children) == 2
        assert parent.stdout.read() == b""  # Which returns only once they have closed it too.
