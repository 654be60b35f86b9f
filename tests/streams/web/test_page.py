import re

import pytest
from playwright.sync_api import expect

from factionwatch.models.methods.diagnostics import Diagnostics
from factionwatch.streams.results.health import Gap
from factionwatch.streams.results.shares import FactionScore, Move
from factionwatch.streams.results.times import iso_time
from support.dashboard import HOUR, NOW, MadeUpMonitor, withheld

NAMES = ["Oak", "Elm", "Ash", "Birch", "Willow" * 12, "Yew", "Pine", "Lime"]
EIGHT = dict(zip(NAMES, [0.24, 0.22, 0.15, 0.12, 0.1, 0.07, 0.06, 0.04], strict=True))
# Where in the chart's width pixels of one colour lie, from 0 to 1.
PAINTED = """([red, green, blue, alpha]) => {
    const canvas = document.querySelector("#chart canvas");
    const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    const found = [];
    for (let at = 0; at < data.length; at += 4) {
        const wanted = [red, green, blue, alpha];
        if (wanted.every((value, n) => Math.abs(data[at + n] - value) < 6))
            found.push((at / 4) % canvas.width / canvas.width);
    }
    return found;
}"""


def bar_colours(page):
    expect(page.locator("#shares .fill").first).to_be_visible()
    return page.locator("#shares .fill").evaluate_all(
        "bars => bars.map(bar => getComputedStyle(bar).backgroundColor)"
    )


def test_the_first_glance_follows_the_figures(visit, server, monitor):
    page = visit(server)
    expect(page.locator("#headline")).to_have_text("Oak leads by 12.0 points")
    expect(page.locator("#shares li").first).to_have_text(
        re.compile("Oak.*56.0%.*1,120 accounts.*54.0% to 58.0%")
    )
    expect(page.locator("#basis dd")).to_have_text(
        ["2,000", "500", "9,000", re.compile(r"^\d+ s ago")]
    )
    expect(page.locator("#health")).to_contain_text("Lag42 records")
    expect(page.locator("#skipped .chip")).to_have_text(["language 120", "bad json 2"])
    expect(page.locator("#status")).to_have_text("Live")
    monitor.figures.leader = None
    expect(page.locator("#headline")).to_have_text("Too close to call")


