"""Writes made-up samples of the stored formats into a new folder of `frozen`.

python tests/freeze.py FOLDER                    every format, by this code
python tests/freeze.py FOLDER --first-release    a collector's state, by the code of 0.1.0

Run it whenever a stored format gains a version or a field.
"""

import argparse
import json
import os
import shutil
import subprocess
import tempfile
from contextlib import chdir, closing
from pathlib import Path

import msgspec
import numpy as np

import factionwatch
from factionwatch.models import TextClassifier
from factionwatch.models.campaign.file import load_campaign
from factionwatch.models.features.featurizer import Featurizer
from factionwatch.models.methods import accounts
from factionwatch.models.primitives import codec
from factionwatch.streams.engine import Engine
from factionwatch.streams.ingest.formats import decode_record
from factionwatch.streams.ingest.packs import Batch, Packer
from factionwatch.streams.ingest.pseudonyms import Pseudonyms
from factionwatch.streams.kafka.identity_topic import Deployment
from factionwatch.streams.kafka.model_topic import chunked
from factionwatch.streams.sheets.reader import read_sheet
from factionwatch.streams.sheets.stamps import Design
from factionwatch.streams.state.partition import Partition
from factionwatch.streams.state.snapshot import snapshot
from factionwatch.streams.training.model_version import untrained
from factionwatch.streams.worker.identity import identity_of
from factionwatch.streams.worker.state_folder import Membership, StateFolder
from factionwatch.tools.collectors.forgetting import erase_in_folder
from factionwatch.tools.collectors.outbox import Outbox, open_state
from factionwatch.tools.collectors.source import Backlog, Position
from factionwatch.tools.demo.simulation import CAMPAIGN_FILE
from support import FACTIONWATCH, ROOT
from support.jetstream import V2, Jetstream
from support.records import account, commit, repost, uri
from support.releases import first_release
from support.sheets import code
from support.stories import START, posts, story

CAMPAIGN = msgspec.structs.replace(load_campaign(CAMPAIGN_FILE), partitions=1)
KEY, RECORDS = Pseudonyms("frozen"), story(400)
ITEMS = [item for record in RECORDS for item in decode_record(record)]


def write(name, data):
    Path(name).write_bytes(data if isinstance(data, bytes) else json.dumps(data).encode())


def identity():
    write("identity", codec.encode(first := identity_of(CAMPAIGN, KEY)))
    gaps = [(START, START + 60.0, "the posts topic was made again")]
    latest = Deployment(3, CAMPAIGN.name, START, {"brindle": "an-id"}, 2, 2, 1, gaps)
    write("deployment", codec.encode(latest))
    StateFolder(Path("state"), "brindle").adopt(Membership(first, latest))


def tables():
    write("posts.json", [record.decode() for record in RECORDS[:20]])
    campaign = CAMPAIGN.with_method("hashtags")
    version, offset = untrained(campaign), 0
    partition = Partition(0, campaign, KEY, Featurizer(campaign), {})
    partition.adopt(version.id, version.model(campaign))
    # The last packs are left unmerged, as they would be by a worker that is upgraded mid-stream.
    for start in (0, 200, 400):
        count = len(part := ITEMS[start : start + 200])
        arrivals = np.full(count, START + 1e6)
        batch = Batch(part, np.zeros(count, int), start + np.arange(count), arrivals)
        for _, pack in Packer(campaign, KEY).pack(batch):
            if start < 400:
                partition.add(offset, pack)
            else:
                write(f"pack-{offset}", codec.encode(pack))
            offset += 1
    for key, value in partition.ledger.writes:
        write(f"ledger-{key.hex()}", value)
    for key, value in snapshot(partition, version.id).items():
        write(f"tallies-{key.decode()}", value)


