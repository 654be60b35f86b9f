"""Reads deploy/ through the programs that will read it."""

import json
import shutil
import subprocess

from support import ROOT, lacking

DEPLOY = ROOT / "deploy"
CHART = DEPLOY / "helm" / "factionwatch"
RULES = CHART / "files" / "alert-rules.yml"
GRAFANA_DASHBOARD = CHART / "files" / "grafana-dashboard.json"


def program(name):
    return shutil.which(name) or lacking(f"{name} is not on PATH")


def output_of(name, *arguments, **options):
    done = subprocess.run([program(name), *arguments], capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def compose_services():
    text = output_of("docker-compose", "-f", DEPLOY / "compose.yaml", "config", "--format", "json")
    return json.loads(text.replace("$$", "$"))["services"]


def queries_of(dashboard, campaign="Isle of Brindle referendum (fictional)"):
    return [
        (panel["title"], target["expr"].replace("$campaign", campaign))
        for panel in dashboard["panels"]
        for target in panel["targets"]
    ]
