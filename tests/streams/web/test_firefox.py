import pytest

from support import eventually
from support.crowded_page import crowded_monitor
from support.firefox import firefox
from support.legibility import CASES, FAULTS, report_of


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    with firefox(tmp_path_factory.mktemp("firefox")) as browser:
        yield browser


@pytest.mark.parametrize(("factions", "width", "theme"), CASES)
def test_both_pages_can_be_read(browser, start_server, tmp_path, factions, width, theme):
    monitor = crowded_monitor(factions)
    for address in [start_server(monitor).url, report_of(monitor, tmp_path)]:
        browser.open(address, width)
        browser.run(f"document.documentElement.dataset.theme = '{theme}'")
        assert browser.evaluate("innerWidth") == width
        assert browser.evaluate("document.querySelectorAll('#answer .swatch').length") == factions
        assert browser.evaluate(FAULTS) == []


def test_the_dashboard_follows_the_figures_and_saves_a_chart(browser, server, monitor):
    browser.open(server.url, 1100)
    monitor.figures.leader = None
    eventually(lambda: browser.evaluate("document.title") == "Too close to call · Trees")
    browser.run("document.querySelector('#trend .png').click()")
    file = browser.downloads / "trend-1.png"
    eventually(lambda: file.exists() and file.stat().st_size > 30_000)
    assert file.read_bytes().startswith(b"\x89PNG")
