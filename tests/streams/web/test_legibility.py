import re
import struct

import pytest
from playwright.sync_api import expect

from factionwatch.streams.pages.formats import interval
from support import TREES
from support.commands import invoke
from support.crowded_page import LONG_NAMES, crowded_monitor
from support.dashboard import MadeUpMonitor
from support.deploy import output_of
from support.labelled import labelled_posts, write_posts
from support.legibility import AXE, CASES, FAULTS, SERIOUS, report_of


def both_pages(visit, start_server, monitor, folder, **options):
    yield visit(start_server(monitor), **options)
    yield visit(report_of(monitor, folder), **options)


@pytest.mark.parametrize(("factions", "width", "theme"), CASES)
def test_both_pages_can_be_read(visit, start_server, tmp_path, factions, width, theme):
    options = {"viewport": {"width": width, "height": 800}, "color_scheme": theme}
    for page in both_pages(visit, start_server, crowded_monitor(factions), tmp_path, **options):
        for name in LONG_NAMES[:factions]:
            pattern = re.compile(f"{name}\u2069? ")
            expect(page.locator("#trend-1 .legend")).to_contain_text(pattern)
        assert page.evaluate(FAULTS) == []
        if factions <= 6:  # Which has each theme once. More factions only repeat the elements.
            page.evaluate(AXE)
            assert page.evaluate(SERIOUS) == []
        page.close()


@pytest.mark.parametrize("command", ["evaluate", "train"])
def test_the_other_reports_can_be_read_on_a_phone(visit, tmp_path, command):
    posts = labelled_posts()
    for n, post in enumerate(posts):
        post["text"] += f" #vote{post['label']}" * (n % 3 == 0)
        post["time"] = f"2024-05-0{1 + n % 3}T10:00:00Z"
    (tmp_path / "c.toml").write_text(TREES)
    options = ("--campaign", tmp_path / "c.toml", "--method", "hashtags") * (command != "train")
    report = tmp_path / "r.html"
    invoke(command, write_posts(tmp_path / "p.jsonl", posts), *options, "--report", report)
    page = visit(report.as_uri(), viewport={"width": 320, "height": 800}, color_scheme="dark")
    expect(page.get_by_role("heading", name="Confusion matrix")).to_be_visible()
    assert page.evaluate(FAULTS) == []
    page.evaluate(AXE)
    assert page.evaluate(SERIOUS) == []


def test_the_check_of_legibility_finds_a_table_that_does_not_fit(visit, tmp_path):
    page = visit(report_of(crowded_monitor(2), tmp_path))
    page.evaluate("document.querySelector('table').style.width = '3000px'")
    assert any(fault.startswith("cut") for fault in page.evaluate(FAULTS))


def test_an_arabic_name_leaves_its_figure_on_the_right(visit, tmp_path):
    monitor = MadeUpMonitor({"حزب النخيل": 0.6, "Elm": 0.4})
    monitor.figures.notes = ["Share by posts: حزب النخيل 61.5%, Elm 38.5%."]
    page = visit(report_of(monitor, tmp_path))
    name, figure = page.get_by_text("Share by posts").evaluate("""({ firstChild: text }) =>
        ["حزب", "61.5"].map((part) => {
            const range = new Range();
            range.setStart(text, text.data.indexOf(part));
            range.setEnd(text, text.data.indexOf(part) + 3);
            return range.getBoundingClientRect().left;
        })""")
    assert name < figure


def test_every_column_survives_on_paper(visit, start_server, tmp_path):
    monitor = crowded_monitor(12)
    for page in both_pages(visit, start_server, monitor, tmp_path, color_scheme="dark"):
        expect(page.locator("#regions")).to_be_visible()
        page.pdf(path=tmp_path / "page.pdf", format="A4")
        words = output_of("pdftotext", tmp_path / "page.pdf", "-").split()
        for share in monitor.figures.regions["North"].factions.values():
            assert set(interval(share).split()) <= set(words)
        page.close()
    assert 'name = "Trees"' in " ".join(words)


def test_a_chart_is_saved_with_its_title_period_interval_and_caveat(visit, start_server, tmp_path):
    for page in both_pages(visit, start_server, MadeUpMonitor(), tmp_path):
        saved = {}
        for kind in ("SVG", "PNG"):
            with page.expect_download() as download:
                page.locator("#trend-1").get_by_text(kind).click()
            assert download.value.suggested_filename == f"trend-1.{kind.lower()}"
            saved[kind] = download.value.path().read_bytes()
        text = " ".join(re.sub("<.*?>", " ", saved["SVG"].decode()).split())
        for part in [
            "Trees",
            "Share of accounts",
            "to 2 Jan 2027",
            "(54.0-58.0)",
            "not a forecast",
        ]:
            assert part in text
        assert struct.unpack(">I", saved["PNG"][16:20]) == (1552,)
        assert len(saved["PNG"]) > 30_000, "a blank picture is far smaller"
