import pytest

from support.stories import brindle, story
from support.workers import Fleet


@pytest.fixture
def fleet(broker, tmp_path):
    with Fleet(broker.address, brindle(tmp_path), tmp_path) as fleet:
        yield fleet


@pytest.fixture
def small(broker, tmp_path):
    """A fleet whose campaign is quick to start and to train."""
    campaign = brindle(tmp_path, method='"hashtags"', partitions=2)
    with Fleet(broker.address, campaign, tmp_path) as fleet:
        yield fleet


@pytest.fixture(scope="session")
def records():
    return story(4000)
