import os

import pytest

from factionwatch.models.primitives.errors import InputError
from factionwatch.streams.kafka.cluster import Cluster
from factionwatch.tools.kafka.local_broker import free_port
from support import run


def test_an_unreachable_broker_gets_one_line(campaign_file, tmp_path):
    address = f"127.0.0.1:{free_port()}"
    environment = os.environ | {"FACTIONWATCH_KEY": "k"}
    done = run(
        "worker", "--campaign", campaign_file, "--broker", address, cwd=tmp_path, env=environment
    )
    assert done.returncode == 1
    assert done.stderr.count("\n") == 1
    assert address in done.stderr


@pytest.mark.parametrize("address", ["localhost", "kafka://host:9092", "host:99999", ""])
def test_an_address_needs_a_host_and_a_port(address):
    with pytest.raises(InputError, match="HOST:PORT"):
        Cluster.at(address)


def test_a_password_implies_tls(monkeypatch):
    monkeypatch.setenv("FACTIONWATCH_KAFKA_USERNAME", "desk")
    monkeypatch.setenv("FACTIONWATCH_KAFKA_PASSWORD", "secret")
    cluster = Cluster.at("127.0.0.1:9093")
    assert cluster.settings["security_protocol"] == "SASL_SSL"
    assert "secret" not in repr(cluster)