def sheets():
    write("archive.jsonl", b"\n".join(RECORDS) + b"\n")
    drawn = factionwatch.sample("archive.jsonl", CAMPAIGN, size=30, out="sheet.csv", posts_each=1)
    truth = {post.author: post.label for post in posts(400)}
    code(drawn.path, ["none", *(truth[account] for account in drawn.accounts[1:])])
    live = Design(7, 30, 500, ("Bridge", "Ferry & Co"), "brindle", (START, START + 3600))
    write("live-design", live.cell().encode())


def models():
    small = msgspec.structs.replace(CAMPAIGN.iom_nn, runs=2, hidden_units=4, vocabulary=100)
    for name in ("accounts", "iom-nn", "adaptive", "coded"):
        method, coded = ("accounts", [read_sheet("sheet.csv")]) if name == "coded" else (name, [])
        campaign = msgspec.structs.replace(CAMPAIGN, method=method, iom_nn=small)
        engine = Engine(campaign, sheets=coded)
        engine.add(ITEMS)
        engine.retrain()
        ((_, chunk),) = chunked(engine.version)
        write(f"model-{name}", chunk)
        write(f"summary-{name}.json", msgspec.json.encode(engine.summary()))
    write("accounts-revision", accounts.REVISION)
    labelled = posts(200)
    classifier = TextClassifier().fit([p.text for p in labelled], [p.label for p in labelled])
    classifier.save("supervised")


def results():
    result = factionwatch.replay("archive.jsonl", "campaign.toml", labels="sheet.csv")
    result.save("result")
    result.save("result-with-people", people=True)
    write("result-summary.json", result.summary)
    write("result-answer.json", result.classify("puffins heritage tolls seals"))
    for name in ("accounts", "posts", "reposts", "series"):
        getattr(result, name).to_csv(f"result-{name}.csv")


def collector(environment):
    """Collect twice. The second run's output is full, so its events stay in the outbox."""
    delivered = [
        commit("ann", 1, "#voteferry for the puffins"),
        commit("bob", 1, "#votebridge for jobs"),
        commit("cy", 1, "#voteferry, regretted"),
        commit("cy", 1, operation="delete"),
        commit("di", 1, "#voteferry and gone"),
        account("di", "deleted"),
        {"did": "did:plc:hal", "kind": "sync", "sync": {"rev": "r"}},
        repost("early", 1, uri("fay", 1)),
        commit("gus", 1, "#votebridge last"),
    ]
    with Jetstream(*delivered) as server, Path("/dev/full").open("wb") as full:
        command = [FACTIONWATCH, "collect", "bluesky", "--url", server.url + V2, "--output", "-"]
        command, environment = [*command, "--state", "collector"], os.environ | environment
        with subprocess.Popen(command, stdout=subprocess.PIPE, env=environment) as process:
            assert any(b"last" in line for line in process.stdout)
            process.terminate()
        server.add(commit("eve", 1, "#voteferry waiting"))
        assert subprocess.run(command, stdout=full, env=environment).returncode
        write("jetstream.json", server.frames)


def forgetting_and_backlog():
    list(erase_in_folder(Path("collector"), CAMPAIGN, ["did:plc:ida"]))
    with closing(open_state(next(Path("collector").iterdir()))):  # As a running collector has it.
        list(erase_in_folder(Path("collector"), CAMPAIGN, ["did:plc:jo"]))
    with closing(open_state(Path("backlog.sqlite"))) as database:
        backlog = Backlog(START - 3600, START, ("#voteferry", "#votebridge"), "page-2")
        Outbox(database).add([], Position(START, backlog=backlog))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("folder")
    parser.add_argument("--first-release", action="store_true")
    arguments = parser.parse_args()
    (folder := ROOT / "tests" / "frozen" / arguments.folder).mkdir()
    shutil.copy(CAMPAIGN_FILE, folder)
    with chdir(folder), tempfile.TemporaryDirectory() as scratch:
        if arguments.first_release:
            collector(first_release(Path(scratch)))
        else:
            collector({})
            for part in (forgetting_and_backlog, identity, tables, sheets, models, results):
                part()
        for journal in Path().rglob("*-journal"):
            assert not journal.stat().st_size
            journal.unlink()