def test_the_chart_has_lines_bands_and_gaps(visit, server, monitor):
    monitor.figures.source.gaps = [Gap(iso_time(NOW - 8 * HOUR), iso_time(NOW - HOUR), "limit")]
    monitor.figures.model.seeds_changed = [iso_time(NOW - 30 * HOUR)]
    page = visit(server)
    expect(page.locator("#chart canvas")).to_be_visible()
    expect(page.locator("#marks li")).to_have_text(
        [re.compile("gap from 2 Jan 2027, 11:00 .*: limit"), re.compile("Seeds .*1 Jan 2027, 13")]
    )
    for colour in [(0, 114, 178), (213, 94, 0)]:
        assert len(page.evaluate(PAINTED, [*colour, 255])) > 300
        assert len(page.evaluate(PAINTED, [*colour, 46])) > 3000
    gap = sorted(page.evaluate(PAINTED, [90, 98, 112, 46]))
    assert len(gap) > 3000
    assert 0.8 < gap[len(gap) // 2] < 0.9


def test_the_keyboard_alone_works_the_trend_and_the_text_box(visit, server):
    page = visit(server)
    readout = page.locator("#readout")
    expect(readout).to_contain_text("2 Jan 2027, 19:00 GMT+9 · 2,000 accounts")
    for key in ["Tab", "Tab", "ArrowRight", "Tab", "Tab", "ArrowDown", "Tab"]:
        page.keyboard.press(key)
    expect(readout).to_contain_text("10:00 UTC · 2,000 accountsOak 56.0% 53.0% to 59.0%")
    with page.expect_download() as download:
        page.keyboard.press("Enter")
    assert len(download.value.path().read_text().splitlines()) == 73
    for key in ["Tab", "Home", "ArrowRight"]:
        page.keyboard.press(key)
    expect(readout).to_contain_text("30 Dec 2026, 12:00 UTC · 1,930 accounts")
    for key in ["Tab", "Tab", "Tab", "a", "Control+Enter"]:
        page.keyboard.press(key)
    expect(page.locator("#answer")).to_contain_text("Oak, confidence 91%")
    page.reload()
    expect(readout).to_contain_text("10:00 UTC · 2,000 accountsOak 56.0% 53.0% to 59.0%")


def test_a_misdated_post_does_not_stretch_the_chart(visit, server, monitor):
    stray = monitor.trend.points[0]
    stray.time, stray.cumulative.accounts = "2009-01-01T00:00:00Z", 1
    page = visit(server)
    expect(page.locator("#chart canvas")).to_be_visible()
    for period, start in [("main", "30 Dec 2026"), ("all", "1 Jan 2009"), ("1", "1 Jan 2027, 19")]:
        page.select_option("#period", period)
        page.press("#chart", "Home")
        expect(page.locator("#readout")).to_contain_text(start)


def test_names_and_terms_stay_text(visit, start_server):
    markup = '<b id="made-up">x</b>'
    monitor = MadeUpMonitor({markup: 0.6, "__proto__": 0.3, "constructor": 0.1})
    figures = monitor.figures
    figures.campaign = figures.model.error = figures.findings.stopped = markup
    figures.notes = [markup]
    figures.regions = {markup: withheld(figures.factions)}
    figures.source.gaps = [Gap(figures.time, figures.time, markup)]
    monitor.trend.points[-1].cumulative = withheld(figures.factions)
    page = visit(start_server(monitor))
    page.fill("#text", markup)
    page.click("#try button")
    parts = "campaign alerts shares notes readout marks terms seeds training regions answer"
    for part in parts.split():
        expect(page.locator(f"#{part}")).to_contain_text(markup)
    assert page.locator("#made-up").count() == 0
    assert not re.search("NaN|undefined|null", page.inner_text("body"))


def test_each_empty_state_says_what_is_awaited(visit, server, monitor):
    figures = monitor.figures
    monitor.ready = False
    monitor.trend.points = []
    figures.factions = dict.fromkeys(NAMES[:2], FactionScore(None, None, None, 0, 0, None, None))
    figures.leader, figures.findings = None, Diagnostics()
    figures.posts.counted = figures.posts.classified = figures.model.version = 0
    page = visit(server)
    headline = page.locator("#headline")
    expect(headline).to_have_text("Warming up")
    monitor.ready = True
    expect(headline).to_have_text("No usable posts yet")
    figures.posts.skipped = {}
    expect(headline).to_have_text("Waiting for posts")
    figures.posts.counted = 40
    expect(headline).to_have_text("Warming up")
    figures.model.version = 1
    expect(headline).to_have_text("No seeded posts yet")
    expect(page.locator("#chart-empty")).to_be_visible()
    assert not re.search("%|NaN|undefined|null", page.inner_text("body"))


def test_trouble_shows_and_clears(visit, server, monitor):
    monitor.figures.source.silent = True
    monitor.figures.model.error = "out of memory"
    monitor.figures.stream.missing = [1, 4]
    page = visit(server)
    expect(page.locator("#alerts p")).to_contain_text(
        ["2 of 6 partitions", "Source silent", "Model 7 is still in use. out of memory"]
    )
    monitor.figures = MadeUpMonitor().figures
    expect(page.locator("#alerts")).to_be_hidden()


def test_a_lost_connection_shows_and_mends(visit, server, start_server):
    page = visit(server)
    expect(page.locator("#status")).to_have_text("Live")
    server.stop()
    expect(page.locator("#status")).to_have_text("Connection lost")
    expect(page.locator("#shares")).to_contain_text("56.0%")
    start_server(MadeUpMonitor({"Ash": 0.4, "Elm": 0.6}), server.port)
    expect(page.locator("#headline")).to_have_text("Elm leads by 20.0 points")
    expect(page.locator("#status")).to_have_text("Live")


def test_a_server_that_hangs_counts_as_lost(visit, server, monitor, monkeypatch):
    monkeypatch.setattr("factionwatch.streams.web.push.SUMMARY_SECONDS", 600)
    page = visit(server)
    page.clock.install()
    page.reload()
    expect(page.locator("#status")).to_have_text("Live")
    page.clock.pause_at(page.evaluate("Date.now()") / 1000 + 11)
    expect(page.locator("#status")).to_have_text("Connection lost")


@pytest.mark.parametrize("width", [320, 1100])
def test_eight_factions_fit_the_width_in_eight_colours(visit, start_server, width):
    monitor = MadeUpMonitor(EIGHT)
    monitor.figures.regions = {"North": monitor.trend.points[0].window}
    name, share = next(iter(monitor.trend.points[0].window.factions.items()))
    monitor.figures.moves = [Move("<b>North</b>", name, share, share, False)]
    page = visit(start_server(monitor), viewport={"width": width, "height": 700})
    expect(page.locator("#moves")).to_contain_text("<b>North</b>")
    assert len(set(bar_colours(page))) == 8
    expect(page.locator("#chart canvas")).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") == width


def test_the_campaigns_colours_are_used_and_stay_visible(visit, start_server):
    monitor = MadeUpMonitor({"Oak": 0.5, "Elm": 0.3, "Ash": 0.2})
    monitor.figures.factions["Elm"].colour = "#1070C0"
    monitor.figures.factions["Ash"].colour = "#000000"
    server = start_server(monitor)
    # Oak would be blue too, by its place.
    assert bar_colours(visit(server)) == ["rgb(213, 94, 0)", "rgb(16, 112, 192)", "rgb(0, 0, 0)"]
    for dark in [visit(server, color_scheme="dark"), visit(server, "?theme=dark")]:
        assert int(re.search(r"\d+", bar_colours(dark)[2])[0]) > 60


def test_signing_in_opens_the_page_until_the_token_changes(
    visit, start_server, monitor, monkeypatch
):
    monkeypatch.setenv("FACTIONWATCH_TOKEN", "first+token&1")
    server = start_server(monitor)
    page = visit(server, "?view=window")
    expect(page.locator("#wrong")).to_be_hidden()
    page.fill("#token", "wrong")
    page.keyboard.press("Enter")
    expect(page.locator("#wrong")).to_be_visible()
    page.fill("#token", "first+token&1")
    page.keyboard.press("Enter")
    expect(page.locator("#status")).to_have_text("Live")
    expect(page.locator("[value=window]")).to_be_checked()
    server.stop()
    monkeypatch.setenv("FACTIONWATCH_TOKEN", "second")
    start_server(monitor, server.port)
    expect(page.locator("#token")).to_be_visible()
