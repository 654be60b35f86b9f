import json
import os
import shutil
import stat
import subprocess
import urllib.error
import urllib.request

import pytest
from playwright.sync_api import expect, sync_playwright

from factionwatch.streams.sheets.reader import read_sheet
from support import FACTIONWATCH, lacking, run
from support.sheets import code, draw, posts_of, rows_of, save

MARKUP = "<img src=x onerror=alert(1)> <b>&amp;</b>"


@pytest.fixture
def path(campaign_file, monkeypatch):
    monkeypatch.delenv("FACTIONWATCH_TOKEN", raising=False)
    return draw(campaign_file, posts_of(each=25, word=MARKUP + "long" * 30), size=4).path


@pytest.fixture
def label():
    """Start the command, and give its process and the address that it prints."""
    processes = []

    def start(*arguments, **environment):
        command = [FACTIONWATCH, "label", *map(str, arguments)]
        process = subprocess.Popen(
            command, stdout=subprocess.PIPE, text=True, env=os.environ | environment
        )
        processes.append(process)
        return process, process.stdout.readline().split()[-1]

    yield start
    for process in processes:
        process.kill()
        process.communicate()


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or lacking("chromium is not on PATH")
    expect.set_options(timeout=20_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu"])


@pytest.fixture
def visit(browser):
    pages, faults = [], []

    def visit(address, **options):
        pages.append(page := browser.new_page(**options))
        page.on("pageerror", faults.append)
        page.on("console", lambda line: "Security Policy" in line.text and faults.append(line))
        page.goto(address)
        return page

    yield visit
    for page in pages:
        page.close()
    assert not faults


def labels(path):
    return [row["label"] for row in rows_of(path)]


def press(page, key, then):
    page.keyboard.press(key)
    expect(page.locator("#about:visible, #done:visible")).to_contain_text(then)


def test_a_sheet_is_coded_by_keyboard_and_each_answer_is_saved_at_once(path, label, visit):
    before = rows_of(path)
    process, address = label(path)
    page = visit(address)
    expect(page.locator("#about")).to_have_text("Account 1 · 20 of its 25 posts")
    expect(page.locator("#who")).to_have_text("@" + before[0]["handle"])
    expect(page.locator("#posts p").first).to_contain_text(MARKUP)
    expect(page.locator("#next")).to_be_disabled()
    press(page, "2", "Account 2")
    assert labels(path) == ["Elm", "", "", ""]
    press(page, "1", "Account 3")
    press(page, "u", "Account 2")
    assert labels(path) == ["Elm", "", "", ""]
    press(page, "N", "Account 3")
    page.reload()
    expect(page.locator("#count")).to_have_text("2 of 4 coded")
    press(page, "ArrowLeft", "Account 2")
    expect(page.get_by_role("button", pressed=True)).to_contain_text("none")
    press(page, "1", "Account 3")
    press(page, "Control+z", "Account 2")
    press(page, "ArrowRight", "Account 3")
    press(page, "c", "Account 4")
    press(page, "1", "Every account is coded")
    process.terminate()
    assert process.wait() == 0
    assert labels(path) == ["Elm", "none", "can't tell", "Oak"]
    assert [row | {"label": ""} for row in rows_of(path)] == before
    assert stat.S_IMODE(path.stat().st_mode) == 0o600


def test_on_a_phone_with_a_token_every_answer_is_in_reach(path, label, visit):
    _, address = label(path, FACTIONWATCH_TOKEN="a-made-up-secret")
    assert "a-made-up-secret" not in address
    size = {"width": 360, "height": 640}
    page = visit(address, viewport=size, has_touch=True, is_mobile=True)
    page.fill("#token", "wrong")
    page.get_by_role("button", name="Open the sheet").tap()
    expect(page.locator("#fault")).to_have_text("That is not the token.")
    page.fill("#token", "a-made-up-secret")
    page.get_by_role("button", name="Open the sheet").tap()
    expect(page.locator("#choices button")).to_have_count(4)
    for button in page.locator("footer button").all():
        expect(button).to_be_in_viewport(ratio=0.99)
        assert button.bounding_box()["height"] >= 44
    assert page.locator("#scroller").evaluate("main => main.scrollWidth <= main.clientWidth")
    page.get_by_role("button", name="Elm").tap()
    expect(page.locator("#count")).to_have_text("1 of 4 coded")
    assert labels(path) == ["Elm", "", "", ""]


def test_work_done_elsewhere_is_kept_and_an_unsaved_answer_says_so(path, label, visit):
    process, address = label(path)
    page = visit(address)
    expect(page.locator("#count")).to_have_text("0 of 4 coded")
    rows = [row | {"notes": "mine"} for row in code(path, ["", "Elm"])]
    save(path, [row | {"account": "1.3165E+18"} for row in reversed(rows)], delimiter=";")
    press(page, "1", "Account 2")
    page.keyboard.press("1")
    expect(page.locator("#fault")).to_contain_text("Not saved. This account's row was changed")
    assert [row.label for row in read_sheet(path).drawn[:2]] == ["Oak", "Elm"]
    assert path.read_text().count(";mine") == 4
    process.kill()
    process.wait()
    page.keyboard.press("n")
    expect(page.locator("#fault")).to_contain_text("Not saved. The label command does not answer")
    expect(page.locator("#about")).to_contain_text("Account 2")


def test_only_the_printed_address_on_this_site_reads_or_writes(path, label):
    address, token = label(path)[1].split("#")
    assert address.startswith("http://127.0.0.1:")
    before, signed = path.read_bytes(), {"Authorization": f"Bearer {token}"}
    answer = {"account": rows_of(path)[0]["account"], "label": "Oak", "was": ""}

    def status(route, body=None, **headers):
        data = body and json.dumps(body).encode()
        try:
            with urllib.request.urlopen(
                urllib.request.Request(address + route, data, headers)
            ) as r:
                return r.status
        except urllib.error.HTTPError as error:
            return error.code

    assert (status("api/sheet"), status("api/answer", answer)) == (401, 401)
    assert status("api/sheet", Host="other.example", **signed) == 403
    assert status("api/answer", answer, Origin="http://other.example", **signed) == 403
    assert status("api/answer", answer | {"label": "=Ash"}, **signed) == 409
    assert status("api/answer", {"label": 1}, **signed) == 400
    assert path.read_bytes() == before
    assert status("api/answer", answer, **signed) == 204


def test_a_sheet_that_could_not_be_written_back_whole_is_refused(path):
    save(path, rows_of(path), "cp1252")
    done = run("label", path, timeout=60)
    assert (done.returncode, "Save the sheet as CSV UTF-8" in done.stderr) == (2, True)
