import json
import tomllib
from importlib import import_module

import pytest
import yaml

from factionwatch.models.campaign.file import load_campaign
from support import ROOT
from support.deploy import CHART, output_of, queries_of

EVERYTHING = ["--set", "monitoring.enabled=true,collector.source=bluesky"]
NAME = "news-factionwatch"


def render(*options, release="news"):
    place = ["--namespace", "desk", "--set", "existingSecret=ours"]
    text = output_of("helm", "template", release, CHART, *place, *options)
    return {(item["kind"], item["metadata"]["name"]): item for item in yaml.safe_load_all(text)}


def container(stateful_set):
    return stateful_set["spec"]["template"]["spec"]["containers"][0]


def selected(labels, items):
    return [name for name, own in items.items() if labels.items() <= own.items()]


@pytest.fixture(scope="module")
def chart():
    return render(*EVERYTHING)


def test_lint_passes_and_the_version_is_the_packages():
    assert "0 chart(s) failed" in output_of("helm", "lint", "--strict", CHART, *EVERYTHING)
    version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    assert yaml.safe_load((CHART / "Chart.yaml").read_text())["appVersion"] == version


def test_the_commands_accept_the_pods_arguments_and_campaign(chart, tmp_path):
    file = tmp_path / "campaign.toml"
    file.write_text(chart["ConfigMap", NAME]["data"]["campaign.toml"])
    for name in [NAME, f"{NAME}-collector"]:
        word, *arguments = container(chart["StatefulSet", name])["args"]
        command = import_module(f"factionwatch.tools.commands.{word}").command
        if word == "collect":
            command = command.commands[arguments.pop(0)]
        arguments = [a.replace("/campaign/campaign.toml", str(file)) for a in arguments]
        assert command.make_context(word, arguments).params["campaign"] == load_campaign(file)


def test_a_campaign_file_arrives_unchanged(tmp_path):
    file = tmp_path / "campaign.toml"
    file.write_bytes('  name = "Él: {{ .Values }} \\\\ <b> 🌳"\r\n\t# ---\n\n'.encode())
    rendered = render("--set-file", f"campaign={file}")["ConfigMap", NAME]["data"]["campaign.toml"]
    assert rendered.encode() == file.read_bytes()


def test_a_worker_has_time_to_recover_and_is_ready_only_after(chart):
    worker = container(chart["StatefulSet", NAME])
    start = worker["startupProbe"]
    assert start["periodSeconds"] * start["failureThreshold"] == 1800
    paths = [worker[f"{k}Probe"]["httpGet"]["path"] for k in ["startup", "readiness", "liveness"]]
    assert paths == ["/readyz", "/readyz", "/healthz"]


def test_the_key_is_a_secret_that_the_collector_never_gets(chart):
    def secrets_of(stateful_set):
        variables = [v for v in container(stateful_set)["env"] if "valueFrom" in v]
        return {v["name"]: tuple(v["valueFrom"]["secretKeyRef"].values()) for v in variables}

    assert secrets_of(chart["StatefulSet", NAME]) == {
        "FACTIONWATCH_KEY": ("ours", "key"),
        "FACTIONWATCH_TOKEN": ("ours", "token"),
    }
    assert not secrets_of(chart["StatefulSet", f"{NAME}-collector"])


def test_rendering_makes_no_secret_and_gives_the_same_each_time(chart):
    assert "Secret" not in {kind for kind, _ in chart}
    assert render(*EVERYTHING) == chart


def test_selectors_reach_the_workers_alone_and_each_once(chart):
    def labels(kind, of):
        return {
            name: of(item)["metadata"]["labels"] for (k, name), item in chart.items() if k == kind
        }

    pods = labels("StatefulSet", lambda item: item["spec"]["template"])
    budget = chart["PodDisruptionBudget", NAME]["spec"]["selector"]["matchLabels"]
    assert selected(budget, pods) == [NAME]
    assert selected(chart["Service", NAME]["spec"]["selector"], pods) == [NAME]
    scraped = chart["ServiceMonitor", NAME]["spec"]["selector"]["matchLabels"]
    assert selected(scraped, labels("Service", lambda item: item)) == [f"{NAME}-workers"]


def test_rules_and_panels_read_only_their_own_campaign(chart, tmp_path):
    job = chart["ServiceMonitor", NAME]["spec"]["endpoints"][0]["relabelings"][0]["replacement"]
    rules = chart["PrometheusRule", NAME]["spec"]
    (tmp_path / "rules.yml").write_text(yaml.safe_dump(rules))
    output_of("promtool", "check", "rules", tmp_path / "rules.yml")
    (dashboard,) = chart["ConfigMap", f"{NAME}-grafana"]["data"].values()
    queries = [query for _, query in queries_of(json.loads(dashboard))]
    for query in queries + [rule["expr"] for rule in rules["groups"][0]["rules"]]:
        assert query.count(f'{{job="{job}"') == query.count("factionwatch_") + query.count("up{")


def test_a_long_release_name_leaves_room_for_the_revision_label():
    names = [name for kind, name in render(*EVERYTHING, release="n" * 53) if kind == "StatefulSet"]
    assert max(map(len, names)) <= 52


@pytest.mark.parametrize(
    ("setting", "remedy"),
    [
        ("collector.source=twitter", "bluesky, mastodon or x"),
        ("collector.source=mastodon", "collector.url"),
        ("collector.source=x", "FACTIONWATCH_X_TOKEN"),
        ("broker=", "HOST:PORT"),
        ("existingSecret=", "Set existingSecret"),
    ],
)
def test_a_wrong_value_is_refused_with_its_remedy(setting, remedy):
    with pytest.raises(AssertionError, match=remedy):
        render("--set", setting)
