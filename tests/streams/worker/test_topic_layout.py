import json
import random
import shlex
from contextlib import closing
from dataclasses import replace

from kafka import KafkaProducer
from kafka.admin import (
    ACL,
    ACLFilter,
    ACLOperation,
    ACLPermissionType,
    ResourcePattern,
    ResourceType,
)

from factionwatch.streams.kafka.layout import DAY, create_missing
from support import eventually
from support.stories import brindle
from support.workers import Fleet, edit, votes


def russian(count):
    chance, letters = random.Random(0), "абвгдежзиклмнопрстуфхцчшщыэюя"
    words = ["".join(chance.choices(letters, k=9)) for _ in range(2000)]
    posts = [vote | {"text": " ".join(chance.sample(words, 50))} for vote in votes(range(count))]
    lines = [json.dumps(post, ensure_ascii=False).encode() for post in posts]
    return [b"\n".join(lines[start : start + 500]) for start in range(0, count, 500)]


def test_topics_with_kafkas_defaults_are_mended(small):
    topics = small.topics
    with closing(KafkaProducer(**small.cluster.settings, compression_type="gzip")) as stranger:
        for record in russian(6000):
            stranger.send(topics.posts, record).get()  # The broker creates the topic.
    with closing(small.cluster.admin()) as admin:
        admin.create_topics(list(topics.layouts.keys() - {topics.posts}), wait_for_metadata=True)
    assert small.settings(topics.posts)["retention.ms"] == str(7 * DAY)
    assert small.settings(topics.ledger)["cleanup.policy"] == "delete"
    default_limit = int(small.settings(topics.packs)["max.message.bytes"])
    small.configure(topics.scores, {"retention.ms": 30 * DAY})

    worker = small.start()
    worker.settles_at(6000)
    assert max(len(record.value) for record in small.records(topics.packs)) > default_limit
    eventually(lambda: small.settings(topics.packs)["retention.ms"] == str(3 * DAY))
    for name, layout in topics.of_workers.items():
        chosen = {"retention.ms": str(30 * DAY)} if name == topics.scores else {}
        assert (layout.settings | chosen).items() <= small.settings(name).items()
    log = worker.log.read_text()
    assert log.index(f"Set retention.ms={3 * DAY} on {topics.posts},") > log.index("Assigned")
    assert f"{topics.scores} has retention.ms={30 * DAY}" in log


def test_an_unsafe_choice_or_too_many_partitions_is_refused_with_the_remedy(small):
    small.topics.create(small.cluster)
    small.configure(small.topics.ledger, {"cleanup.policy": "compact,delete"})
    refusal = small.start().refusal()
    assert "cleanup.policy=compact,delete" in refusal
    assert "factionwatch topics --create" in refusal
    edit(small.campaign_file, "partitions = 2", "partitions = 1")
    assert "Set `partitions = 2`" in small.start().refusal()


def test_a_setting_that_the_cluster_refuses_does_not_cost_the_others(small):
    name = small.topics.models
    layout = small.topics.layouts[name]
    # Kafka's own floor under this setting is 1, and a managed cluster's is some hours.
    limited = replace(layout, preferred={**layout.preferred, "segment.ms": 0, "no.such": 1})
    with closing(small.cluster.admin()) as admin:
        create_missing(admin, {name: limited})
    expected = layout.settings | {"segment.ms": str(DAY // 4)}
    eventually(lambda: expected.items() <= small.settings(name).items())


def test_the_printed_layout_is_enough_for_a_worker_that_may_change_nothing(start_broker, tmp_path):
    broker = start_broker(
        {
            "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
            "allow.everyone.if.no.acl.found": "true",
        }
    )

    def rules(kind, permission, *operations):
        names = {"CLUSTER": "kafka-cluster", "TOPIC": "*"}.items()
        places = [ResourcePattern(ResourceType[resource], name) for resource, name in names]
        pairs = [(ACLOperation[name], ACLPermissionType[permission]) for name in operations]
        return [kind("User:*", "*", *pair, place) for pair in pairs for place in places]

    denied = "DENY", "CREATE", "ALTER_CONFIGS"
    with (
        Fleet(broker.address, brindle(tmp_path, partitions=2), tmp_path) as fleet,
        closing(fleet.cluster.admin()) as admin,
    ):
        # The broker goes by the same name as its clients here, and needs this topic for groups.
        admin.create_topics({"__consumer_offsets": {"configs": {"cleanup.policy": "compact"}}})
        admin.create_acls(rules(ACL, "ALLOW", "ALL") + rules(ACL, *denied))
        refusal = fleet.start().refusal()
        assert "Kafka refused to create" in refusal
        assert "factionwatch topics" in refusal

        admin.delete_acls(rules(ACLFilter, *denied))
        wanted = {}
        for words in map(shlex.split, fleet.run("topics").stdout.splitlines()):
            configs = dict(word.split("=") for word in words[9::2])
            wanted[words[5]] = {"num_partitions": int(words[7]), "configs": configs}
        admin.create_topics(wanted, wait_for_metadata=True)
        admin.create_acls(rules(ACL, *denied))
        fleet.produce(votes(range(5)))
        fleet.start().settles_at(5)
        assert "WARNING" not in fleet.workers[-1].log.read_text()
    broker.kill()
