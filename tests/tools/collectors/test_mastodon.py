import json

import pytest
from aiohttp import web

from factionwatch.models.primitives.errors import InputError
from factionwatch.tools.collectors.mastodon import Mastodon
from support import run
from support.records import status
from support.sources import Collecting, Server, stream

TOKEN = {"FACTIONWATCH_MASTODON_TOKEN": "s3cret-token"}


class Streaming(Server):
    def __init__(self, *pieces):
        self.pieces = list(pieces)

    async def handle(self, request):
        if request.path != "/api/v1/streaming/public":
            return web.Response(status=404)
        if (given := request.headers.get("Authorization")) != "Bearer s3cret-token":
            return web.json_response({"error": f"Invalid access token: {given}"}, status=401)
        return await stream(request, self.pieces)


class Instance(Server):
    def __init__(self, streaming):
        self._urls = {"streaming": streaming.url.replace("http", "ws")}

    async def handle(self, request):
        return web.json_response({"configuration": {"urls": self._urls}})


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


def test_a_token_leaves_the_machine_only_over_tls(monkeypatch):
    monkeypatch.setenv("FACTIONWATCH_MASTODON_TOKEN", "s3cret-token")
    monkeypatch.setattr("factionwatch.tools.collectors.source._is_loopback", lambda host: False)
    assert Mastodon("127.0.0.1", 300).url.scheme == "https"
    with pytest.raises(InputError, match="unencrypted"):
        Mastodon("http://127.0.0.1", 300)
