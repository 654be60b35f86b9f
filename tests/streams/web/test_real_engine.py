from playwright.sync_api import expect

from factionwatch.models.campaign.file import load_campaign
from factionwatch.streams.engine import Engine
from factionwatch.streams.ingest.events import Event
from factionwatch.tools.demo.simulation import CAMPAIGN_FILE
from support.stories import START, posts


def test_the_page_follows_a_campaign_from_its_first_post(visit, start_server):
    engine = Engine(load_campaign(CAMPAIGN_FILE))
    server = start_server(engine)
    page = visit(server)
    headline = page.locator("#answer h2")
    expect(headline).to_have_text("Waiting for posts")

    server.call(engine.add, [Event(id="0", author="ann", text="a fine morning", time=START)])
    server.call(engine.retrain)
    expect(headline).to_have_text("No seeded posts yet")

    server.call(engine.add, posts(3000, bridge_share=0.25))
    server.call(engine.retrain)
    expect(headline).to_contain_text("Ferry leads by")
    ferry = server.call(engine.summary).factions["Ferry"]
    figures = f"{ferry.share:.1%} ({100 * ferry.low:.1f}-{100 * ferry.high:.1f})"
    expect(page.locator("#trend .legend")).to_contain_text(f"Ferry {figures}")
    expect(page.locator("#answer")).to_contain_text("Posts3,001")
    expect(page.locator("#answer .kicker")).to_contain_text("to 18 Nov 2023")
    expect(page.locator("#regions")).to_contain_text("Gull Marsh")
    assert "islander" not in page.content()

    page.fill("#text", "#savetheferry")
    page.click("#try button")
    expect(page.locator("#judgement")).to_contain_text("Ferry, confidence")
    page.fill("#text", "word " * 1000)
    page.click("#try button")
    expect(page.locator("#judgement")).to_contain_text("Shorten it")
