"""The compose file's own commands and settings, run as processes on loopback, without Grafana."""

import json
import os
import re
import subprocess
import time
from pathlib import Path
from urllib.parse import urlencode
from urllib.request import Request, urlopen

import pytest
import yaml

from factionwatch.tools.kafka.local_broker import free_port
from support import FACTIONWATCH, ROOT, eventually
from support.deploy import (
    DEPLOY,
    GRAFANA_DASHBOARD,
    RULES,
    compose_services,
    output_of,
    program,
    queries_of,
)

WORKERS = ("worker-1", "worker-2")
QUERIES = queries_of(json.loads(GRAFANA_DASHBOARD.read_text()))


class Stack:
    def __init__(self, folder):
        self.folder, self.services, self.processes = folder, compose_services(), {}
        self.ports = {name: free_port() for name in [*WORKERS, "prometheus", "inside", "host"]}
        for name in ["key", "token"]:
            (folder / "secrets" / name).mkdir(parents=True)

    def kafka_settings(self):
        """All but the controller's address and the folder, which the local broker chooses."""
        variables = self.services["kafka"]["environment"].items()
        settings = {name[6:].lower().replace("_", "."): value for name, value in variables}
        del settings["controller.quorum.voters"], settings["log.dirs"]
        for name in ["listeners", "advertised.listeners"]:
            kinds = re.findall(r"(\w+)://", settings[name].partition(",CONTROLLER")[0])
            settings[name] = ",".join(f"{k}://127.0.0.1:{self.ports[k.lower()]}" for k in kinds)
        return settings

    def local(self, name, text):
        places = {
            "/secrets/": f"{self.folder}/secrets/",
            "/state": f"{self.folder}/{name}",
            "/campaign.toml": f"{ROOT}/tools/demo/campaign.toml",
            "kafka:19092": f"127.0.0.1:{self.ports['inside']}",
            "0.0.0.0": "127.0.0.1",
            "6066": str(self.ports.get(name)),
        }
        return re.sub("|".join(map(re.escape, places)), lambda found: places[found[0]], text)

    def start(self, name):
        service = self.services[name]
        words = (service.get("entrypoint") or ["factionwatch"]) + (service.get("command") or [])
        variables = {k: self.local(name, v) for k, v in service.get("environment", {}).items()}
        return self.spawn(name, [self.local(name, word) for word in words], **variables)

    def start_prometheus(self):
        text = (DEPLOY / "prometheus" / "prometheus.yml").read_text().replace("15s", "1s")
        for name in WORKERS:
            text = text.replace(f"{name}:6066", f"127.0.0.1:{self.ports[name]}")
        text = text.replace("/secrets/", f"{self.folder}/secrets/").replace(RULES.name, str(RULES))
        (self.folder / "prometheus.yml").write_text(text)
        options = ["--config.file=prometheus.yml", "--storage.tsdb.path=data"]
        options += [f"--web.listen-address=127.0.0.1:{self.ports['prometheus']}"]
        self.spawn("prometheus", [program("prometheus"), *options])

    def spawn(self, name, command, **variables):
        variables["PATH"] = f"{Path(FACTIONWATCH).parent}{os.pathsep}{os.environ['PATH']}"
        with (self.folder / f"{name}.log").open("ab") as log:
            self.processes[name] = subprocess.Popen(
                command, stdout=log, stderr=log, cwd=self.folder, env=os.environ | variables
            )
        return self.processes[name]

    def secret(self, name):
        return (self.folder / "secrets" / name / name).read_text().strip()

    def get(self, name, path):
        """The body, or None while the server is down or not ready."""
        headers = {"Authorization": f"Bearer {self.secret('token')}"}
        request = Request(f"http://127.0.0.1:{self.ports[name]}{path}", headers=headers)
        try:
            with urlopen(request, timeout=10) as reply:
                return reply.read().decode()
        except OSError:
            return None

    def summary(self, name="worker-1"):
        return json.loads(self.get(name, "/api/summary") or "null")

    def query(self, query):
        """Each series' value, by its one label if it has any."""
        parameters = urlencode({"query": query.replace("$__rate_interval", "1m")})
        reply = self.get("prometheus", f"/api/v1/query?{parameters}")
        rows = json.loads(reply)["data"]["result"] if reply else []
        return {",".join(row["metric"].values()): float(row["value"][1]) for row in rows}

    def wait(self, condition):
        def logs():
            return "\n".join(log.read_text()[-1500:] for log in self.folder.glob("*.log"))

        return eventually(condition, 180, logs)


