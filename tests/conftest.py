import uuid

import pytest
from hypothesis import settings

from factionwatch.tools.kafka.local_broker import BrokerUnavailableError, LocalBroker, free_port
from support import ROOT, TREES, lacking

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def start_broker(tmp_path_factory):
    """Start a real Apache Kafka of the test's own, to stop or to configure."""
    brokers = []

    def start(settings=None, port=None):
        broker = LocalBroker(port or free_port(), tmp_path_factory.mktemp("kafka"), settings)
        brokers.append(broker)
        try:
            broker.start()
        except BrokerUnavailableError as error:
            lacking(str(error))
        return broker

    yield start
    for broker in brokers:
        broker.kill()


@pytest.fixture(scope="session")
def broker(start_broker):
    return start_broker({"log.cleaner.backoff.ms": 500})


@pytest.fixture
def campaign_file(tmp_path):
    """The Trees campaign, on a topic of its own."""
    path = tmp_path / "campaign.toml"
    path.write_text(f'topic = "trees-{uuid.uuid4().hex[:8]}"\n{TREES}')
    return path


@pytest.fixture(scope="session")
def shared():
    """Real posts and other projects' samples, which are kept beside the repository."""
    folder = ROOT.parent / "shared"
    if not folder.is_dir():
        lacking("../shared, with the real data, is absent")
    return folder


def pytest_terminal_summary(terminalreporter):
    if skipped := terminalreporter.stats.get("skipped"):
        terminalreporter.write_sep("!", f"{len(skipped)} TESTS DID NOT RUN", red=True, bold=True)
        for report in skipped:
            terminalreporter.write_line(f"{report.nodeid}: {report.longrepr[2]}")
