"""promtool's unit tests of the rules, each with two workers. A step is one minute."""

import json

import pytest
import yaml

from support import ROOT
from support.deploy import GRAFANA_DASHBOARD, RULES, output_of, queries_of

INFO = "factionwatch_campaign_info"
HEALTHY = {
    "up": "1x60",
    "factionwatch_ready": "1x60",
    "factionwatch_partitions_missing": "0x60",
    "factionwatch_lag_records": "40x60",
    "factionwatch_source_silent": "0x60",
    "factionwatch_last_post_timestamp_seconds": "1+60x60",
    "factionwatch_retraining_failing": "0x60",
    "factionwatch_dead_letters_total": "7x60",
    "factionwatch_accounts_seen": "10000x90",
    "factionwatch_accounts_coordinated": "500+1x90",
    "factionwatch_accounts_in_rings": "12x90",
}
# The series that differ from healthy, for both workers or for each; the alerts at each minute.
CASES = {
    "healthy": ({}, {30: []}),
    "wrong token": ({"up": "0x60", "factionwatch_ready": "_x60"}, {1: [], 3: ["NoWorker"]}),
    "one recovering": (
        {"factionwatch_ready": ("1x60", "0x20 1x40")},
        {14: [], 16: ["WorkerNotReady"], 22: []},
    ),
    "one down": (
        {"up": ("1x60", "0x60"), "factionwatch_ready": ("1x60", "_x60")},
        {16: ["WorkerNotReady"]},
    ),
    "partitions": (
        {"factionwatch_partitions_missing": "3x10 0x50"},
        {4: [], 6: ["PartitionsMissing"], 12: []},
    ),
    "lag grows": ({"factionwatch_lag_records": "2000+500x60"}, {9: [], 15: ["Lagging"]}),
    "lag barely falls": ({"factionwatch_lag_records": "90000-10x60"}, {15: ["Lagging"]}),
    "backlog clears": ({"factionwatch_lag_records": "90000-2000x45"}, {15: [], 30: []}),
    "lag is not summed": ({"factionwatch_lag_records": "800x60"}, {30: []}),
    "silence": (
        {"factionwatch_source_silent": "1x20 0x40"},
        {9: [], 11: ["SourceSilent"], 22: []},
    ),
    "never a post": ({"factionwatch_last_post_timestamp_seconds": "0x60"}, {11: ["SourceSilent"]}),
    "retraining": (
        {"factionwatch_retraining_failing": "1 0 1x10 0x40"},
        {5: [], 8: ["RetrainingFailing"], 14: []},
    ),
    "dead letters": (
        {"factionwatch_dead_letters_total": ("7x60", "0x5 1x55")},
        {4: [], 7: ["DeadLetters"], 25: []},
    ),
    "a burst": (
        {"factionwatch_accounts_coordinated": "0x5 400x85"},
        {9: [], 12: ["OrganisedActivity"]},
    ),
    "a ring, under a method that seeks no bursts": (
        {
            "factionwatch_accounts_coordinated": "_x90",
            "factionwatch_accounts_in_rings": "0x5 14x85",
        },
        {9: [], 12: ["OrganisedActivity"]},
    ),
    "a restart is no dead letter": ({"factionwatch_dead_letters_total": "7x5 0x55"}, {7: []}),
}


def series_of(changes, campaigns=("Trees", "Trees")):
    series = [
        {"series": f'{name}{{job="factionwatch",instance="{worker}"}}', "values": own}
        for name, values in (HEALTHY | changes).items()
        for worker, own in enumerate(values if isinstance(values, tuple) else [values] * 2)
    ]
    return series + [
        {
            "series": f'{INFO}{{job="factionwatch",instance="{worker}",campaign="{name}"}}',
            "values": "1x60",
        }
        for worker, name in enumerate(campaigns)
    ]


def check_rules(series, checks, folder):
    test = {"interval": "1m", "input_series": series, "promql_expr_test": checks}
    (folder / "test.yml").write_text(yaml.safe_dump({"rule_files": [str(RULES)], "tests": [test]}))
    assert "SUCCESS" in output_of("promtool", "test", "rules", folder / "test.yml")


@pytest.mark.parametrize(("changes", "expected"), CASES.values(), ids=CASES)
def test_just_the_right_alerts_fire(changes, expected, tmp_path):
    checks = [
        {
            "expr": 'count by (alertname) (ALERTS{alertstate="firing"})',
            "eval_time": f"{minute}m",
            "exp_samples": [
                {"labels": f'{{alertname="Factionwatch{a}"}}', "value": 1} for a in names
            ],
        }
        for minute, names in expected.items()
    ]
    check_rules(series_of(changes), checks, tmp_path)


def test_two_campaigns_in_one_job_stay_apart_in_alerts_and_panels(tmp_path):
    series = series_of({"factionwatch_partitions_missing": ("0x60", "3x60")}, ("Trees", "Ferry"))
    board = json.loads(GRAFANA_DASHBOARD.read_text())
    samples = {
        'count by (campaign) (ALERTS{alertstate="firing"})': ('{campaign="Ferry"}', 1),
        dict(queries_of(board, "Trees"))["Partitions missing"]: ("{}", 0),
        dict(queries_of(board, "Ferry"))["Partitions missing"]: ("{}", 3),
    }
    checks = [
        {"expr": query, "eval_time": "9m", "exp_samples": [{"labels": labels, "value": value}]}
        for query, (labels, value) in samples.items()
    ]
    check_rules(series, checks, tmp_path)


def test_every_alert_is_tested_and_has_its_remedy_in_the_manual():
    alerts = {rule["alert"] for rule in yaml.safe_load(RULES.read_text())["groups"][0]["rules"]}
    fired = {f"Factionwatch{a}" for _, at in CASES.values() for names in at.values() for a in names}
    assert fired == alerts
    manual = (ROOT / "docs" / "deployment.md").read_text()
    assert [alert for alert in alerts if alert not in manual] == []
