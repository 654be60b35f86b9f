"""Polarization, stories and organised activity, through the engine."""

import random
from functools import partial
from itertools import pairwise

import msgspec
import numpy as np
import pytest
from prometheus_client import generate_latest

from factionwatch.models.campaign.schema import Faction
from factionwatch.streams.engine import Engine
from factionwatch.streams.ingest.events import Event
from factionwatch.streams.results.metrics import registry_of
from factionwatch.streams.results.series_csv import series_csv
from factionwatch.streams.training import sampling
from factionwatch.streams.training.model_version import train
from support.crowds import COMMON, TREES, campaign_of

START, DAY = 19_700 * 86400, 86400


def debate(sizes, loyalty, days=4.0, start=START, posts=4, seed=0, blocs=None):
    """A post uses its own side's words and sources with this chance, and else any side's."""
    chance, events = random.Random(seed), []
    voices = blocs or TREES[: len(sizes)]

    def text(side):
        tree = voices[side] if chance.random() < loyalty else chance.choice(voices)
        words = [*chance.choices(COMMON, k=3), *(f"{tree}{chance.randrange(20)}" for _ in range(3))]
        prefix = f"RT @{tree}news{chance.randrange(8)}: " * (chance.random() < 0.5)
        return prefix + " ".join([*words, "election"])

    for side, size in enumerate(sizes):
        for number in range(size):
            texts = [text(side) for _ in range(posts)] + [f"#vote{TREES[side]}"] * (number % 2)
            author = f"{seed}-{side}-{number}"
            for place, written in enumerate(texts):
                time = start + 1 + chance.random() * (days * DAY - 1)
                events.append(Event(id=f"{start}-{place}", author=author, text=written, time=time))
    return events


def replayed(events, factions=2, **settings):
    engine = Engine(campaign_of(factions, **settings), keep_names=True)
    engine.add(events)
    engine.retrain()
    return engine


def measures(events, **settings):
    found = replayed(events, **settings).summary().polarization
    return found.language, found.reposts


@pytest.fixture(scope="module")
def plain():
    return debate([600, 600], 0.7)


def test_the_measures_rise_from_chance_to_nothing_shared():
    found = [measures(debate([600, 600], loyalty)) for loyalty in (0, 0.5, 0.8, 1)]
    assert [measure.low for measure in found[0]] == [0, 0]
    assert found[-1][1].value == 1
    for closer, further in pairwise(found):
        assert all(a.high < b.low for a, b in zip(closer, further, strict=True))


@pytest.mark.parametrize(
    ("sizes", "posts"), [([2000, 300], 4), ([300, 2000], 4), ([3000, 3000], 4), ([600, 600], 16)]
)
def test_neither_the_mix_nor_the_volume_moves_them(sizes, posts):
    # A source is its own side's 85% of the time, so the true value is (0.85 - 0.15)².
    language, reposts = measures(debate(sizes, 0.7, posts=posts, seed=1))
    assert reposts.value == pytest.approx(0.49, abs=0.06)
    assert language.value == pytest.approx(0.49 * 3 / 7, abs=0.03)


def test_the_interval_holds_the_true_value_about_nineteen_times_in_twenty():
    found = [measures(debate([150, 150], 0.7, seed=n), method="hashtags")[1] for n in range(40)]
    assert sum(measure.low <= 0.49 <= measure.high for measure in found) >= 35


@pytest.mark.parametrize(("first", "then", "word"), [(0.4, 0.9, "rose"), (0.9, 0.4, "fell")])
def test_a_change_half_way_shows_in_the_series_and_in_words(first, then, word):
    events = debate([900, 900], first, days=3) + debate([900, 900], then, 3, START + 3 * DAY)
    engine = replayed(events)
    values = [point.polarization.reposts.value for point in engine.series().points]
    assert np.mean(values[24:72]) == pytest.approx(first**2, abs=0.07)
    assert np.mean(values[-48:]) == pytest.approx(then**2, abs=0.07)
    assert engine.summary().polarization.trend.startswith(f"Polarization {word}")
    assert engine.summary().polarization.window.reposts.value == values[-1]


