"""What the page says, without a browser."""

import io
import re
from dataclasses import replace
from datetime import datetime
from typing import get_args
from xml.etree import ElementTree
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rich.console import Console, Group

from factionwatch.models.campaign.file import parse_campaign
from factionwatch.models.campaign.schema import MethodName
from factionwatch.models.methods.diagnostics import Diagnostics, Iteration
from factionwatch.models.primitives.times import iso_time
from factionwatch.streams.engine import Engine
from factionwatch.streams.ingest.events import Event
from factionwatch.streams.pages.campaign_page import campaign_document
from factionwatch.streams.pages.charts.svg_file import svg_file
from factionwatch.streams.pages.charts.time_axis import MOST_TICKS, time_ticks
from factionwatch.streams.pages.colours import colours_of
from factionwatch.streams.pages.formats import interval
from factionwatch.streams.pages.layout import section_node
from factionwatch.streams.pages.markup import serialised
from factionwatch.streams.pages.status import problems_of, status_of
from factionwatch.streams.pages.view import Choices, View
from factionwatch.streams.results.shares import FactionScore
from factionwatch.tools.library.display import as_html
from factionwatch.tools.terminal.table import details, headline
from support import TREES
from support.crowded_page import crowded_monitor
from support.dashboard import HOUR, NOW, MadeUpMonitor


@pytest.fixture
def monitor():
    return MadeUpMonitor()


def view_of(monitor, **choices):
    return View(monitor.figures, monitor.trend, Choices(**choices))


def page(monitor, **choices):
    """Each section's text, by its name."""
    sections = campaign_document(view_of(monitor, **choices)).sections
    nodes = {s.name: serialised(section_node(s, lambda *_: "")) for s in sections}
    return {name: " ".join(ElementTree.fromstring(n).itertext()) for name, n in nodes.items()}


def terminal(*parts, width=200):
    Console(file=(text := io.StringIO()), width=width).print(Group(*parts))
    return text.getvalue()


@pytest.mark.parametrize("method", get_args(MethodName))
def test_each_method_says_what_its_shares_are_of(monitor, method):
    monitor.figures.method = method
    sections, of_posts = page(monitor), method in ("sentiment", "adaptive", "emoji")
    text = sections["answer"] + sections["trend"]
    assert ("Share of posts" in text, "Share of accounts" in text) == (of_posts, not of_posts)
    assert ("only those accounts that used a seed" in text) == (method == "hashtags")
    assert ("allow for the model's errors" in text) == (method == "accounts")


def test_a_caveat_is_the_headline_everywhere(monitor):
    cause = "No post carries a seed of Elm alone (#votelm, ...)."
    monitor.figures.caveat, monitor.figures.leader = f"{cause} Check the spelling.", None
    document = campaign_document(view_of(monitor))
    assert document.sections[0].title == cause
    for text in [
        document.small_print,
        terminal(headline(monitor.figures)),
        as_html(monitor.figures),
    ]:
        assert cause in text
        assert "No leader can be named" in text


def test_every_output_says_what_the_shares_rest_on(monitor):
    for own, basis in [(monitor, "seeds alone"), (crowded_monitor(2), "100 coded accounts")]:
        small_print = campaign_document(view_of(own)).small_print
        for text in [page(own)["answer"], small_print, as_html(own.figures)]:
            assert f"rest on {basis}" in text
        assert ("validation" in page(own)) == (own is not monitor)
    assert "Krippendorff's alpha is 0.84 (95% interval 0.70 to 0.95)" in page(own)["validation"]


def test_polarization_surges_and_bursts_reach_the_page_and_the_terminal():
    monitor = crowded_monitor(3)
    sections, watched = page(monitor), terminal(headline(monitor.figures))
    for text in [sections["answer"], sections["polarization"], watched]:
        assert "(0.45 to 0.51)" in text
        assert "The camps drew apart." in text
    assert "#hour72 (417 of" in watched
    replayed = terminal(*details(monitor.figures))
    for name, part in [("story", r"\+5.0\s+\+4.0\s+\+1.0"), ("coordination", r"40.0%\s+10.0%")]:
        assert re.search(part, replayed)
        assert re.search(part.replace(r"\s+", ".+"), sections[name])
    assert "bot" not in re.findall(r"\w+", sections["coordination"])


def test_a_measure_that_cannot_be_had_gives_its_reason(monitor):
    monitor.figures.polarization.reposts.reason = "These posts hold no reposts."
    assert "These posts hold no reposts." in page(monitor)["polarization"]


def test_each_empty_state_says_what_is_awaited_and_draws_nothing(monitor):
    def title():
        sections = campaign_document(view_of(monitor)).sections
        assert not [chart for section in sections for chart in section.charts()]
        return sections[0].title

    figures, monitor.trend.points = monitor.figures, []
    figures.factions = dict.fromkeys("AB", FactionScore(None, None, None, 0, 0, None, None))
    figures.leader, figures.findings = None, Diagnostics()
    figures.posts.counted = figures.posts.classified = figures.model.version = 0
    assert title() == "No usable posts yet"
    figures.posts.skipped = {}
    assert title() == "Waiting for posts"
    figures.posts.counted = 40
    assert title() == "Warming up"
    figures.model.version = 1
    assert title() == "No seeded posts yet"


