"""The formats that came after 0.1.0 must open whole too. `freeze.py` says what each one holds."""

import json
import shutil
from contextlib import closing

import msgspec
import pytest

import factionwatch
from factionwatch.models.campaign.file import load_campaign
from factionwatch.models.discovery.explain import explain
from factionwatch.models.methods import accounts
from factionwatch.streams.kafka.cluster import Cluster
from factionwatch.streams.kafka.identity_topic import Deployment, read_identity
from factionwatch.streams.kafka.model_topic import ModelReader
from factionwatch.streams.kafka.topics import Topics
from factionwatch.streams.results.cluster_view import ClusterView
from factionwatch.streams.results.summary import read_summary
from factionwatch.streams.sheets.reader import read_sheet
from factionwatch.streams.sheets.stamps import Design
from factionwatch.streams.worker.state_folder import StateFolder
from support import ROOT
from support.sheets import rows_of
from support.stories import START

FOLDER = ROOT / "tests" / "frozen" / "1-additions"
CAMPAIGN = msgspec.structs.replace(load_campaign(FOLDER / "campaign.toml"), partitions=1)
TEXT = "puffins heritage tolls seals"
DEPLOYMENT = Deployment(
    revision=3,
    name=CAMPAIGN.name,
    since=START,
    topic_ids={"brindle": "an-id"},
    epoch=2,
    posts_epoch=2,
    ledger_epoch=1,
    gaps=[(START, START + 60, "the posts topic was made again")],
)


def stored(name):
    return json.loads((FOLDER / name).read_bytes())


def assert_holds(now, then):
    """Everything that was stored is still there. A later release may have added to it."""
    if isinstance(then, dict):
        for key, value in then.items():
            assert_holds(now[key], value)
    elif isinstance(then, list):
        for pair in zip(now, then, strict=True):
            assert_holds(*pair)
    else:
        assert now == then


def as_json(struct):
    return json.loads(msgspec.json.encode(struct))


@pytest.fixture(params=["this revision", "a later revision"])
def same_revision(request, monkeypatch):
    if request.param == "a later revision":
        monkeypatch.setattr(accounts, "REVISION", accounts.REVISION + 1)
    return stored("accounts-revision") == accounts.REVISION


@pytest.mark.parametrize("name", ["result", "result-with-people"])
def test_a_saved_result_gives_its_figures_under_any_revision(name, same_revision, tmp_path):
    result, summary = factionwatch.load(FOLDER / name), stored("result-summary.json")
    assert result.summary == summary
    assert_holds(as_json(result.monitor.summary()), summary)
    assert (summary["basis"]["coded"], result.campaign.factions) == (30, CAMPAIGN.factions)
    result.series.to_csv(tmp_path / "series.csv")
    assert_holds(rows_of(tmp_path / "series.csv"), rows_of(FOLDER / "result-series.csv"))
    result.report(tmp_path / "report.html")
    assert "archive.jsonl" in (tmp_path / "report.html").read_text()
    if same_revision:
        answer, then = result.classify(TEXT), stored("result-answer.json")
        assert answer["faction"] == then["faction"]
        assert answer["confidence"] == pytest.approx(then["confidence"], abs=0.01)
    else:
        with pytest.raises(factionwatch.InputError, match="replay the archive"):
            result.classify(TEXT)


@pytest.mark.usefixtures("same_revision")
@pytest.mark.parametrize("table", ["accounts", "posts", "reposts"])
def test_a_saved_result_gives_its_people_if_it_was_saved_with_them(table, tmp_path):
    getattr(factionwatch.load(FOLDER / "result-with-people"), table).to_csv(tmp_path / "now.csv")
    then = rows_of(FOLDER / f"result-{table}.csv")
    assert len(then) > 40
    assert_holds(rows_of(tmp_path / "now.csv"), then)
    with pytest.raises(factionwatch.InputError, match="holds no table"):
        getattr(factionwatch.load(FOLDER / "result"), table)


@pytest.mark.parametrize("name", ["accounts", "iom-nn", "adaptive", "coded"])
def test_a_summary_opens_whole(name):
    file = FOLDER / f"summary-{name}.json"
    assert_holds(as_json(read_summary(file.read_bytes())), stored(file.name))


def test_a_model_keeps_its_analysis_and_codes_and_is_used_under_its_own_revision(same_revision):
    version = ModelReader().add((FOLDER / "model-coded").read_bytes())
    summary = stored("summary-coded.json")
    assert version.coding.basis.coded == 30
    assert_holds(as_json(version.coding.validation.confusion), summary["validation"]["confusion"])
    language = version.analysis.polarization.language
    assert language.value == pytest.approx(summary["polarization"]["language"]["value"])
    assert version.analysis.moments
    small = msgspec.structs.replace(CAMPAIGN.iom_nn, runs=2, hidden_units=4, vocabulary=100)
    view = ClusterView(campaign := msgspec.structs.replace(CAMPAIGN, iom_nn=small))
    view.add_version(version)
    assert view.newest.version.number == (1 if same_revision else 0)
    if same_revision:
        assert explain(campaign, view.newest.model, TEXT).faction == "Ferry"


def test_a_sheet_still_corrects_its_archive_and_can_be_topped_up(tmp_path):
    sheet, archive = shutil.copy(FOLDER / "sheet.csv", tmp_path), FOLDER / "archive.jsonl"
    assert read_sheet(sheet).design == Design(0, 30, 105, ("Bridge", "Ferry"))
    summary = factionwatch.replay(archive, CAMPAIGN, labels=sheet).summary
    then = stored("result-summary.json")
    assert summary["basis"]["coded"] == 30
    assert_holds(summary["validation"]["draws"], then["validation"]["draws"])
    factionwatch.sample(archive, CAMPAIGN, size=40, out=sheet, top_up=True)
    now = [(row["key"], row["label"]) for row in rows_of(tmp_path / "sheet.csv")]
    assert now[:30] == [(row["key"], row["label"]) for row in rows_of(FOLDER / "sheet.csv")]
    assert [label for _, label in now[30:]] == [""] * 10


def test_the_stamp_of_a_live_draw_keeps_its_topic_and_times():
    design = Design.of_cell((FOLDER / "live-design").read_text())
    assert design == Design(7, 30, 500, ("Bridge", "Ferry & Co"), "brindle", (START, START + 3600))


def test_the_identity_topic_and_the_state_folder_give_the_deployment(
    broker, campaign_file, tmp_path
):
    cluster, topics = Cluster.at(broker.address), Topics(load_campaign(campaign_file))
    topics.create(cluster, [topics.identity])
    with closing(cluster.producer()) as producer:
        for key, name in ((None, "identity"), (b"deployment", "deployment")):
            producer.send(topics.identity, (FOLDER / name).read_bytes(), key).get()
    identity, deployment = read_identity(cluster, topics.identity)
    assert (identity.partitions, identity.languages, deployment) == (1, ["en"], DEPLOYMENT)
    saved = StateFolder(shutil.copytree(FOLDER / "state", tmp_path / "state"), "brindle").saved()
    assert (saved.identity, saved.deployment) == (identity, DEPLOYMENT)
