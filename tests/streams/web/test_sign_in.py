import socket
import subprocess

import pytest
from playwright.sync_api import expect

from support import ROOT, eventually
from support.dashboard import MadeUpMonitor
from support.deploy import output_of, program

TOKEN = "a-first+token&01"


@pytest.fixture(autouse=True)
def token(no_token, monkeypatch):
    monkeypatch.setenv("FACTIONWATCH_TOKEN", TOKEN)


def sign_in(page, token=TOKEN):
    page.fill("#token", token)
    page.keyboard.press("Enter")


def test_signing_in_opens_the_page_until_the_token_changes(
    visit, start_server, monitor, monkeypatch
):
    server = start_server(monitor)
    page = visit(server, "?view=window")
    expect(page.locator("#wrong")).to_be_hidden()
    sign_in(page, "wrong")
    expect(page.locator("#wrong")).to_be_visible()
    sign_in(page)
    expect(page.locator("#status")).to_have_text("Live")
    expect(page.locator("#view")).to_have_value("window")
    server.stop()
    monkeypatch.setenv("FACTIONWATCH_TOKEN", "a-second-token-02")
    start_server(monitor, server.port)
    expect(page.locator("#token")).to_be_visible()


def test_two_dashboards_on_one_host_sign_in_and_out_apart(browser, start_server, monkeypatch):
    first = start_server(MadeUpMonitor())
    monkeypatch.setenv("FACTIONWATCH_TOKEN", other := "a-second-token-02")
    second = start_server(MadeUpMonitor())
    with browser.new_context() as context:
        page = context.new_page()
        for server, token in [(first, TOKEN), (second, other)]:
            page.goto(server.url)
            sign_in(page, token)
            expect(page.locator("#status")).to_have_text("Live")
        page.get_by_text("Sign out").click()
        expect(page.locator("#token")).to_be_visible()
        assert page.request.get(f"{second.url}/api/summary").status == 401
        assert page.request.get(f"{first.url}/api/summary").status == 200


@pytest.fixture
def proxy(server, tmp_path):
    """nginx with TLS, and the manual's own `location` block."""
    subject = "-subj", "/CN=localhost", "-keyout", "key.pem", "-out", "cert.pem"
    output_of("openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", *subject, cwd=tmp_path)
    manual = (ROOT / "docs" / "dashboard.md").read_text()
    block = manual[manual.index("location /") :].partition("}")[0].replace("6066", str(server.port))
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    (tmp_path / "nginx.conf").write_text(
        f"""daemon off; master_process off; pid nginx.pid; events {{}}
        http {{ access_log off; {"".join(f"{kind}_temp_path {kind};" for kind in kinds)}
          server {{ listen 127.0.0.1:{port} ssl;
            ssl_certificate cert.pem; ssl_certificate_key key.pem; {block} }} }} }}"""
    )
    command = [program("nginx"), "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"]
    with subprocess.Popen(command) as process:
        try:
            eventually((tmp_path / "nginx.pid").exists, 20)
            yield f"https://127.0.0.1:{port}/watch/"
        finally:
            process.terminate()


def test_the_dashboard_works_under_a_path_behind_a_tls_proxy(visit, proxy, monitor):
    page, sockets = visit(proxy, ignore_https_errors=True), []
    page.on("websocket", lambda opened: sockets.append(opened.url))
    sign_in(page)
    expect(page.locator("#answer h2")).to_have_text("Oak leads by 12.0 points")
    monitor.figures.leader = None
    expect(page.locator("#answer h2")).to_have_text("Too close to call")
    assert sockets[0].startswith(proxy.replace("https", "wss"))
    assert [cookie["secure"] for cookie in page.context.cookies()] == [True]
    page.fill("#text", "acorn")
    page.click("#try button")
    expect(page.locator("#judgement")).to_contain_text("Oak, confidence 91%")
    page.get_by_text("Sign out").click()
    expect(page.locator("#token")).to_be_visible()
    assert page.url == proxy