@pytest.fixture(scope="module")
def stack(start_broker, tmp_path_factory):
    """The demo has played and stopped, the workers have settled, and Prometheus has seen that."""
    stack = Stack(tmp_path_factory.mktemp("stack"))
    broker = start_broker(stack.kafka_settings(), stack.ports["inside"])
    try:
        assert stack.start("secrets").wait() == 0
        stack.start_prometheus()
        for name in [*WORKERS, "feeder"]:
            stack.start(name)
        events = "count(rate(factionwatch_events_processed_total[1m]) > 0)"
        stack.wait(lambda: stack.query(events) == {"": 2})
        stack.wait(lambda: stack.query("min(factionwatch_accounts_decided) > 100"))
        stack.processes["feeder"].terminate()
        stack.processes["feeder"].wait()
        stopped = time.time()
        # Figures can look settled for a moment before the last posts are read.
        settled = "min_over_time(factionwatch_model_settled[4s]) == 1"
        stack.wait(lambda: time.time() > stopped + 4 and len(stack.query(settled)) == 2)
        yield stack
    finally:
        for process in stack.processes.values():
            process.kill()
            process.wait()
        broker.kill()


def test_every_grafana_query_returns_data(stack):
    assert [(title, query) for title, query in QUERIES if not stack.query(query)] == []


def test_no_panel_counts_the_summary_twice(stack):
    def panel(title):
        return [stack.query(query) for own, query in QUERIES if own == title]

    def figure(factions, name):
        return pytest.approx({faction: score[name] for faction, score in factions.items()})

    summary = stack.summary()
    factions, window, posts = summary["factions"], summary["window"]["factions"], summary["posts"]
    assert len(stack.query("factionwatch_share_ratio")) == 4, "both workers export both shares"
    assert panel("Share") == [figure(factions, "share")]
    assert panel("Cumulative share") == [figure(factions, f) for f in ["share", "low", "high"]]
    trailing = panel("Share in the trailing window")
    assert trailing == [figure(window, f) for f in ["share", "low", "high"]]
    assert panel("Accounts") == [
        figure(factions, "accounts"),
        {"": summary["accounts"]["undecided"]},
    ]
    assert panel("Posts held") == [{"": posts["counted"]}, {"": posts["classified"]}]
    assert panel("Workers ready") == [{"": 2}]


def test_the_rules_read_series_that_exist_and_none_fires(stack):
    (group,) = json.loads(stack.get("prometheus", "/api/v1/rules"))["data"]["groups"]
    assert {(rule["health"], rule["state"] == "firing") for rule in group["rules"]} == {
        ("ok", False)
    }
    rules = yaml.safe_load(RULES.read_text())["groups"][0]["rules"]
    for selector in {s for rule in rules for s in re.findall(r"\w+\{.*?\}", rule["expr"])}:
        assert len(stack.query(selector)) == 2, selector


def test_promtool_accepts_the_metrics(stack):
    metrics = stack.get("worker-1", "/metrics")
    assert "factionwatch_share_ratio" in metrics
    assert 'factionwatch_campaign_info{campaign="Isle of Brindle' in metrics
    assert output_of("promtool", "check", "metrics", input=metrics) == ""


def test_the_health_check_passes_and_the_token_is_in_force(stack):
    _, *check = stack.services["worker-1"]["healthcheck"]["test"]
    assert stack.spawn("check", [stack.local("worker-1", word) for word in check]).wait() == 0
    with pytest.raises(OSError, match="401"):
        urlopen(f"http://127.0.0.1:{stack.ports['worker-1']}/metrics")


def test_a_second_start_keeps_the_key(stack):
    key = stack.secret("key")
    assert stack.start("secrets").wait() == 0
    assert stack.secret("key") == key != stack.secret("token")
