"""Each way to sign in to Kafka, on one real broker that has a listener for each protocol."""

import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from kafka.admin import UserScramCredentialUpsertion

from factionwatch.streams.kafka.cluster import Cluster
from factionwatch.tools.kafka.local_broker import free_port
from support import TREES, eventually, run
from support.deploy import output_of
from support.workers import Fleet

SCRAM = ["SCRAM-SHA-256", "SCRAM-SHA-512"]
# Each mechanism has its own password, so that a client cannot pass by using another.
PASSWORDS = {"PLAIN": "pass word", SCRAM[0]: "a,b=c 256", SCRAM[1]: "contraseña 512"}
PROTOCOLS = "PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,SASL_SSL:SASL_SSL,SSL:SSL"
MODULES = "org.apache.kafka.common.security"


def make_certificate(folder, name, *options):
    request = f"req -x509 -newkey rsa:2048 -nodes -keyout {name}.key -out {name}.pem"
    output_of("openssl", *request.split(), "-subj", f"/CN={name}", *options, cwd=folder)


@pytest.fixture(scope="module")
def sign_in(start_broker, tmp_path_factory):
    """Gives the address and the environment for a SASL mechanism, or for "certificate"."""
    folder = tmp_path_factory.mktemp("certificates")
    make_certificate(folder, "kafka", "-addext", "subjectAltName=IP:127.0.0.1")
    make_certificate(folder, "desk")
    make_certificate(folder, "stranger")
    both = folder / "both.pem"
    both.write_text((folder / "kafka.key").read_text() + (folder / "kafka.pem").read_text())
    port = free_port()
    plain, sasl, mutual = (f"127.0.0.1:{number}" for number in (port, free_port(), free_port()))
    logins = {"plain": f'plain.PlainLoginModule required user_desk="{PASSWORDS["PLAIN"]}"'}
    logins |= {name.lower(): "scram.ScramLoginModule required" for name in SCRAM}
    settings = {
        "listeners": f"PLAINTEXT://{plain},SASL_SSL://{sasl},SSL://{mutual}",
        "listener.security.protocol.map": PROTOCOLS,
        "sasl.enabled.mechanisms": ",".join(PASSWORDS),
        "ssl.keystore.type": "PEM",
        "ssl.keystore.location": both,
        "ssl.truststore.type": "PEM",
        "ssl.truststore.location": folder / "desk.pem",
        "listener.name.ssl.ssl.client.auth": "required",
    }
    for name, login in logins.items():
        settings[f"listener.name.sasl_ssl.{name}.sasl.jaas.config"] = f"{MODULES}.{login};"
    start_broker(settings, port=port)
    with closing(Cluster.at(plain).admin()) as admin:
        for name in SCRAM:
            credential = UserScramCredentialUpsertion("desk", name, PASSWORDS[name])
            assert admin.alter_user_scram_credentials([credential]) == {"desk": None}
        stored = admin.describe_user_scram_credentials
        eventually(lambda: len(stored().get("desk", {}).get("credential_infos", ())) == len(SCRAM))

    def settings_for(way, *, wrong=False):
        if way == "certificate":
            name = folder / ("stranger" if wrong else "desk")
            own = {"CERT_FILE": f"{name}.pem", "KEY_FILE": f"{name}.key"}
        else:
            password = "guess" if wrong else PASSWORDS[way]
            own = {"USERNAME": "desk", "PASSWORD": password, "MECHANISM": way}
        own["CA_FILE"] = str(folder / "kafka.pem")
        environment = {f"FACTIONWATCH_KAFKA_{name}": value for name, value in own.items()}
        return mutual if way == "certificate" else sasl, os.environ | environment

    return settings_for


def for_every_way(check):
    """All at once, since each mostly waits."""
    with ThreadPoolExecutor() as pool:
        list(pool.map(check, [*PASSWORDS, "certificate"]))


def test_every_client_signs_in(sign_in, tmp_path):
    """The commands use kafka-python. A post is counted only by way of aiokafka and Faust."""

    def check(way):
        address, environment = sign_in(way)
        campaign_file = tmp_path / way / "campaign.toml"
        campaign_file.parent.mkdir()
        campaign_file.write_text(f'topic = "{way}"\npartitions = 1\n{TREES}')
        place = ["--campaign", campaign_file, "--broker", address]
        with Fleet(address, campaign_file, campaign_file.parent) as fleet:
            worker = fleet.start(**environment)
            post = '{"id": "1", "author": "ann", "text": "#voteoak"}\n'
            fed = run("feed", "-", *place, stdin=post, env=environment)
            assert fed.returncode == 0, f"{way}: {fed.stderr}"
            worker.wait_for(lambda summary: summary["posts"]["counted"])
            eventually(
                lambda: "1 counted" in run("watch", "--once", *place, env=environment).stdout,
                explain=lambda: way,
            )

    for_every_way(check)


def test_a_wrong_password_or_certificate_gets_one_line(sign_in, campaign_file):
    def check(way):
        address, environment = sign_in(way, wrong=True)
        place = ["--campaign", campaign_file, "--broker", address]
        refused = run("watch", "--once", *place, env=environment)
        assert (refused.returncode, refused.stderr.count("\n")) == (1, 1), way
        assert "refused the sign-in" in refused.stderr
        assert "FACTIONWATCH_KAFKA_" in refused.stderr
        assert "guess" not in refused.stderr

    for_every_way(check)
