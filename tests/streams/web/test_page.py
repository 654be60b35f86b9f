import re

from playwright.sync_api import expect

from factionwatch.streams.results.health import Gap
from support.crowded_page import crowded_monitor
from support.dashboard import MadeUpMonitor, withheld


def swatches(page):
    expect(page.locator("#answer .swatch").first).to_be_visible()
    script = "nodes => nodes.map(node => getComputedStyle(node).color)"
    return page.locator("#answer .swatch").evaluate_all(script)


def test_the_page_follows_the_figures(visit, server, monitor):
    monitor.ready = False
    page = visit(server)
    expect(page.locator("#status")).to_have_text("Warming up")
    monitor.ready = True
    expect(page.locator("#answer h2")).to_have_text("Oak leads by 12.0 points")
    expect(page.locator("#answer .strip").first).to_have_text("Oak 56.0%54.0% to 58.0%")
    expect(page.locator("#answer .facts")).to_contain_text("Unaligned accounts20.0% (15.0-25.0)")
    expect(page.locator("#status")).to_have_text("Live")
    expect(page.locator("#sign-out")).to_be_hidden()
    monitor.figures.source.silent = True
    monitor.figures.regions = {"North": monitor.trend.points[0].window}
    expect(page.locator("#alerts")).to_contain_text("Source silent")
    expect(page.locator("#regions")).to_contain_text("North")
    monitor.figures = MadeUpMonitor().figures
    expect(page.locator("#alerts")).to_be_hidden()
    expect(page.locator("#regions")).to_have_count(0)


def test_the_keyboard_works_the_trend_and_choices_outlive_a_reload(visit, server):
    page = visit(server)
    readout = page.locator("#trend .readout")
    expect(readout).to_contain_text("2 Jan 2027, 19:00 JST · 2,500 accounts")
    for key in ["Tab", "ArrowDown", "Tab", "End", "Tab", "ArrowDown"]:
        page.keyboard.press(key)
    expect(readout).to_contain_text("10:00 UTC · 2,500 accounts1 Oak 56.0% (53.0-59.0)")
    with page.expect_download() as download:
        page.press("#csv", "Enter")
    assert len(download.value.path().read_text().splitlines()) == 1 + 25
    page.reload()
    page.press("#trend .strips", "Home")
    page.keyboard.press("ArrowRight")
    expect(readout).to_contain_text("1 Jan 2027, 11:00 UTC · 2,477 accounts")


def test_picking_a_time_shows_what_moved_then(visit, start_server):
    page = visit(start_server(crowded_monitor(2)))
    story, plot = page.locator("#story"), page.locator("#trend .drawing")
    expect(story).to_contain_text("#hour72")
    plot.click(position={"x": 0.25 * plot.bounding_box()["width"], "y": 50})
    expect(story).to_contain_text("#hour24")
    page.press("#trend .strips", "End")
    page.keyboard.press("Enter")
    expect(story).to_contain_text("#hour72")


def test_the_address_may_name_any_zone(visit, server):
    page = visit(server, "?zone=America/Lima")
    expect(page.locator("#trend .readout")).to_contain_text("2 Jan 2027, 05:00 -05")
    page.goto(f"{server.url}?zone=../Mars")
    expect(page.locator("#alerts")).to_contain_text("Unknown time zone")


def test_an_answer_belongs_to_one_text_and_does_not_keep_a_reader_waiting(visit, server):
    page = visit(server)
    judgement = page.locator("#judgement")
    page.fill("#text", "acorn")
    page.keyboard.press("Control+Enter")
    expect(judgement).to_contain_text("Oak, confidence 91%")
    page.keyboard.type("s")
    expect(judgement).to_be_empty()
    page.route("**/api/classify", lambda route: None)
    page.clock.install()
    page.keyboard.press("Control+Enter")
    expect(judgement).to_have_text("Waiting for the model…")
    page.clock.fast_forward(11_000)
    expect(judgement).to_have_text("No answer came in time. Try again.")


def test_names_and_terms_stay_text(visit, start_server):
    markup = '<b id="made-up">x</b>'
    monitor = MadeUpMonitor({markup: 0.6, "__proto__": 0.3, "constructor": 0.1})
    figures = monitor.figures
    figures.campaign = figures.model.error = figures.findings.stopped = markup
    figures.notes = [markup]
    figures.regions = {markup: withheld(figures.factions)}
    figures.source.gaps = [Gap(figures.time, figures.time, markup)]
    page = visit(start_server(monitor))
    page.fill("#text", markup)
    page.click("#try button")
    for part in "campaign alerts answer trend terms seeds training regions judgement".split():  # noqa: SIM905
        expect(page.locator(f"#{part}")).to_contain_text(markup)
    assert page.locator("#made-up").count() == 0
    assert not re.search("NaN|undefined|null|None", page.inner_text("body"))


def test_a_lost_connection_shows_and_mends(visit, server, start_server):
    page = visit(server)
    expect(page.locator("#status")).to_have_text("Live")
    server.stop()
    expect(page.locator("#status")).to_have_text("Connection lost")
    expect(page.locator("#answer")).to_contain_text("56.0%")
    start_server(MadeUpMonitor({"Ash": 0.4, "Elm": 0.6}), server.port)
    expect(page.locator("#answer h2")).to_have_text("Elm leads by 20.0 points")
    expect(page.locator("#status")).to_have_text("Live")


def test_a_server_that_hangs_counts_as_lost(visit, server, monitor, monkeypatch):
    monkeypatch.setattr("factionwatch.streams.web.push.SUMMARY_SECONDS", 600)
    page = visit(server)
    page.clock.install()
    page.reload()
    expect(page.locator("#status")).to_have_text("Live")
    page.clock.pause_at(page.evaluate("Date.now()") / 1000 + 11)
    expect(page.locator("#status")).to_have_text("Connection lost")


def test_the_campaigns_colours_are_used_and_stay_visible(visit, start_server):
    monitor = MadeUpMonitor({"Oak": 0.5, "Elm": 0.3, "Ash": 0.2})
    monitor.figures.factions["Elm"].colour = "#1070C0"
    monitor.figures.factions["Ash"].colour = "#000000"
    server = start_server(monitor)
    # Oak would be blue too, by its place.
    assert swatches(visit(server)) == ["rgb(213, 94, 0)", "rgb(16, 112, 192)", "rgb(0, 0, 0)"]
    assert int(re.search(r"\d+", swatches(visit(server, "?theme=dark"))[2])[0]) > 60
