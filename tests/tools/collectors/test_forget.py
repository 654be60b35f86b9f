"""`forget` reaches a collector's state, whether it is running, stopped or on another machine."""

import json
from contextlib import closing

from kafka.admin import NewTopic

from factionwatch.models.campaign.file import load_campaign
from factionwatch.streams.ingest.events import Event
from factionwatch.streams.ingest.formats import decode_record
from factionwatch.streams.kafka.cluster import Cluster
from factionwatch.streams.kafka.topics import Topics
from factionwatch.tools.collectors.forgetting import erase_in_folder
from factionwatch.tools.collectors.outbox import Outbox, open_state
from factionwatch.tools.collectors.source import Position
from factionwatch.tools.kafka.event_producer import wire_lines
from support import run
from support.jetstream import Jetstream
from support.records import commit, repost, uri
from support.sources import Collecting, topic_records

ANN, SECRET = "did:plc:ann", "#voteoak with my whole heart"


def held(campaign_file):
    return b"".join(file.read_bytes() for file in (campaign_file.parent / "state").iterdir())


def anns_activity():
    reposts = [repost("ann", 2, uri("bob", 1)), repost("ann", 3, uri("stranger", 1))]
    return (
        commit("ann", 1, SECRET),
        commit("bob", 1, "#voteelm"),
        *reposts,
        commit("cy", 1, "#voteelm"),
    )


def test_a_collector_elsewhere_hears_through_kafka_and_refuses_later_posts(broker, campaign_file):
    def authors():
        records = topic_records(broker, campaign_file)
        return [e.author[8:] for r in records for e in decode_record(r.value) if e.kind == "post"]

    with (
        Jetstream(*anns_activity()) as server,
        Collecting(campaign_file, "bluesky", "--url", server.url, broker=broker.address) as running,
    ):
        running.until(lambda: "Connected" in running.log() and len(authors()) == 4)
        assert ANN.encode() in held(campaign_file)
        assert SECRET.encode() in held(campaign_file)
        done = run("forget", ANN, "--campaign", campaign_file, "--broker", broker.address)
        assert (done.returncode, "no worker has answered yet" in done.stdout) == (0, True)
        running.until(lambda: "Erased 1 account" in running.log())
        server.add(commit("ann", 4, SECRET), repost("ann", 5, uri("cy", 1)))
        server.add(commit("di", 1, "#voteoak"))
        running.until(lambda: "di" in authors())
    assert sorted(authors()) == ["ann", "ann", "bob", "cy", "di"]
    assert ANN.encode() not in held(campaign_file)
    assert SECRET.encode() not in held(campaign_file)
    assert b"did:plc:bob" in held(campaign_file)


def test_a_collector_that_writes_to_a_file_is_reached_in_its_folder(campaign_file):
    folder, campaign = campaign_file.parent / "state", load_campaign(campaign_file)
    with (
        Jetstream(*anns_activity()) as server,
        Collecting(campaign_file, "bluesky", "--url", server.url) as running,
    ):
        running.until(lambda: len(running.events()) == 4)
        (said,) = erase_in_folder(folder, campaign, [ANN])
        assert said.startswith("Asked the running collector")
        running.until(lambda: "Erased 1 account" in running.log())
        running.stop_after(4)
    assert ANN.encode() not in held(campaign_file)
    assert [file for file in folder.iterdir() if file.suffix == ".forget"] == []


def test_a_stopped_collector_loses_the_events_that_wait_too(broker, campaign_file):
    topic, folder = load_campaign(campaign_file).posts_topic, campaign_file.parent / "state"
    own, other = (folder / f"{name}.bluesky.topic.sqlite" for name in (topic, f"{topic}.other"))
    events = [Event(id="1", author=author, text=SECRET) for author in (ANN, "bob")]
    for path in (own, other):
        with closing(open_state(path)) as database:
            Outbox(database).add(wire_lines(events), Position(1))
    place = ["--campaign", campaign_file, "--broker", broker.address]
    assert f"state in {own}" in run("forget", ANN, "--state", folder, *place).stdout
    with closing(open_state(own)) as database:
        assert [json.loads(line)["author"] for line in Outbox(database).oldest()[1]] == ["bob"]
    assert [ANN.encode() in path.read_bytes() for path in (own, other)] == [False, True]


def test_forget_fails_if_collectors_elsewhere_cannot_be_told(broker, campaign_file):
    topics = Topics(load_campaign(campaign_file))
    with closing(Cluster.at(broker.address).admin()) as admin:
        full = NewTopic(topics.forgotten, 1, 1, topic_configs={"max.message.bytes": "20"})
        admin.create_topics([NewTopic(topics.posts, 6, 1), full])
    done = run("forget", ANN, "--campaign", campaign_file, "--broker", broker.address, "--wait", 0)
    assert done.returncode != 0
    assert "Collectors on other machines have not been told" in done.stderr
    assert "Traceback" not in done.stderr
