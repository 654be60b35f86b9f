import pytest

from support.dashboard import MadeUpMonitor, Server


@pytest.fixture(autouse=True)
def no_token(monkeypatch):
    monkeypatch.delenv("FACTIONWATCH_TOKEN", raising=False)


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
