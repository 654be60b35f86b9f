import json
import time

import pytest
from aiohttp import web

from factionwatch.models.campaign.file import load_campaign
from factionwatch.models.primitives.errors import InputError
from factionwatch.models.primitives.times import iso_time
from factionwatch.tools.collectors.mastodon import Mastodon
from factionwatch.tools.collectors.mastodon_server import configuration
from support import run
from support.records import status
from support.sources import Collecting, Server, stream

TOKEN = {"FACTIONWATCH_MASTODON_TOKEN": "s3cret-token"}


class Streaming(Server):
    def __init__(self, *pieces):
        self.pieces, self.by_tag = list(pieces), {}

    async def handle(self, request):
        tag = request.query.get("tag") if request.path == "/api/v1/streaming/hashtag" else None
        if request.path != "/api/v1/streaming/public" and tag not in self.by_tag:
            return web.Response(status=404)
        if (given := request.headers.get("Authorization")) != "Bearer s3cret-token":
            return web.json_response({"error": f"Invalid access token: {given}"}, status=401)
        return await stream(request, self.by_tag.get(tag, self.pieces))


class Instance(Server):
    def __init__(self, streaming, **access):
        urls = {"streaming": streaming.url.replace("http", "ws"), "status": None}
        self._configuration = {"urls": urls, "timelines_access": access}
        self.oaks, self.limit_at = [], None  # The feed of #voteoak, newest first.

    async def handle(self, request):
        if request.path == "/api/v2/instance":
            return web.json_response({"configuration": self._configuration})
        if request.path != "/api/v1/timelines/tag/voteoak":
            return web.json_response([])
        before = int(request.query.get("max_id", 10**9))
        if before == self.limit_at:
            reset = iso_time(time.time() + 200)
            headers = {"X-RateLimit-Remaining": "0", "X-RateLimit-Reset": reset}
            return web.Response(status=429, headers=headers)
        older = [one for one in self.oaks if int(one["id"]) < before]
        return web.json_response(older[: min(int(request.query.get("limit", 20)), 40)])


def event(name, payload):
    return f"event: {name}\ndata: {json.dumps(payload)}\n\n".encode()


def test_edits_and_bare_deletes_follow_what_was_forwarded(campaign_file):
    streaming = Streaming(
        b":)\n",
        event("update", status("1", "ann")),
        event("update", status("2", "bob", "<p>lunch</p>")),
        event("update", status("3", "shy", account={"indexable": False})),
        event("update", status("4", "shy", account={"noindex": True})),
        event("update", status("5", "shy", visibility="unlisted")),
        b"event: update\ndata: {broken\n\n:thump\n",
        event("update", status("6", "cy", account={"indexable": True})),
        event("update", status("7", "di")),
    )
    with streaming, Instance(streaming) as instance:
        with Collecting(campaign_file, "mastodon", "--url", instance.url, **TOKEN) as collecting:
            assert len(collecting.stop_after(3)) == 3
        assert "opted_out 3" in collecting.log()
        edited = {"edited_at": "2027-01-02T11:00:00Z"}
        streaming.pieces += [
            event("status.update", status("6", "cy", "<p>never mind</p>", **edited)),
            event("status.update", status("7", "di", account={"noindex": True}, **edited)),
            event("delete", 2),
            event("delete", 1),
        ]
        with Collecting(campaign_file, "mastodon", "--url", instance.url, **TOKEN) as collecting:
            events = collecting.stop_after(7)[3:]
    assert sorted((e.get("kind", "post"), e.get("id", "")[29:]) for e in events) == [
        ("delete", "ann/statuses/1"),
        ("delete", "di/statuses/7"),
        ("gap", ""),
        ("post", "cy/statuses/6"),
    ]
    assert all("Authorization" not in request.headers for request in instance.requests)


def test_a_feed_that_is_turned_off_shows_as_a_gap(campaign_file):
    campaign_file.write_text("silent_seconds = 0.1\n" + campaign_file.read_text())
    with (
        Streaming() as server,
        Collecting(campaign_file, "mastodon", "--url", server.url, **TOKEN) as collecting,
    ):
        collecting.until(lambda: server.pieces.append(event("delete", 9)) or collecting.events())
    assert "turned off" in collecting.events()[0]["text"]


OFF = {"local": "disabled", "remote": "disabled"}