def test_trouble_names_its_likely_cause(monitor):
    def said():
        return " ".join(f"{note.lead}. {note.text}" for note in problems_of(view_of(monitor)))

    monitor.figures.stream.missing = [1, 4]
    assert "2 of 6 partitions" in said()
    monitor.figures.stream.missing = list(range(6))
    assert "Check the broker first." in said()
    monitor.figures.stream.restoring = list(range(6))
    assert said().startswith("Restoring")


def test_an_early_model_is_not_called_live_and_its_warnings_are_held_back(monitor):
    figures, warning = monitor.figures, "Oak rests on fewer than 20 accounts."
    figures.notes = figures.findings.warnings = [warning]
    assert warning in page(monitor)["answer"]
    figures.model.settled, figures.findings.iterations = False, [Iteration(0, 9, 30, 0.2, None)]
    assert status_of(view_of(monitor)) == ("wait", "Warming up")
    assert warning not in page(monitor)["answer"]


def test_a_trend_that_lags_the_headline_is_not_shown(monitor):
    monitor.figures.accounts.seen = 90_000
    assert status_of(view_of(monitor)) == ("wait", "Catching up")
    assert "being worked out" in page(monitor)["trend"]


def test_a_replay_says_whether_it_is_playing(monitor):
    monitor.figures.stream.expire_days, monitor.figures.stream.playing = None, True
    assert status_of(view_of(monitor))[1] == "Replay: playing"
    monitor.figures.stream.playing = False
    assert status_of(view_of(monitor))[1] == "Replay: finished"


def test_the_period_is_that_of_the_posts_though_the_series_ends_at_the_next_midnight():
    engine, midnight = Engine(parse_campaign(TREES)), 1_798_848_000
    times = [midnight - 3 * 86400 + 60, midnight - 60]
    engine.add([Event(id="1", author=f"a{time}", text="#voteoak", time=time) for time in times])
    view = View(engine.summary(), engine.series())
    assert view.series.points[-1].time == "2027-01-02T00:00:00Z"
    assert view.period == "Posts from 30 Dec 2026 to 1 Jan 2027"
    assert replace(view, choices=Choices(zone="Asia/Tokyo")).period.endswith("to 2 Jan 2027")


def test_an_archive_with_no_times_is_given_no_period():
    engine = Engine(parse_campaign(TREES))
    engine.add([Event(id=str(n), author=f"a{n}", text="#voteoak") for n in range(30)])
    assert engine.series().points
    assert View(engine.summary(), engine.series()).period == ""


def test_a_misdated_post_does_not_stretch_the_chart(monitor):
    stray = monitor.trend.points[0]
    stray.time, stray.cumulative.accounts = "2009-01-01T00:00:00Z", 1
    counts = [len(view_of(monitor, period=period).points) for period in ("main", "all", "1")]
    assert counts == [71, 72, 25]


def test_gaps_and_changes_of_seeds_are_drawn_and_listed():
    monitor = crowded_monitor(2)
    monitor.figures.model.seeds_changed = [iso_time(NOW - 50 * HOUR)]
    text = page(monitor)["trend"]
    assert " Gap " in text
    assert " Seeds changed " in text
    assert "missing from 2 Jan 2027, 02:00 UTC to 2 Jan 2027, 09:00 UTC: limit" in text


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    st.integers(0, NOW), st.floats(2.5, 9), st.sampled_from(["UTC", "Asia/Kolkata", "America/Lima"])
)
def test_ticks_are_few_and_each_date_is_its_own(start, magnitude, zone):
    ticks = time_ticks(start, end := start + 10**magnitude, ZoneInfo(zone))
    assert 2 <= len(ticks) <= MOST_TICKS + 1
    for time, label in ticks.items():
        local = datetime.fromtimestamp(time, ZoneInfo(zone))
        assert start <= time <= end
        assert label in (f"{local:%H:%M}", f"{local.day} {local:%b}", f"{local:%b %Y}")


@settings(max_examples=20, derandomize=True, deadline=None)
@given(st.text(min_size=1, max_size=80))
def test_any_name_gives_well_formed_charts(name):
    document = campaign_document(view_of(MadeUpMonitor({name: 0.6, f"{name}2": 0.4})))
    charts = [chart for section in document.sections for _, chart in section.charts()]
    assert len(charts) == 5
    for chart in charts:
        assert ElementTree.fromstring(svg_file(chart, document)).tag.endswith("svg")


def test_a_narrow_axis_drops_times_of_day_and_keeps_dates(monitor):
    trend = campaign_document(view_of(monitor)).sections[1]
    dropped = re.findall('class="minor">(.*?)<', serialised(section_node(trend, lambda *_: "")))
    assert set(dropped) == {"12:00"}


def test_no_colour_is_used_twice():
    for shades in zip(*colours_of(dict.fromkeys(map(str, range(40)))).values(), strict=True):
        assert len(set(shades)) == 40


@pytest.mark.parametrize("width", [50, 80])
@pytest.mark.parametrize("factions", [6, 12])
def test_a_narrow_terminal_breaks_no_figure(width, factions):
    figures = crowded_monitor(factions).figures
    text = terminal(headline(figures), *details(figures), width=width)
    for share in [*figures.regions["North"].factions.values(), *figures.factions.values()]:
        assert interval(share) in text
    assert not re.search("…", text)
