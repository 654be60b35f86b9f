"""A server on loopback for a monitor, and a monitor whose made-up figures a test can change."""

import asyncio
import math
import threading
from collections import Counter
from contextlib import AsyncExitStack

from prometheus_client import CollectorRegistry, Gauge

from factionwatch.models.discovery.explain import Answer, Reason
from factionwatch.models.methods.diagnostics import Diagnostics, Iteration, LeadingTerm, SeedHealth
from factionwatch.models.primitives.times import iso_time
from factionwatch.streams.results import health
from factionwatch.streams.results import shares as published
from factionwatch.streams.results import summary as shapes
from factionwatch.streams.web import serve

NOW = 1_798_884_000  # 2027-01-02T10:00:00Z
HOUR = 3600
UNALIGNED = published.Share(0.2, 0.15, 0.25)


class Server:
    """`serve` on a thread of its own, so that tests can use plain blocking clients."""

    def __init__(self, monitor, port=0):
        registry = CollectorRegistry()
        Gauge("factionwatch_example_ratio", "Made up.", registry=registry).set(0.5)
        self._stack = AsyncExitStack()
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        serving = serve(monitor, "127.0.0.1", port, registry)
        try:
            self.url = self._run(self._stack.enter_async_context(serving))
        except BaseException:
            self.stop()
            raise
        self.port = int(self.url.rpartition(":")[2])

    def call(self, function, *arguments):
        """Run on the server's loop, as the monitor's owner does."""

        async def call():
            return function(*arguments)

        return self._run(call())

    def stop(self):
        if self._thread.is_alive():
            self._run(self._stack.aclose())
            self._loop.call_soon_threadsafe(self._loop.stop)
            self._thread.join()
            self._loop.close()

    def _run(self, coroutine):
        return asyncio.run_coroutine_threadsafe(coroutine, self._loop).result()


class MadeUpMonitor:
    def __init__(self, shares=None):
        shares = shares or {"Oak": 0.56, "Elm": 0.44}
        self.ready = True
        self.calls = Counter()
        self.figures = made_up_summary(shares)
        self.trend = made_up_series(shares)

    def summary(self):
        self.calls["summary"] += 1
        return self.figures

    def series(self):
        self.calls["series"] += 1
        return self.trend

    def classify(self, text):
        faction = next(iter(self.figures.factions))
        return Answer(faction, 0.91, [Reason(text, faction, 0.4)])


def made_up_summary(shares):
    def terms(name, words):
        return [LeadingTerm(f"{w}{name.lower()}", 400 - 70 * n, 0.9) for n, w in enumerate(words)]

    return shapes.Summary(
        campaign="Trees",
        method="accounts",
        time=iso_time(NOW),
        model=shapes.ModelState(7, 2, True, iso_time(NOW - 180), None, []),
        factions={
            name: published.FactionScore(
                share, share - 0.02, share + 0.02, round(share * 2000), 4000, share, None
            )
            for name, share in shares.items()
        },
        leader=max(shares, key=shares.get),
        unaligned=UNALIGNED,
        accounts=shapes.AccountCounts(seen=2500, decided=2000, undecided=500, located=0),
        posts=shapes.PostCounts(9000, 8000, 14, 3, {"language": 120, "bad_json": 2}),
        period=shapes.Period(iso_time(NOW - 3 * 86400), iso_time(NOW - 2)),
        window=None,
        regions={},
        source=health.Source(iso_time(NOW - 2), False, []),
        stream=health.Stream(6, [], 42, 310.4, 180, 0),
        findings=Diagnostics(
            iterations=[Iteration(0, 600, 1900, 0.24, None), Iteration(1, 1400, 500, 0.74, 0.93)],
            stopped="Nothing more was sure enough to label.",
            terms={name: terms(name, ["#team", "tall", "old", "green"]) for name in shares},
            seeds=[SeedHealth(f"#vote{n.lower()}", n, 300, 0.012, 0.03, False) for n in shares],
            suggestions={name: terms(name, ["#plant"]) for name in shares},
        ),
        notes=["Few accounts carry a seed."],
    )


def withheld(names):
    return published.Group(None, dict.fromkeys(names, published.Share(None, None, None)))


def made_up_series(shares, hours=72):
    def group(age, margin):
        wander = [
            s * (1 + 0.1 * math.sin(age / 9 * (n + 1))) for n, s in enumerate(shares.values())
        ]
        now = [round(share / sum(wander), 4) for share in wander]
        figures = [published.Share(s, round(s - margin, 4), round(s + margin, 4)) for s in now]
        return published.Group(2500 - age, dict(zip(shares, figures, strict=True)), UNALIGNED)

    points = [
        published.Point(iso_time(NOW - age * HOUR), group(age, 0.02), group(age, 0.03))
        for age in reversed(range(hours))
    ]
    return published.Series(window_hours=24, points=points)
