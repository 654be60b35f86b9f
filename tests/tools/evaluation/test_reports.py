import gzip
import hashlib
import json
import re
import shlex
from html.parser import HTMLParser
from urllib.parse import unquote
from xml.etree import ElementTree

import pytest

from factionwatch.models.campaign.file import load_campaign, parse_campaign
from support import run
from support.commands import invoke
from support.labelled import labelled_posts, write_posts

ODD = "_<b>$\\x^$ [red]樫"


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.text, self.addresses = [], [], []
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        self.addresses += [value for name, value in attrs if name in ("src", "href")]

    def handle_data(self, data):
        self.text.append(data)


@pytest.fixture
def files(tmp_path):
    posts = labelled_posts()
    for n, post in enumerate(posts):
        post["text"] += f" #vote{post['label']}" * (n % 5 == 0)
        post["author"] = f"private_{post['author']}"
        post |= {"time": f"2024-05-0{1 + n % 3}T10:00:00Z", "location": ODD}
        post["label"] = post["label"].replace("Oak", ODD)
    name = json.dumps(ODD)
    (tmp_path / "c.toml").write_text(
        f'name = "<script>alert(1)</script>"\n'
        f'[factions.{name}]\nseeds = ["#voteoak"]\nresult = 50\n'
        f'[factions.Elm]\nseeds = ["#voteelm"]\nresult = 40\n[regions.{name}]'
    )
    return write_posts(tmp_path / "posts.jsonl", posts), tmp_path / "c.toml"


@pytest.mark.parametrize("command", ["replay", "evaluate", "train"])
def test_a_report_is_self_contained_inert_and_repeatable(command, files, tmp_path):
    archive, campaign = files
    options = {
        "replay": ("--campaign", campaign),
        "evaluate": ("--campaign", campaign, "--method", "hashtags"),
        "train": (),
    }[command]
    done = invoke(command, archive, *options, "--report", tmp_path / "r.html")
    assert done.exit_code == 0, done.stderr
    page = Page(tmp_path / "r.html")
    assert not {"link", "iframe", "img"} & set(page.tags)
    assert page.tags.count("script") == 1
    assert len(page.addresses) >= 3
    pictures = [unquote(a.removeprefix("data:image/svg+xml,")) for a in page.addresses]
    drawn = [text for p in pictures for text in ElementTree.fromstring(p).itertext()]
    assert ODD in drawn
    assert ODD in page.text
    assert ODD in done.stdout
    assert hashlib.sha256(archive.read_bytes()).hexdigest() in page.text
    assert "private_" not in " ".join(page.text + drawn)
    shares = re.findall(r"\d+\.\d%", done.stdout)
    assert shares[0] in " ".join(page.text)
    if options:
        (toml,) = [text for text in page.text if "[factions" in text]
        assert parse_campaign(toml) == load_campaign(campaign)


@pytest.mark.parametrize("command", ["replay", "evaluate", "train"])
def test_a_file_that_is_cut_short_is_named_on_the_page(command, files, tmp_path):
    archive, campaign = files
    packed = gzip.compress(archive.read_bytes())
    (cut := tmp_path / "cut.jsonl.gz").write_bytes(packed[: 3 * len(packed) // 4])
    options = () if command == "train" else ("--campaign", campaign, "--method", "hashtags")
    done = invoke(command, cut, *options, "--report", tmp_path / "r.html")
    assert "cut_short" in done.stderr
    page = Page(tmp_path / "r.html")
    assert "The input is cut short" in done.stdout
    assert "The input is cut short" in " ".join(page.text)
    assert all(
        "cut short" in re.sub("<.*?>", " ", unquote(a)).replace("  ", " ") for a in page.addresses
    )


def test_the_command_is_recorded_without_folders_and_a_pipe_has_no_digest(files):
    archive, campaign = files
    options = f"--campaign={campaign}", "--method", "hashtags", "--json"
    done = run("evaluate", "-", *options, stdin=archive.read_text())
    source = json.loads(done.stdout)["provenance"]
    assert source["command"] == "factionwatch evaluate - --campaign=c.toml --method hashtags --json"
    assert source["inputs"] == [{"name": "stdin", "bytes": None, "sha256": None}]


def test_the_recorded_command_runs_again(files, tmp_path):
    (tmp_path / "p.csv").write_text("user/name,post/text,side/true\nann,#voteoak,Elm\n")
    columns = "--column", "author=user/name", "--column=text=post/text", "--label", "side/true"
    options = "--campaign", files[1], "--method", "hashtags", "--json"
    first = json.loads(run("evaluate", tmp_path / "p.csv", *columns, *options).stdout)
    again = run(*shlex.split(first["provenance"]["command"])[1:], cwd=tmp_path)
    assert json.loads(again.stdout) == first
