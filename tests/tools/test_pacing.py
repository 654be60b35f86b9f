import pytest

from factionwatch.models.primitives.errors import InputError
from factionwatch.streams.ingest.events import Event, Skip
from factionwatch.tools.archives.pacing import LONGEST_PAUSE, paced


class Clock:
    now = 0.0

    def monotonic(self):
        return self.now

    def sleep(self, seconds):
        self.now += seconds


def play(times, speed, work=0.0):
    clock, played = Clock(), {}
    events = [Event(id=str(number), time=time) for number, time in enumerate(times)]
    for batch in paced([events], speed, clock):
        played |= {int(event.id): clock.now for event in batch}
        clock.now += work
    return [played[number] for number in range(len(times))]


def test_an_archive_that_runs_newest_first_plays_oldest_first():
    assert play([1100, 1020, None, 1000], speed=10) == [10, 2, 2, 0]


def test_time_spent_sending_does_not_slow_the_play():
    assert play([0, 10, 20], speed=1, work=3) == [0, 10, 20]


def test_a_wrong_date_does_not_stop_it():
    assert play([0, 1, 4e9], speed=1) == [0, 1, 1 + LONGEST_PAUSE]


def test_skips_are_passed_on():
    items = [Event(time=1), Skip("bad_json")]
    assert [item for batch in paced([items], 1) for item in batch] == items[::-1]


def test_posts_without_times_cannot_be_paced():
    with pytest.raises(InputError, match="needs times"):
        play([None], speed=1)
