import asyncio
import json
import re
import time
from datetime import datetime

import pytest
from aiohttp import web

from factionwatch.models.campaign.file import load_campaign
from factionwatch.models.campaign.schema import Campaign, Faction
from factionwatch.tools.collectors.x import RULE_LENGTH, X, rules
from support.records import x_v2
from support.sources import Collecting, Server, stream

TOKEN = {"FACTIONWATCH_X_TOKEN": "s3cret-token"}


class Api(Server):
    def __init__(self, *pieces, rules=()):
        self.pieces, self.rules = list(pieces), list(rules)
        self.limited_until, self.remaining = 0, "0"
        self.rule_errors, self.pages = [], {}

    async def handle(self, request):
        if request.headers.get("Authorization") != "Bearer s3cret-token":
            return web.Response(status=401)
        if request.path == "/2/tweets/search/stream":
            if time.time() < self.limited_until:
                headers = {"x-rate-limit-reset": str(self.limited_until)}
                headers["x-rate-limit-remaining"] = self.remaining
                return web.Response(status=429, headers=headers)
            return await stream(request, self.pieces)
        if request.path == "/2/tweets/search/recent":
            start = datetime.fromisoformat(request.query["start_time"]).timestamp()
            if not self.pages or start < time.time() - 7 * 86400:
                return web.json_response({"title": "Invalid Request"}, status=400)
            return web.json_response(self.pages[request.query.get("next_token")])
        if request.method == "GET":
            return web.json_response({"data": self.rules} if self.rules else {"meta": {}})
        if self.rule_errors:
            return web.json_response({"errors": self.rule_errors})
        body = await request.json()
        gone = body.get("delete", {}).get("ids", [])
        self.rules = [rule for rule in self.rules if rule["id"] not in gone]
        self.rules += [rule | {"id": "new"} for rule in body.get("add", [])]
        return web.json_response({"meta": {}})


def line(post, **includes):
    return json.dumps({"data": post, "includes": includes}).encode() + b"\r\n"


def test_repeats_edits_a_disconnection_and_a_rate_limit(campaign_file):
    tag = f"factionwatch:{load_campaign(campaign_file).posts_topic}"
    theirs = {"id": "1", "value": "cats", "tag": "someone else's"}
    retweet = x_v2("3", "30", "RT @u10: g…", referenced_tweets=[{"type": "retweeted", "id": "1"}])
    first = line(x_v2("1"))
    api = Api(first[:30], first[30:], b"\r\n", first, line(x_v2("2", text="cats")))
    api.rules = [theirs, {"id": "2", "value": "#stale", "tag": tag}]
    with api, Collecting(campaign_file, "x", "--url", api.url, **TOKEN) as collecting:
        collecting.until(collecting.events)
        api.limited_until = int(time.time()) + 3
        api.pieces += [
            b'{"errors": [{"title": "operational-disconnect"}]}\r\n',
            None,
            line(retweet, tweets=[x_v2("1")]),
            line(x_v2("4", text="never mind", edit_history_tweet_ids=["1", "4"])),
        ]
        events = collecting.stop_after(4)
    assert sorted((e.get("id", "gap"), e.get("version", 0), e["text"]) for e in events) == [
        ("1", 0, "go #voteoak"),
        ("1", 1, "never mind"),
        ("3", 0, "go #voteoak"),
        ("gap", 0, "The collector was not connected to X"),
    ]
    assert api.rules == [theirs, {"id": "new", "value": "#voteoak OR #voteelm", "tag": tag}]
    streams = [request for request in api.requests if request.path.endswith("stream")]
    assert len(streams) == 3  # One of them was refused, and the next waited for the reset.
    assert "referenced_tweets.id" in streams[0].query["expansions"]
    assert "s3cret" not in collecting.log()


def test_too_many_connections_cost_a_minute_and_not_the_whole_window(campaign_file):
    with Api() as api:
        api.limited_until, api.remaining = int(time.time()) + 880, "49"
        with Collecting(campaign_file, "x", "--url", api.url, **TOKEN) as collecting:
            collecting.until(lambda: "Trying again" in collecting.log())
    assert re.search(r"HTTP 429.*Trying again in 60.0 s", collecting.log())


@pytest.mark.parametrize(
    ("days", "allowed", "expected"),
    [(2, True, ["2", "1"]), (9, True, ["2", "1", "only the last 7"]), (2, False, ["Invalid Req"])],
)
def test_earlier_posts_are_searched_for_as_far_as_x_allows(
    campaign_file, monkeypatch, days, allowed, expected
):
    async def search(source):
        items = []
        async with source.session() as session:
            while backlog := source.position.backlog:
                items += (await source.earlier(session, backlog)).items
        return items

    monkeypatch.setenv("FACTIONWATCH_X_TOKEN", "s3cret-token")
    with Api() as api:
        if allowed:
            api.pages[None] = {"data": [x_v2("2")], "meta": {"next_token": "b2"}}
            api.pages["b2"] = {"data": [x_v2("1")], "includes": {"tweets": [x_v2("9")]}, "meta": {}}
        source, connected = X(api.url, load_campaign(campaign_file)), int(time.time()) - 60
        source.start_from(connected - days * 86400)
        source.read([b""], connected)
        items = asyncio.run(search(source))
    assert all(part in (item.id or item.text) for part, item in zip(expected, items, strict=True))
    query = api.requests[0].query
    assert query["query"] == "#voteoak OR #voteelm"
    assert datetime.fromisoformat(query["end_time"]).timestamp() == connected + 1


def test_a_refused_rule_stops_it_before_anything_is_billed(campaign_file):
    with Api() as api:
        api.rule_errors = [{"title": "RulesCapExceeded"}]
        with Collecting(campaign_file, "x", "--url", api.url, **TOKEN) as collecting:
            assert collecting.process.wait(30) == 2
    assert "RulesCapExceeded" in collecting.log()
    assert all(request.path.endswith("rules") for request in api.requests)


def test_rules_cover_every_keyword_within_the_length_limit():
    many = tuple(f"#topic{number}" for number in range(100))
    factions = {
        "Oak": Faction(("#Sí", "@OakParty", "@did:plc:oak"), mentions=("@Oakley", "OR", "🌳")),
        "Elm": Faction(("elm",)),
    }
    made = rules(Campaign(name="Trees", factions=factions, keywords=many))
    assert max(map(len, made)) <= RULE_LENGTH
    assert " OR ".join(made).split(" OR ") == [
        *("#Sí", "#si", "from:oakparty", "retweets_of:oakparty", "elm", "@oakley", "or", '"🌳"'),
        *many,
    ]
