"""Installs and upgrades the chart on a real API server, with the real StatefulSet controller."""

import shutil
import uuid

import pytest

from support import eventually
from support.deploy import CHART
from support.kubernetes import control_plane

NAME = "news-factionwatch"


@pytest.fixture(scope="module")
def plane(tmp_path_factory):
    with control_plane(tmp_path_factory.mktemp("kubernetes")) as plane:
        yield plane


class Release:
    """One release with a collector, in a namespace of its own."""

    def __init__(self, plane):
        self.plane, self.namespace = plane, uuid.uuid4().hex

    def deploy(self, tag, chart=CHART):
        options = ["--install", "--create-namespace", "--namespace", self.namespace]
        values = f"collector.source=bluesky,image.tag={tag}"
        self.plane.helm("upgrade", "news", chart, *options, "--set", values)

    def uninstall(self):
        self.plane.helm("uninstall", "news", "--namespace", self.namespace)

    def request(self, path, method="GET"):
        group = "apis/apps" if path.startswith("statefulsets") else "api"
        return self.plane.request(f"/{group}/v1/namespaces/{self.namespace}/{path}", method)

    def secret(self):
        return self.request(f"secrets/{NAME}")["data"]

    def tag_of(self, pod):
        found = self.request(f"pods/{NAME}-{pod}")
        return found and found["spec"]["containers"][0]["image"].partition(":")[2]

    def wait_for(self, pod, tag):
        eventually(lambda: self.tag_of(pod) == tag, 30)


def test_the_key_outlives_upgrades_and_a_lost_one_is_never_replaced(plane):
    release = Release(plane)
    release.deploy("first")
    release.wait_for("0", "first")
    made = release.secret()
    release.deploy("second")
    assert release.secret() == made
    release.uninstall()
    release.deploy("third")
    assert release.secret() == made
    assert release.request(f"secrets/{NAME}", "DELETE")
    with pytest.raises(AssertionError, match="Restore it"):
        release.deploy("fourth")
    release.uninstall()
    with pytest.raises(AssertionError, match="Restore it"):
        release.deploy("fifth")


def test_pods_that_never_started_do_not_block_an_upgrade(plane):
    release = Release(plane)
    release.deploy("mistyped")
    release.wait_for("collector-0", "mistyped")
    release.wait_for("1", "mistyped")
    release.deploy("mended")
    release.wait_for("collector-0", "mended")
    release.wait_for("1", "mended")


def test_a_collector_from_the_first_chart_upgrades_and_keeps_its_volume(plane, tmp_path):
    """That chart's policy, which cannot be changed in place, waits for a pod to be ready."""
    first = shutil.copytree(CHART, tmp_path / "chart")
    template = first / "templates" / "collector.yaml"
    template.write_text(template.read_text().replace('"Parallel"', '"OrderedReady"'))
    release, collector = Release(plane), f"statefulsets/{NAME}-collector"
    release.deploy("mistyped", first)
    release.wait_for("collector-0", "mistyped")
    claim = f"persistentvolumeclaims/state-{NAME}-collector-0"
    volume = release.request(claim)["metadata"]["uid"]
    release.deploy("mended")
    eventually(lambda: release.request(collector)["status"]["observedGeneration"] == 2)
    assert release.tag_of("collector-0") == "mistyped"
    assert release.request(f"{collector}?propagationPolicy=Orphan", "DELETE")
    eventually(lambda: not release.request(collector))
    release.deploy("mended")
    release.wait_for("collector-0", "mended")
    assert release.request(claim)["metadata"]["uid"] == volume
