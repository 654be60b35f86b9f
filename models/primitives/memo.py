"""A bounded cache whose hits cost one dictionary lookup, a third of `lru_cache`'s."""

from collections.abc import Callable


class Memo[Key, Value](dict[Key, Value]):
    """Remembers a function's results by argument, and starts afresh when it holds `limit`."""

    def __init__(self, make: Callable[[Key], Value], limit: int = 300_000) -> None:
        self._make = make
        self._limit = limit

    def __missing__(self, key: Key) -> Value:
        if len(self) >= self._limit:
            self.clear()
        value = self[key] = self._make(key)
        return value