def test_a_steady_debate_has_no_trend_no_surge_and_no_ring(plain):
    engine = replayed(plain)
    summary = engine.summary()
    assert summary.polarization.trend is None
    assert not [s for point in engine.series().points if point.story for s in point.story.surges]
    assert (summary.coordination.rings, summary.coordination.bursts) == ([], [])


def test_pairs_show_the_blocs():
    events = debate([400] * 3, 0.9, blocs=["oak", "oak", "ash"])
    pairs = {p.factions: p.reposts for p in replayed(events, 3).summary().polarization.pairs}
    assert pairs["oak", "elm"].low == 0
    assert min(pairs["oak", "ash"].low, pairs["elm", "ash"].low) > 0.6


@pytest.mark.parametrize(("loyalty", "humps"), [(0.95, 2), (0, 1)])
def test_positions_have_two_humps_only_if_the_camps_differ(loyalty, humps):
    engine = replayed(debate([600, 600], loyalty, posts=8))
    spread = engine.summary().polarization.positions
    beside = min(max(spread.parts[:10]), max(spread.parts[15:]))
    assert (spread.parts[12] < beside / 3) == (humps == 2)
    assert spread.parts[0] + spread.parts[-1] < 0.03
    table = engine.exports().accounts()
    oak = np.array([name[2] == "0" for name in table["account"].cells()])
    assert (np.mean((table["position"].values < 0) == oak) > 0.95) == (humps == 2)


def test_each_faction_mostly_reposts_its_own_sources(plain):
    table = replayed(plain).summary().polarization.reposting
    assert table["oak"].factions == pytest.approx({"oak": 0.85, "elm": 0.15}, abs=0.05)
    assert table["elm"].factions == pytest.approx({"oak": 0.15, "elm": 0.85}, abs=0.05)


def test_a_surge_is_named_with_its_faction_in_its_own_window(plain):
    when, text = START + 2.5 * DAY, "RT @stormdesk: elm1 elm2 #gale"
    surge = [Event(id="s", author=f"0-1-{n}", text=text, time=when + n) for n in range(300)]
    stories = [point.story for point in replayed(plain + surge).series().points if point.story]
    for story in stories:
        found = {(s.term, s.kind, s.before) for s in story.surges if s.faction == "elm"}
        inside = story.start.timestamp() < when <= story.end.timestamp() - 300
        assert (found == {("RT @stormdesk", "repost", 0), ("#gale", "hashtag", 0)}) == inside
    assert max(s.accounts for story in stories for s in story.surges) == pytest.approx(300, abs=25)


@pytest.mark.parametrize("cause", ["turnover", "conversion"])
def test_a_move_is_split_by_its_cause(cause):
    before, after = debate([600, 400], 0.95, 1), debate([400, 600], 0.95, 1, START + DAY)
    if cause == "conversion":
        for event in after:
            _, side, number = event.author.split("-")
            event.author = f"0-0-{number}" if side == "1" and int(number) >= 400 else event.author
    split = replayed(before + after).summary().story.splits["elm"]
    assert split.change == pytest.approx(0.2, abs=0.04)
    assert getattr(split, cause) == pytest.approx(split.change, abs=0.03)


@pytest.mark.parametrize("cut", [None, (0, 0.8), (0.3, 0.8)])
def test_a_window_cut_by_the_start_or_by_a_gap_is_not_compared(cut):
    events = debate([900, 300], 0.9, 1) + debate([300, 900], 0.9, 1, START + DAY, seed=1)
    kept = [e for e in events if not (cut and cut[0] <= (e.time - START) / DAY < cut[1])]
    summary = replayed(kept).summary()
    assert [bool(summary.moves), bool(summary.story.splits)] == [not cut] * 2
    assert bool(summary.story.reason) == bool(cut)


def test_nobody_has_gained_where_nothing_moved():
    day = debate([300, 300], 0.9, 1)
    again = [msgspec.structs.replace(e, id=e.id + "b", time=e.time + DAY) for e in day]
    assert replayed(day + again).summary().moves == []


