import subprocess
from pathlib import Path

import pytest

import factionwatch
from support import FACTIONWATCH, TREES
from support.commands import invoke

POSTS = "author,text,label\nann,#voteoak,Oak\nbob,#voteelm,Elm\n"


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("archive/deep").mkdir(parents=True)
    Path("archive/deep/posts.csv").write_text(POSTS)
    Path("campaign.toml").write_text(f'model = "trees.model"\n{TREES}')
    Path("plain.toml").write_text(TREES)
    Path("trees.model").write_text("a model")
    Path("soft").symlink_to("archive/deep/posts.csv")
    Path("hard").hardlink_to("archive/deep/posts.csv")
    Path("folder").symlink_to("archive")
    before = {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}
    yield
    assert {path: path.read_bytes() for path in before} == before


@pytest.mark.parametrize(
    "output",
    ["archive/deep/posts.csv", "soft", "hard", "folder/deep/../deep/posts.csv", "trees.model"],
)
@pytest.mark.parametrize(
    "command",
    [
        *(f"replay --{name}" for name in ("accounts", "posts", "series", "report", "save")),
        "evaluate --report",
        "train --out",
        "train --report",
    ],
)
def test_no_command_replaces_an_input(command, output):
    also = ["trees.model"] * command.startswith("train")  # It has no campaign.
    done = invoke(*command.split(), output, "archive", *also)
    assert done.exit_code == 2
    assert "would be overwritten" in done.stderr


def test_two_outputs_may_not_be_one_file():
    done = invoke("replay", "archive", "--accounts", "archive/a.out", "--posts", "folder/a.out")
    assert (done.exit_code, "named twice" in done.stderr) == (2, True)


def test_what_is_not_read_may_be_written_again():
    outputs = "--series", "archive/trend.out", "--accounts", "/dev/null", "--posts", "/dev/null"
    for _ in range(2):
        assert invoke("replay", "archive", "--campaign", "plain.toml", *outputs).exit_code == 0


@pytest.mark.parametrize("line", ["replay - --posts soft < hard", "inspect archive >> soft"])
def test_nor_through_a_redirection(line):
    done = subprocess.run(["sh", "-c", f'"$0" {line}', FACTIONWATCH], capture_output=True)
    assert (done.returncode, b"it is read as the input" in done.stderr) == (2, True)


def test_nor_does_the_library(monkeypatch):
    result = factionwatch.replay("archive", "plain.toml")
    monkeypatch.chdir("archive")
    for write in (result.save, result.report, result.accounts.to_csv):
        for path in ("deep/posts.csv", "../plain.toml"):
            with pytest.raises(factionwatch.InputError, match="would be overwritten"):
                write(path)
