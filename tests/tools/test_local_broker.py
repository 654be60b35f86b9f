import signal
import socket
import subprocess
from contextlib import closing

import pytest

from factionwatch.models.campaign.file import load_campaign
from factionwatch.streams.kafka.cluster import Cluster
from factionwatch.streams.kafka.topics import Topics
from factionwatch.tools.kafka.local_broker import free_port
from support import FACTIONWATCH, run


@pytest.mark.usefixtures("broker")
def test_the_command_serves_until_it_is_told_to_stop(tmp_path, campaign_file):
    port = free_port()
    command = [FACTIONWATCH, "broker", "--port", str(port), "--dir", tmp_path / "käfka data"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout.readline() == "ready\n"
            cluster, topics = Cluster.at(f"127.0.0.1:{port}"), Topics(load_campaign(campaign_file))
            topics.create(cluster)
            with closing(cluster.admin()) as admin:
                assert topics.scores in admin.list_topics()
        finally:
            process.send_signal(signal.SIGTERM)
    assert process.returncode == 0
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.1", port))


def test_without_java_it_says_what_to_install(tmp_path):
    done = run("broker", "--dir", tmp_path, env={"PATH": str(tmp_path)})
    assert done.returncode == 1
    assert "Java 25" in done.stderr
    assert "Traceback" not in done.stderr
