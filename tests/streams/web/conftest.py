import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from support import lacking
from support.dashboard import MadeUpMonitor, Server


@pytest.fixture(autouse=True)
def no_token(monkeypatch):
    monkeypatch.delenv("FACTIONWATCH_TOKEN", raising=False)


@pytest.fixture(autouse=True)
def quick_ticks(monkeypatch):
    monkeypatch.setattr("factionwatch.streams.web.push.SUMMARY_SECONDS", 0.15)
    monkeypatch.setattr("factionwatch.streams.web.push.SERIES_SECONDS", 0.15)


@pytest.fixture
def monitor():
    return MadeUpMonitor()


@pytest.fixture
def start_server():
    servers = []

    def start(monitor, port=0):
        servers.append(Server(monitor, port))
        return servers[-1]

    yield start
    for server in servers:
        server.stop()


@pytest.fixture
def server(start_server, monitor):
    return start_server(monitor)


# For one module at a time: while Playwright is open, no other test can run an event loop.
@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or lacking("chromium is not on PATH")
    expect.set_options(timeout=20_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=chromium, args=["--disable-gpu", "--disable-quic"]
        )


@pytest.fixture
def visit(browser):
    """Open a page. A script error, a breach of the policy or an outside request fails the test."""
    pages, faults = [], []

    def visit(server, query="", **options):
        address = getattr(server, "url", server)
        page = browser.new_page(**{"timezone_id": "Asia/Tokyo"} | options)
        pages.append(page)
        page.on("pageerror", faults.append)
        page.on("console", lambda line: "Security Policy" in line.text and faults.append(line))
        page.on(
            "request", lambda sent: sent.url.startswith((address, "data:")) or faults.append(sent)
        )
        page.goto(address + query)
        return page

    yield visit
    for page in pages:
        page.close()
    assert not faults
