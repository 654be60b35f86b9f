import csv
import io
import json
import socket
from http.client import HTTPConnection

import msgspec
import pytest

from factionwatch.models.primitives.errors import FactionwatchError, InputError
from factionwatch.streams.results.shares import Series
from factionwatch.streams.results.summary import Summary
from factionwatch.streams.web.access import Access
from support.dashboard import MadeUpMonitor, withheld

TOKEN = "a-made-up-token-0123"
FIGURES = ["/api/summary", "/api/series", "/api/series.csv", "/api/stream", "/metrics"]
FIGURES += ["/api/page", "/api/charts/answer-1.svg"]


def ask(server, path, body=None, **headers):
    connection = HTTPConnection("127.0.0.1", server.port, timeout=10)
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    connection.request("GET" if body is None else "POST", path, body, headers)
    response = connection.getresponse()
    response.text = response.read().decode("utf-8-sig")
    connection.close()
    return response


def test_the_api_gives_the_monitors_figures(server, monitor):
    assert msgspec.json.decode(ask(server, "/api/summary").text, type=Summary) == monitor.figures
    assert msgspec.json.decode(ask(server, "/api/series").text, type=Series) == monitor.trend
    assert "factionwatch_example_ratio 0.5" in ask(server, "/metrics").text


def test_the_csv_has_each_point_and_no_cell_that_runs(start_server):
    monitor = MadeUpMonitor({"=1+1": 0.6, 'Él, "m"': 0.4})
    monitor.trend.points[0].window = withheld(monitor.figures.factions)
    rows = list(csv.DictReader(io.StringIO(ask(start_server(monitor), "/api/series.csv").text)))
    assert [row["time"] for row in rows] == [point.time for point in monitor.trend.points]
    assert rows[-1]["cumulative_share_=1+1"] == "0.6"
    assert rows[-1]['window_24h_high_Él, "m"'] == "0.43"
    assert {value for name, value in rows[0].items() if name.startswith("window")} == {""}
    assert not any(name.startswith("=") for name in rows[0])


def test_the_csv_keeps_to_a_chosen_period(server):
    assert len(ask(server, "/api/series.csv?period=1").text.splitlines()) == 1 + 25
    assert ask(server, "/api/series.csv?period=soon").status == 400


def test_an_unknown_chart_is_told_the_known_ones(server):
    response = ask(server, "/api/charts/pie.svg")
    assert (response.status, "trend-1" in response.text) == (404, True)


@pytest.mark.parametrize("token", ["", " \n", "fifteen-letters"])
def test_a_blank_or_short_token_is_refused_on_loopback_too(token, monkeypatch):
    monkeypatch.setenv("FACTIONWATCH_TOKEN", token)
    with pytest.raises(InputError, match="needs 16 or more"):
        Access.for_host("127.0.0.1")


def test_classify_takes_json(server):
    answer = json.loads(ask(server, "/api/classify", json.dumps({"text": "é 🌳"})).text)
    assert (answer["faction"], answer["reasons"][0]["term"]) == ("Oak", "é 🌳")


@pytest.mark.parametrize(
    "body", [b"", b"go oak", b"{}", b'{"text": 1}', b'{"text": "\xff"}', b'{"text": "\\ud800"}']
)
def test_a_bad_question_is_told_the_right_form(server, body):
    response = ask(server, "/api/classify", body)
    assert response.status == 400
    assert '{"text":' in response.text


def test_a_huge_question_is_refused(server):
    assert ask(server, "/api/classify", json.dumps({"text": "a" * 70_000})).status == 413


def test_nothing_is_published_before_recovery(server, monitor):
    monitor.ready = False
    paths = ["/healthz", "/", "/metrics", "/readyz", "/api/summary", "/api/series"]
    assert [ask(server, path).status for path in paths] == [200, 200, 200, 503, 503, 503]
    assert not monitor.calls
    monitor.ready = True
    assert ask(server, "/readyz").status == 200


def test_a_busy_port_is_one_line(server, start_server, monitor):
    with pytest.raises(FactionwatchError, match=rf"^[^\n]*{server.port}.*in use.*--port[^\n]*$"):
        start_server(monitor, server.port)


def test_a_malformed_request_logs_nothing(server, caplog):
    with socket.create_connection(("127.0.0.1", server.port)) as client:
        client.sendall(b"GET / HTTP/1.1\r\nno colon\r\n\r\n")
        assert b" 400 " in client.recv(100)
    assert not caplog.records


def test_every_answer_carries_the_content_policy(server):
    for path in ["/", "/static/icon.svg", "/api/summary", "/absent"]:
        policy = ask(server, path).headers["Content-Security-Policy"]
        assert "default-src 'none'" in policy
        assert "unsafe" not in policy


@pytest.mark.parametrize("host", ["localhost:80", "LOCALHOST", "127.0.0.1:9", "[::1]:9", "[::1]"])
def test_loopback_names_are_served(server, host):
    assert ask(server, "/api/summary", Host=host).status == 200


@pytest.mark.parametrize("host", ["news.example", "localhost.example:80", "127.0.0.1.example", ""])
def test_other_names_are_refused_without_a_token(server, host):
    assert {ask(server, path, Host=host).status for path in ["/", *FIGURES]} == {403}
    assert ask(server, "/healthz", Host=host).status == 200


@pytest.mark.parametrize("origin", ["http://news.example", "http://127.0.0.1:1", "null"])
def test_pages_of_other_sites_are_refused(server, origin):
    assert ask(server, "/api/stream", Origin=origin).status == 403
    assert ask(server, "/api/summary", Origin=server.url).status == 200


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "192.0.2.1", "news.example"])
def test_off_loopback_needs_a_token(host, monkeypatch):
    monkeypatch.setenv("FACTIONWATCH_TOKEN", " ")
    with pytest.raises(InputError, match="set FACTIONWATCH_TOKEN"):
        Access.for_host(host)
    monkeypatch.setenv("FACTIONWATCH_TOKEN", f"{TOKEN}\n")
    assert Access.for_host(host).token == TOKEN


def test_a_token_guards_every_figure_and_no_probe(start_server, monitor, monkeypatch):
    monkeypatch.setenv("FACTIONWATCH_TOKEN", TOKEN)
    server = start_server(monitor)
    wrong = [
        {"Authorization": "Bearer é"},
        {"Authorization": "Bearer"},
        {"Cookie": "factionwatch="},
    ]
    for headers in [{}, *wrong]:
        assert {ask(server, path, **headers).status for path in ["/", *FIGURES]} == {401}
        assert ask(server, "/api/classify", '{"text": "a"}', **headers).status == 401
    assert not monitor.calls
    assert {ask(server, path).status for path in ["/healthz", "/readyz"]} == {200}
    assert ask(server, "/metrics", Authorization=f"Bearer {TOKEN}", Host="a.example").status == 200


def test_signing_in_sets_a_cookie_that_is_not_the_token(start_server, monitor, monkeypatch):
    monkeypatch.setenv("FACTIONWATCH_TOKEN", TOKEN)
    server = start_server(monitor)
    form = {"Content_Type": "application/x-www-form-urlencoded"}
    assert "Set-Cookie" not in ask(server, "/", "token=wrong", **form).headers
    cookie = ask(server, "/", f"token={TOKEN}", **form).headers["Set-Cookie"]
    assert "HttpOnly" in cookie
    assert TOKEN not in cookie
    assert ask(server, "/api/summary", Cookie=cookie.partition(";")[0]).status == 200
