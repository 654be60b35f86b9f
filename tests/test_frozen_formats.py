"""What a release has stored must open whole in every later one. Never edit `frozen`: add to it."""

import json

import msgspec
import numpy as np
import pytest

from factionwatch.models.campaign.file import load_campaign
from factionwatch.models.features.featurizer import Featurizer
from factionwatch.models.primitives import codec
from factionwatch.models.primitives.errors import InputError
from factionwatch.streams.engine import Engine, finish
from factionwatch.streams.ingest.formats import decode_record
from factionwatch.streams.ingest.packs import Batch, Pack, Packer
from factionwatch.streams.ingest.pseudonyms import Pseudonyms
from factionwatch.streams.kafka.model_topic import ModelReader
from factionwatch.streams.results.cluster_view import ClusterView
from factionwatch.streams.results.heartbeat import Heartbeat
from factionwatch.streams.results.shares import SCHEMA
from factionwatch.streams.results.summarise import summarise
from factionwatch.streams.results.summary import read_summary
from factionwatch.streams.state.partition import Partition
from factionwatch.streams.state.snapshot import saved_report
from factionwatch.streams.training.model_version import campaign_fingerprint, train, untrained
from factionwatch.streams.worker.identity import Identity, identity_of
from support import ROOT

FROZEN, KEY = ROOT / "tests" / "frozen", Pseudonyms("frozen")


@pytest.fixture(params=[*map(str, range(1, codec.FORMAT_VERSION + 1)), "1-additions"])
def folder(request):
    return FROZEN / request.param


def campaign_in(folder, **changes):
    return msgspec.structs.replace(load_campaign(folder / "campaign.toml"), partitions=1, **changes)


def restored(folder, campaign, model, packs="pack-*"):
    store = {bytes.fromhex(f.name[7:]): f.read_bytes() for f in folder.glob("ledger-*")}
    partition = Partition(0, campaign, KEY, Featurizer(campaign), store)
    partition.adopt(*model)
    finish(partition.load(list(store)))
    for file in sorted(folder.glob(packs)):
        partition.add(partition.ledger.next_offset, codec.decode(file.read_bytes(), Pack))
    store |= partition.ledger.writes
    return partition


@pytest.mark.parametrize("method", ["iom-nn", "adaptive"])
def test_the_state_and_the_model_give_the_summary_that_they_gave(folder, method):
    campaign = campaign_in(folder, method=method)
    view, version = (
        ClusterView(campaign),
        ModelReader().add((folder / f"model-{method}").read_bytes()),
    )
    small = msgspec.structs.replace(campaign.iom_nn, runs=2, hidden_units=4, vocabulary=100)
    assert version.fingerprint == campaign_fingerprint(
        msgspec.structs.replace(campaign, iom_nn=small)
    )
    version.fingerprint = view.newest.version.fingerprint
    view.add_version(version)
    partition = restored(folder, campaign, (version.id, view.newest.model))
    view.add_heartbeat(Heartbeat("", version.fingerprint, 0, [partition.report()]), 1)
    now, then = (
        summarise(view, 1, live=False),
        read_summary((folder / f"summary-{method}.json").read_bytes()),
    )
    assert (now.posts, now.accounts.seen, now.findings) == (
        then.posts,
        then.accounts.seen,
        then.findings,
    )
    assert now.factions["Ferry"].share == pytest.approx(then.factions["Ferry"].share)


def test_a_model_of_an_earlier_revision_is_passed_over_and_the_state_is_scored_again():
    campaign = campaign_in(folder := FROZEN / "1")
    view, stored = (
        ClusterView(campaign),
        ModelReader().add((folder / "model-accounts").read_bytes()),
    )
    view.add_version(stored)
    assert view.newest.version.number == 0
    partition = restored(folder, campaign, (view.newest.version.id, view.newest.model))
    fingerprint = view.newest.version.fingerprint
    view.add_heartbeat(Heartbeat("", fingerprint, 0, [partition.report()]), 1)
    request = view.sample_request()
    parts = finish(partition.sample(request))
    view.add_version(train(campaign, request, parts, lambda _: {}, stored))
    finish(partition.rescore(view.newest.version.id, view.newest.model))
    view.add_heartbeat(Heartbeat("", fingerprint, 0, [partition.report()]), 1)
    now = summarise(view, 1, live=False)
    then = read_summary((folder / "summary-accounts.json").read_bytes())
    assert (now.posts.counted, now.accounts.seen) == (then.posts.counted, then.accounts.seen)
    assert now.model.version == stored.number + 1
    assert now.factions["Ferry"].share == pytest.approx(then.factions["Ferry"].share, abs=0.1)
    assert now.unaligned.share is not None
    assert then.unaligned.share is None


def test_new_posts_match_the_stored_ones(folder):
    campaign = campaign_in(folder, method="hashtags")
    stored, mine = (
        codec.decode((folder / "identity").read_bytes(), Identity),
        identity_of(campaign, KEY),
    )
    assert msgspec.structs.replace(stored, deployment=mine.deployment) == mine
    partition = restored(folder, campaign, (1, ClusterView(campaign).newest.model))
    before = partition.report()
    assert before.totals[1].all()
    items = [decode_record(r.encode())[0] for r in json.loads((folder / "posts.json").read_text())]
    batch = Batch(items, np.ones(len(items), int), np.arange(len(items)), np.full(len(items), 2e9))
    for _, pack in Packer(campaign, KEY).pack(batch):
        partition.add(partition.ledger.next_offset, pack)
    assert partition.report().digest == before.digest
    assert partition.report().duplicate > before.duplicate


def test_the_tallies_give_the_figures_that_the_ledger_gives():
    campaign = campaign_in(folder := FROZEN / "1-additions", method="hashtags")
    table = {file.name[8:].encode(): file.read_bytes() for file in folder.glob("tallies-*")}
    version, model = untrained(campaign), untrained(campaign).model(campaign)
    saved = saved_report(table, version.id, model)
    rebuilt = restored(folder, campaign, (version.id, model), packs="none").report()
    assert (saved.counted, saved.digest) == (rebuilt.counted, rebuilt.digest)
    assert saved.counted > 300
    assert saved.totals[version.id].any()
    np.testing.assert_allclose(saved.totals[version.id], rebuilt.totals[version.id], rtol=1e-4)


def test_a_supervised_model_still_classifies(folder):
    engine = Engine(campaign_in(folder, method="supervised", model=str(folder / "supervised")))
    engine.retrain()
    assert engine.classify("puffins heritage tolls seals").faction == "Ferry"
    assert engine.classify("jobs commute freight growth").faction == "Bridge"


def test_newer_data_is_refused_with_the_remedy(folder):
    data = bytearray((folder / "identity").read_bytes())
    data[4] = codec.FORMAT_VERSION + 1
    with pytest.raises(InputError, match="Upgrade factionwatch"):
        codec.decode(bytes(data), Identity)
    with pytest.raises(InputError, match="Upgrade factionwatch"):
        read_summary(json.dumps({"schema": SCHEMA + 1}).encode())
