"""Lets a loop sleep until there is something for it to do."""

import asyncio


class Wakeup:
    """Wakes the one task that waits on it. A call that comes early is kept for the next wait."""

    def __init__(self) -> None:
        self._called = False
        self._over = asyncio.Event()

    def __call__(self) -> None:
        """End the wait that is under way, or else the next one."""
        self._called = True
        self._over.set()

    async def wait(self, seconds: float) -> bool:
        """Wait for at most this long, and tell whether a call ended the wait."""
        timer = asyncio.get_running_loop().call_later(seconds, self._over.set)
        await self._over.wait()
        timer.cancel()
        self._over.clear()
        called, self._called = self._called, False
        return called
