import re
from pathlib import Path

import pytest

from support.deploy import DEPLOY, compose_services


@pytest.fixture(scope="module")
def services():
    return compose_services()


def test_every_port_is_on_loopback(services):
    ports = [port for service in services.values() for port in service.get("ports", [])]
    assert len(ports) == 5
    assert {port["host_ip"] for port in ports} == {"127.0.0.1"}


def test_every_image_is_pinned(services):
    images = [service["image"] for service in services.values() if "build" not in service]
    images += re.findall(r"^FROM (\S+:\S+)", (DEPLOY / "Dockerfile").read_text(), re.MULTILINE)
    assert len(images) == 4
    assert all(re.search(r":v?\d+\.\d+\.\d+", image) for image in images)


def test_a_service_waits_until_what_it_needs_works(services):
    for service in services.values():
        assert "ports" not in service or "healthcheck" in service
        for name, wait in service.get("depends_on", {}).items():
            runs_on = "healthcheck" in services[name]
            wanted = "service_healthy" if runs_on else "service_completed_successfully"
            assert wait["condition"] == wanted


def test_state_is_on_named_volumes_and_mounted_files_exist(services):
    def volume_at(name, path):
        return next(v["source"] for v in services[name]["volumes"] if v["target"] == path)

    assert volume_at("kafka", services["kafka"]["environment"]["KAFKA_LOG_DIRS"]) == "kafka"
    assert volume_at("worker-1", "/state") != volume_at("worker-2", "/state")
    mounts = [(name, v) for name, service in services.items() for v in service.get("volumes", [])]
    assert all(Path(v["source"]).is_file() for _, v in mounts if v["type"] == "bind")
    assert {name for name, v in mounts if v["source"] == "key"} == {
        "secrets",
        "worker-1",
        "worker-2",
    }