def test_an_event_of_an_hour_is_shown_minute_by_minute_unless_a_window_is_set():
    events = debate([400, 400], 0.8, days=70 / 1440)
    series = replayed(events).series()
    assert (len(series.points), round(series.window_hours * 60)) == (70, 10)
    assert "window_0.166667h_polarization_language_value" in series_csv(series, ["oak", "elm"])
    assert len(replayed(events, window_hours=24).series().points) == 2


def test_a_burst_is_listed_with_the_shares_that_it_would_have_given(plain):
    text, when = "our avenues deserve better shade so stand together #voteelm", START + DAY
    copies = [Event(id="1", author=f"b{n}", text=text, time=when + n / 10) for n in range(1200)]
    engine = replayed(plain + copies)
    (burst,) = engine.summary().coordination.bursts
    assert (burst.accounts, burst.faction, burst.hashtags) == (1200, "elm", ["#voteelm"])
    assert when <= burst.start.timestamp() < burst.end.timestamp() <= when + 120
    assert burst.shares_with["elm"] == pytest.approx(0.75, abs=0.04)
    assert burst.shares_without["elm"] == pytest.approx(0.5, abs=0.03)
    metrics = generate_latest(registry_of(engine)).decode()
    assert "factionwatch_accounts_in_largest_burst 1200" in metrics
    assert 'factionwatch_window_polarization_low_ratio{measure="reposts"}' in metrics


@pytest.mark.parametrize(("seconds", "rings"), [(8, [(40, 5, "oak")]), (3000, [])])
def test_accounts_that_repost_together_within_seconds_are_a_ring(plain, seconds, rings):
    chance = random.Random(0)
    ring = [
        Event(
            id=str(post),
            author=f"r{n}",
            text=f"RT @oaknews1: election oak{post} oak9 oak10",
            time=START + post * 9000 + chance.random() * seconds,
        )
        for post in range(1, 6)
        for n in range(40)
    ]
    found = replayed(plain + ring).summary().coordination.rings
    assert [(r.accounts, r.posts, r.faction) for r in found] == rings


def test_what_cannot_be_had_is_null_with_the_reason(plain):
    bare = [msgspec.structs.replace(e, time=None) for e in plain if not e.text.startswith("RT")]
    summary = replayed(bare).summary()
    assert summary.polarization.language.value > 0.1
    assert (summary.polarization.reposts.value, summary.polarization.window, summary.story) == (
        None,
    ) * 3
    assert (
        summary.polarization.reposts.reason == summary.coordination.reason == "No post is a repost."
    )
    assert any("no believable time" in note for note in summary.notes)


def test_one_faction_alone_gives_no_measure(plain):
    factions = {"oak": Faction(("#voteoak",)), "elm": Faction(("#votelm",))}
    engine = Engine(campaign_of(factions=factions))
    engine.add(plain)
    engine.retrain()
    summary = engine.summary()
    assert "two factions" in summary.polarization.language.reason
    assert (summary.leader, summary.notes[0]) == (None, summary.caveat)
    assert "#votelm" in summary.caveat


def test_order_partitions_and_sampling_change_nothing(plain, monkeypatch):
    whole = replayed(plain).summary().polarization
    monkeypatch.setattr(sampling, "SAMPLE_POSTS", 3000)
    first = replayed(plain).summary()
    second = replayed(random.Random(0).sample(plain, len(plain)), partitions=1).summary()
    assert (first.polarization, first.story) == (second.polarization, second.story)
    assert first.polarization.reposts.low < whole.reposts.value < first.polarization.reposts.high
    assert first.story.accounts == pytest.approx(first.window.accounts, rel=0.1)


def test_threads_change_nothing_in_a_trained_version(monkeypatch):
    events, found = debate([150, 100], 0.7), []
    for threads in (True, False):
        monkeypatch.setattr("factionwatch.streams.engine.train", partial(train, threads=threads))
        version = replayed(events).version
        found.append(msgspec.json.encode([version.learned, version.diagnostics, version.analysis]))
    assert version.analysis.polarization.language.value > 0
    assert found[0] == found[1]
