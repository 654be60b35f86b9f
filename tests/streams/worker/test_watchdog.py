import asyncio
from itertools import count

import pytest

from factionwatch.streams.worker.watchdog import StuckError, raise_if_stuck
from support.simulated import simulate


def test_packs_that_wait_for_a_minute_with_no_progress_are_a_failure():
    async def scenario(clock):
        started = clock.monotonic()
        with pytest.raises(StuckError, match="60 s"):
            await raise_if_stuck(lambda: True, lambda: 7)
        assert 60 <= clock.monotonic() - started < 70

    simulate(scenario)


@pytest.mark.parametrize("case", ["idle", "slow", "waiting at times"])
def test_an_idle_or_slow_worker_is_left_alone(case):
    checks = count()
    waiting, progress = {
        "idle": (lambda: False, lambda: 7),
        "slow": (lambda: True, lambda: next(checks) // 11),
        "waiting at times": (lambda: next(checks) % 11 > 0, lambda: 7),
    }[case]

    async def scenario(clock):
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(raise_if_stuck(waiting, progress), 3600)

    simulate(scenario)