def test_hashtag_feeds_bring_replies_and_a_closed_public_feed_is_named_at_once(campaign_file):
    both = event("update", status("2", "bob", "<p>#voteoak #voteelm</p>"))
    streaming = Streaming(event("delete", 9))
    reply = event("update", status("1", "ann", in_reply_to_account_id="7"))
    streaming.by_tag = {"voteoak": [reply[:20], reply[20:], both], "voteelm": [both]}
    with (
        streaming,
        Instance(streaming, live_feeds=OFF) as instance,
        Collecting(campaign_file, "mastodon", "--url", instance.url, **TOKEN) as collecting,
    ):
        collecting.until(lambda: len(collecting.events()) == 2)
        streaming.by_tag["voteelm"] += [None, event("delete", 2)]
        events = collecting.stop_after(4)
    assert sorted((e.get("kind", "post"), e.get("id", "")[-1:]) for e in events) == [
        *(("delete", "2"), ("gap", ""), ("post", "1"), ("post", "2"))
    ]
    assert collecting.log().count("Only posts with the campaign's hashtags") == 1
    assert collecting.log().index("turned off its public") < collecting.log().index("Connected")


@pytest.mark.parametrize(
    ("access", "has_hashtags", "said"),
    [
        ({"live_feeds": OFF, "hashtag_feeds": OFF}, True, "No post will arrive"),
        ({"live_feeds": OFF}, False, "No post will arrive"),
        ({"live_feeds": {"local": "public", "remote": "disabled"}}, True, "feed for other servers"),
        ({"live_feeds": {"local": "authenticated", "remote": "public"}}, True, None),
    ],
)
def test_what_a_servers_settings_hide_is_said(access, has_hashtags, said):
    body = json.dumps({"configuration": {"timelines_access": access}}).encode()
    warnings = configuration(body).warnings(has_hashtags)
    assert said in " ".join(warnings) if said else warnings == []


def test_earlier_posts_are_fetched_by_hashtag_and_a_restart_goes_on_with_them(campaign_file):
    now = time.time()
    with Streaming() as streaming, Instance(streaming) as instance:
        instance.oaks = [
            status(str(500 - n), created_at=iso_time(now - 30 - 60 * n)) for n in range(300)
        ]
        instance.oaks[3]["created_at"] = iso_time(now - 86400)  # Slow to reach this server.
        instance.oaks[4]["account"]["indexable"] = False
        instance.limit_at = 461
        arguments = campaign_file, "mastodon", "--url", instance.url, "--since", "100m"
        with Collecting(*arguments, **TOKEN) as collecting:
            collecting.until(lambda: "HTTP 429" in collecting.log())
            assert len(collecting.stop_after(38)) == 38
        instance.limit_at = None
        with Collecting(*arguments, **TOKEN) as collecting:
            collecting.until(lambda: "has ended" in collecting.log())
            streaming.pieces.append(event("delete", 500))
            events = collecting.stop_after(100)
    ids = [int(e["id"][-3:]) for e in events if "kind" not in e]
    assert ids == [n for n in range(500, 400, -1) if n not in (497, 496)]
    assert (events[-1]["kind"], events[-1]["id"][-3:]) == ("delete", "500")
    cursors = [r.query.get("max_id") for r in instance.requests if r.path.endswith("voteoak")]
    assert cursors == [None, "461", "461", "421", "401"]


def test_a_refused_token_stops_it_and_is_not_repeated(campaign_file):
    wrong = {"FACTIONWATCH_MASTODON_TOKEN": "wr0ng-token"}
    with (
        Streaming() as server,
        Collecting(campaign_file, "mastodon", "--url", server.url, **wrong) as collecting,
    ):
        assert collecting.process.wait(30) == 2
    assert "Invalid access token" in collecting.log()
    assert "wr0ng" not in collecting.log()


@pytest.mark.parametrize("token", ["", "s3cret\nmore"])
def test_a_missing_or_malformed_token_is_named_not_shown(campaign_file, monkeypatch, token):
    monkeypatch.setenv("FACTIONWATCH_MASTODON_TOKEN", token)
    with Streaming() as server:
        done = run("collect", "mastodon", "--url", server.url, "--campaign", campaign_file)
    assert (done.returncode, server.requests) == (2, [])
    assert "FACTIONWATCH_MASTODON_TOKEN" in done.stderr
    assert "s3cret" not in done.stderr


def test_a_token_leaves_the_machine_only_over_tls(campaign_file, monkeypatch):
    campaign = load_campaign(campaign_file)
    monkeypatch.setenv("FACTIONWATCH_MASTODON_TOKEN", "s3cret-token")
    monkeypatch.setattr(
        "factionwatch.tools.collectors.token_source._is_loopback", lambda host: False
    )
    assert Mastodon("127.0.0.1", campaign).url.scheme == "https"
    with pytest.raises(InputError, match="unencrypted"):
        Mastodon("http://127.0.0.1", campaign)
