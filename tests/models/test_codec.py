import numpy as np
import pytest
from msgspec import Struct

from factionwatch.models.primitives import codec


class FirstShape(Struct):
    votes: int
    weights: np.ndarray


class Count(Struct):
    ballots: list[int]
    weights: np.ndarray


STORED = codec.encode(FirstShape(3, np.arange(2, dtype="<u2")))


@pytest.fixture
def three_versions_on(monkeypatch):
    """A later release, in which Count changed shape after the first version and the third."""
    first = codec.FORMAT_VERSION
    monkeypatch.setattr(codec, "FORMAT_VERSION", first + 3)
    monkeypatch.setattr(codec, "_MIGRATIONS", {})
    codec.migration(Count, first)(lambda plain: plain | {"ballots": plain["votes"]})
    codec.migration(Count, first + 2)(lambda plain: plain | {"ballots": [plain["ballots"]]})


def test_the_bytes_are_those_that_the_first_release_wrote():
    assert STORED.hex() == (
        "46574154017723a47efcd73f3782a5766f74657303a77765696768747393a33c75329102c40400000100"
    )


@pytest.mark.usefixtures("three_versions_on")
def test_old_data_takes_every_step_since_its_version_and_new_data_none():
    count = codec.decode(STORED, Count)
    assert (count.ballots, count.weights.tolist()) == ([3], [0, 1])
    assert codec.decode(codec.encode(count), Count).ballots == [3]


@pytest.mark.usefixtures("three_versions_on")
def test_a_type_that_never_changed_needs_no_step():
    assert codec.decode(STORED, FirstShape).votes == 3


def test_data_that_a_step_cannot_take_is_damaged(request):
    other = codec.encode({"weights": 1})
    request.getfixturevalue("three_versions_on")
    with pytest.raises(codec.DamagedDataError, match="votes"):
        codec.decode(other, Count)
