import os
import shutil
import subprocess

import pytest

from factionwatch.models.primitives.errors import InputError
from factionwatch.streams.kafka.cluster import Cluster
from factionwatch.tools.kafka.local_broker import free_port
from support import lacking, run
from support.workers import Fleet

PROTOCOLS = "PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,SASL_SSL:SASL_SSL"
LOGIN = 'org.apache.kafka.common.security.plain.PlainLoginModule required user_desk="pass word";'


def test_every_client_works_over_tls_with_a_password(start_broker, tmp_path, campaign_file):
    if not shutil.which("openssl"):
        lacking("openssl is not installed")
    request = "req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out ca.pem -subj /CN=kafka"
    subprocess.run(
        ["openssl", *request.split(), "-addext", "subjectAltName=IP:127.0.0.1"],
        cwd=tmp_path, check=True, capture_output=True,
    )  # fmt: skip
    both = tmp_path / "both.pem"
    both.write_text((tmp_path / "key.pem").read_text() + (tmp_path / "ca.pem").read_text())
    plain, secure = free_port(), f"127.0.0.1:{free_port()}"
    settings = {
        "listeners": f"PLAINTEXT://127.0.0.1:{plain},SASL_SSL://{secure}",
        "listener.security.protocol.map": PROTOCOLS,
        "sasl.enabled.mechanisms": "PLAIN",
        "listener.name.sasl_ssl.plain.sasl.jaas.config": LOGIN,
        "ssl.keystore.type": "PEM",
        "ssl.keystore.location": both,
    }
    start_broker(settings, port=plain)
    login = {
        "FACTIONWATCH_KAFKA_CA_FILE": str(tmp_path / "ca.pem"),
        "FACTIONWATCH_KAFKA_USERNAME": "desk",
        "FACTIONWATCH_KAFKA_PASSWORD": "pass word",
    }
    place = ["--campaign", campaign_file, "--broker", secure]
    with Fleet(secure, campaign_file, tmp_path) as fleet:
        worker = fleet.start(**login)
        post = '{"id": "1", "author": "ann", "text": "#voteoak"}\n'
        assert run("feed", "-", *place, stdin=post, env=os.environ | login).returncode == 0
        worker.wait_for(lambda summary: summary["model"]["settled"] and summary["posts"]["counted"])
        assert "1 counted" in run("watch", "--once", *place, env=os.environ | login).stdout
    refused = run(
        "watch", *place, env=os.environ | login | {"FACTIONWATCH_KAFKA_PASSWORD": "guess"}
    )
    assert refused.returncode == 1
    assert refused.stderr.count("\n") == 1
    assert "guess" not in refused.stderr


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
