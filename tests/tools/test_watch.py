import json
import time

import msgspec

from factionwatch.models.campaign.file import load_campaign
from factionwatch.streams.results.cluster_view import ClusterView
from factionwatch.streams.results.summarise import summarise
from support.stories import brindle
from support.workers import Fleet


def test_between_scores_the_heartbeats_tell_an_idle_worker_from_a_dead_one(broker, tmp_path):
    with Fleet(broker.address, campaign := brindle(tmp_path), tmp_path) as fleet:
        topics, summary = (
            fleet.topics,
            summarise(ClusterView(load_campaign(campaign)), 0, live=True),
        )
        topics.create(fleet.cluster, [topics.scores, topics.reports])

        def flagged(heartbeat_age):
            for topic, age in ((topics.scores, 25), (topics.reports, heartbeat_age)):
                when = int(1000 * (time.time() - age))
                fleet.produce([msgspec.json.encode(summary)], topic, timestamp_ms=when)
            notes = json.loads(fleet.run("watch", "--once", "--json").stdout)["notes"]
            return notes[0].startswith("No worker has published")

        assert (flagged(heartbeat_age=25), flagged(heartbeat_age=0)) == (True, False)
