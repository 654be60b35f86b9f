"""Real worker processes on a real broker, and what a user can see of them."""

import json
import os
import re
import signal
import subprocess
import sys
import urllib.request
from collections import Counter
from contextlib import closing

from kafka import KafkaProducer, TopicPartition
from kafka.admin import ConfigResource, ConfigResourceType
from kafka.errors import NoError
from kafka.structs import OffsetAndMetadata
from prometheus_client.parser import text_string_to_metric_families

from factionwatch.models.campaign.file import load_campaign
from factionwatch.streams.kafka.cluster import Cluster
from factionwatch.streams.kafka.survey import Survey
from factionwatch.streams.kafka.topics import Topics
from factionwatch.tools.kafka.local_broker import free_port
from support import FACTIONWATCH, eventually, run

KEY = "a test key"


def votes(numbers, text="#voteferry"):
    """One post each from as many accounts."""
    return [{"id": str(n), "author": f"voter{n}", "text": text} for n in numbers]


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


class Worker:
    def __init__(self, fleet, name):
        self.fleet = fleet
        self.state, self.log = fleet.folder / name, fleet.folder / f"{name}.log"
        self.port = free_port()
        self.process = None

    def start(self, prelude=None, **environment):
        """`prelude` is Python to run first in the worker's process, as to shorten a period."""
        fleet, main = self.fleet, "from factionwatch.tools.cli import main; main()"
        command = [sys.executable, "-P", "-c", f"{prelude}\n{main}"] if prelude else [FACTIONWATCH]
        command += ["worker", "--campaign", fleet.campaign_file]
        command += ["--broker", fleet.address, "--state", self.state, "--port", str(self.port)]
        with self.log.open("ab") as log:
            environment = os.environ | {"FACTIONWATCH_KEY": KEY} | environment
            self.process = subprocess.Popen(command, stdout=log, stderr=log, env=environment)
        return self

    def kill(self):
        self.process.kill()
        assert self.process.wait() == -signal.SIGKILL, self.log.read_text()

    def stop(self):
        self.process.terminate()
        assert self.process.wait(30) == 0, self.log.read_text()

    def refusal(self):
        """Wait for the worker to refuse to run, and return its last line."""
        assert self.process.wait(40) == 2, self.log.read_text()
        return self.log.read_text().splitlines()[-1]

    def status(self, path):
        try:
            with urllib.request.urlopen(f"http://127.0.0.1:{self.port}{path}", timeout=10) as reply:
                return reply.status
        except OSError as error:
            return getattr(error, "code", None)

    def get(self, path):
        """The body, or None while the worker is down or not ready."""
        try:
            with urllib.request.urlopen(f"http://127.0.0.1:{self.port}{path}", timeout=10) as reply:
                return reply.read().decode()
        except OSError:
            return None

    def summary(self):
        return json.loads(self.get("/api/summary") or "null")

    def metric(self, name, **labels):
        for family in text_string_to_metric_families(self.get("/metrics") or ""):
            for sample in family.samples:
                if sample.name == f"factionwatch_{name}" and sample.labels == labels:
                    return sample.value
        return None

    def partitions(self):
        assignments = re.findall(r"Assigned partitions (.*)", self.log.read_text())
        return json.loads(assignments[-1]) if assignments else []

    def wait_for(self, condition, seconds=90):
        """Return the first summary that meets the condition."""

        def met():
            assert self.process.poll() is None, f"{self.process} {self.log.read_text()}"
            summary = self.summary()
            return summary and condition(summary) and summary

        def explain():
            return (
                f"\n{(self.summary() or {}) | {'findings': '...'}}\n{self.log.read_text()[-3000:]}"
            )

        return eventually(met, seconds, explain)

    def settles_at(self, count):
        return self.wait_for(lambda s: s["model"]["settled"] and s["posts"]["counted"] == count)

    def ready(self):
        self.wait_for(lambda summary: not summary["stream"]["missing"])
        return self


class Fleet:
    """The workers of one campaign. Use it as a context manager, which ends them all."""

    def __init__(self, address, campaign_file, folder):
        self.address, self.campaign_file, self.folder = address, campaign_file, folder
        self.cluster = Cluster.at(address)
        self.topics = Topics(load_campaign(campaign_file))
        self.workers = []

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for worker in self.workers:
            worker.process.kill()
            worker.process.wait()

    def start(self, **environment):
        self.workers.append(Worker(self, f"worker{len(self.workers)}"))
        return self.workers[-1].start(**environment)

    def produce(self, events, topic=None, compression=None, **options):
        """Write as a stranger's collector would: one record each, with no key."""
        self.topics.create(self.cluster, [self.topics.posts])
        settings = self.cluster.settings | {"linger_ms": 5, "compression_type": compression}
        with closing(KafkaProducer(**settings)) as producer:
            values = (e if isinstance(e, bytes) else json.dumps(e).encode() for e in events)
            for sent in [
                producer.send(topic or self.topics.posts, value, **options) for value in values
            ]:
                sent.get()

    def records(self, topic):
        """Everything now on a topic."""
        with closing(self.cluster.consumer(auto_offset_reset="earliest")) as consumer:
            places = [TopicPartition(topic, p) for p in consumer.partitions_for_topic(topic)]
            consumer.assign(places)
            ends, records = consumer.end_offsets(places), []
            while any(consumer.position(place) < ends[place] for place in places):
                records += [r for batch in consumer.poll(200).values() for r in batch]
            return records

    def last_score(self):
        return json.loads(eventually(lambda: self.records(self.topics.scores))[-1].value)

    def unmerged_packs(self):
        """How many packs have no ledger entry."""
        merged = Counter()
        for record in self.records(self.topics.ledger):
            last = int.from_bytes(record.key[8:16]) if record.value else -1
            merged[record.partition] = max(merged[record.partition], last + 1)
        return len(self.records(self.topics.packs)) - sum(merged.values())

    def configure(self, topic, settings):
        with closing(self.cluster.admin()) as admin:
            values = {key: str(value) for key, value in settings.items()}
            admin.alter_configs([ConfigResource(ConfigResourceType.TOPIC, topic, values)])

    def settings(self, topic):
        with closing(self.cluster.admin()) as admin:
            resource = ConfigResource(ConfigResourceType.TOPIC, topic)
            found = admin.describe_configs([resource], config_filter="all")["topic"][topic]
        return {key: setting["value"] for key, setting in found.items()}

    def survey(self):
        with closing(self.cluster.admin()) as admin:
            return Survey.take(admin, self.topics.layouts)

    def delete(self, *topics):
        before = self.survey().ids
        with closing(self.cluster.admin()) as admin:
            admin.delete_topics(list(topics))
            eventually(
                lambda: (
                    not any(
                        str(t["topic_id"]) == before[t["name"]]
                        for t in admin.describe_topics(topics)
                    )
                )
            )

    def truncate(self, topic, offset=-1, partition=0):
        """Do as retention does. By default, all of a partition's records go."""
        with closing(self.cluster.admin()) as admin:
            admin.delete_records({TopicPartition(topic, partition): offset})

    def run(self, *arguments, **options):
        place = ["--campaign", self.campaign_file, "--broker", self.address]
        return run(*arguments, *place, **options)

    def rewind_intake(self):
        """Kafka allows this only once the group has noticed that its members are gone."""
        start = {TopicPartition(self.topics.posts, p): OffsetAndMetadata(0) for p in range(6)}
        with closing(self.cluster.admin()) as admin:
            results = admin.alter_group_offsets(f"{self.topics.posts}.intake", start)
        return all(result is NoError for result in results.values())
