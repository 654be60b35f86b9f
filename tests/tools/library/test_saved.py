import json
import os
import re
import stat
import subprocess
import urllib.request

import msgspec
import pytest

import factionwatch
from factionwatch import InputError
from factionwatch.models.primitives import codec
from factionwatch.tools.demo.simulation import CAMPAIGN_FILE
from factionwatch.tools.library.saved import read_result, write_result
from support import FACTIONWATCH
from support.commands import figures, invoke

TEXT = "tolls and debt #savetheferry"


@pytest.fixture
def saved(island, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    island.save(path := tmp_path / "island.result")
    return path


def test_by_default_it_holds_the_figures_and_model_and_no_person(island, saved):
    loaded = factionwatch.load(saved)
    assert loaded.summary == island.summary
    assert list(loaded.series) == list(island.series)
    assert loaded.classify(TEXT) == island.classify(TEXT)
    # The summary and the series' stories name a few accounts that many others repost.
    figures = msgspec.json.encode([island.summary, island.monitor.series()])
    named, published = (
        set(re.findall(rb"islander_0_\d+", data)) for data in (saved.read_bytes(), figures)
    )
    assert named == published
    assert b"private-folder" not in saved.read_bytes()
    with pytest.raises(InputError, match="people=True"):
        _ = loaded.accounts


def test_people_are_saved_only_on_request_and_in_private(island, saved):
    saved.chmod(0o644)
    island.save(saved, people=True)
    assert stat.S_IMODE(saved.stat().st_mode) == 0o600
    loaded = factionwatch.load(saved)
    assert loaded.accounts.to_arrow() == island.accounts.to_arrow()
    assert loaded.posts.to_arrow() == island.posts.to_arrow()


def test_saved_people_include_nobody_whose_posts_are_gone(tmp_path):
    posts = [
        {"id": "1", "author": author, "text": f"RT @{author}_friend: {TEXT}"}
        for author in ("closed_one", "deleting_one", "staying_one")
    ]
    gone = [
        {"kind": "close", "author": "closed_one"},
        {"kind": "delete", "id": "1", "author": "deleting_one"},
    ]
    factionwatch.replay(posts + gone, CAMPAIGN_FILE).save(path := tmp_path / "saved", people=True)
    assert set(re.findall(rb"[a-z]+ing_one|closed_one", path.read_bytes())) == {b"staying_one"}
    assert factionwatch.load(path).posts["author"] == ["staying_one"]


def test_a_failed_save_keeps_the_old_file(island, saved, monkeypatch):
    def full(descriptor):
        raise OSError(28, "No space left on device")

    before = saved.read_bytes()
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(InputError, match=r"island\.result: No space"):
        island.save(saved, people=True)
    assert [path.read_bytes() for path in saved.parent.iterdir()] == [before]


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda data: b"", "not a saved result"),
        (lambda data: data[:-1], "is damaged"),
        (lambda data: data[:12], "is damaged"),
        (lambda data: data[:99] + bytes([data[99] ^ 1]) + data[100:], "is damaged"),
        (lambda data: data[:28] + b"\xff" + data[29:], "Upgrade factionwatch"),
    ],
)
def test_a_spoilt_or_newer_file_is_refused(saved, spoil, message):
    saved.write_bytes(spoil(saved.read_bytes()))
    with pytest.raises(InputError, match=message):
        factionwatch.load(saved)


@pytest.mark.parametrize("change", [{"fingerprint": 1}, {"learned": codec.encode(["older"])}])
def test_a_model_that_can_no_longer_run_leaves_the_figures(island, saved, change):
    held, source, _ = read_result(saved, people=False)
    write_result(saved, msgspec.structs.replace(held, **change), source, {})
    assert figures("replay", saved) == island.summary
    done = invoke("classify", TEXT, saved)
    assert done.exit_code == 2
    assert "replay the archive and save" in done.stderr


def test_the_commands_save_and_take_a_result(island, island_file, saved, tmp_path):
    options = "--campaign", CAMPAIGN_FILE, "--accounts", "a.csv", "--save", saved, "--save-people"
    summary = figures("replay", island_file, *options)
    assert figures("replay", saved, "--accounts", "b.csv", "--report", "r.html") == summary
    assert (tmp_path / "a.csv").read_bytes() == (tmp_path / "b.csv").read_bytes()
    assert island_file.name in (tmp_path / "r.html").read_text()
    assert figures("classify", TEXT, saved, "--campaign", CAMPAIGN_FILE) == island.classify(TEXT)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["replay", "--method", "hashtags"], "another campaign or method"),
        (["replay", "--campaign", "campaign.toml"], "another campaign or method"),
        (["replay", "campaign.toml"], "cannot be mixed"),
        (["replay", "--speed", "2"], "needs an archive"),
        (["replay", "--posts", "p.csv"], "--save-people"),
        (["replay", "--report", "island.result"], "would be overwritten"),
        (["inspect"], "a saved result, which holds no posts"),
    ],
)
@pytest.mark.usefixtures("campaign_file")
def test_what_a_saved_result_cannot_do_is_refused(saved, arguments, message):
    done = invoke(*arguments, saved)
    assert (done.exit_code, done.stdout) == (2, "")
    assert message in done.stderr


def test_it_is_served_from_the_command_and_from_python(island, saved):
    def ask(address):
        question = urllib.request.Request(
            f"{address}/api/classify",
            json.dumps({"text": TEXT}).encode(),
            {"Content-Type": "application/json"},
        )
        summary = json.load(urllib.request.urlopen(f"{address}/api/summary"))
        return summary["factions"], json.load(urllib.request.urlopen(question))

    expected = island.summary["factions"], island.classify(TEXT)
    with factionwatch.load(saved).serve() as address:
        assert ask(address) == expected
    command = [FACTIONWATCH, "replay", saved, "--serve", "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            address = re.search(r"http\S+", process.stderr.readline())[0]
            assert any("Still serving" in line for line in process.stderr)
            assert ask(address) == expected
        finally:
            process.terminate()


def test_a_supervised_result_needs_no_model_file(trees, tmp_path):
    words = {"Oak": "acorns and squirrels", "Elm": "graceful shady avenue"}
    posts = [{"author": f"{s}{n}", "text": words[s], "label": s} for s in words for n in range(30)]
    archive, model, path = (tmp_path / name for name in ("posts.json", "trees.model", "result"))
    archive.write_text(json.dumps(posts))
    assert invoke("train", archive, "--out", model).exit_code == 0
    result = factionwatch.replay(posts, trees | {"method": "supervised", "model": model})
    assert set(result.accounts["reasons"][0].split(", ")) == {"acorns", "squirrels"}
    result.save(path)
    model.unlink()
    assert factionwatch.load(path).classify("acorns")["faction"] == "Oak"
    assert str(tmp_path).encode() not in path.read_bytes()
