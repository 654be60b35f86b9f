import json

import pytest

from factionwatch.streams.ingest.events import Event
from factionwatch.streams.ingest.formats import decode_record
from support.records import (
    EVERY_FORMAT,
    ISO,
    TIME,
    account,
    as_v2,
    commit,
    lines,
    plain,
    repost,
    snscrape,
    status,
    twitter4j,
    uri,
    web_post,
    x_v1,
    x_v2,
    zeeschuimer,
)


def one(record):
    (item,) = decode_record(lines(record))
    return item


@pytest.mark.parametrize("name", EVERY_FORMAT)
@pytest.mark.parametrize("indent", [None, 2])
def test_every_format_is_recognised(name, indent):
    (event,) = decode_record(json.dumps(EVERY_FORMAT[name], indent=indent).encode())
    assert (event.kind, event.text, event.time) == ("post", "go #voteoak", TIME)
    assert event.id.endswith("1")
    assert event.author.endswith(("ann", "10"))


def test_no_format_claims_the_record_that_follows_it():
    for record in EVERY_FORMAT.values():
        alone = one(record)
        for before in EVERY_FORMAT.values():
            assert decode_record(lines(before, record))[1] == alone


CUT, FULL = "RT @u10: we…", "we win &amp; #voteoak"
RETWEETED = [{"type": "retweeted", "id": "1"}]
USERS = [{"id": "10", "username": "u10"}]
RETWEETS = {
    "v1": x_v1(
        "2", "20", CUT, retweeted_status=x_v1(text="we…", extended_tweet={"full_text": FULL})
    ),
    "v2": {
        "data": x_v2("2", "20", CUT, referenced_tweets=RETWEETED),
        "includes": {"tweets": [x_v2(text="we…", note_tweet={"text": FULL})], "users": USERS},
    },
    "v2 renamed": {
        "data": x_v2("2", "20", CUT, referenced_posts=RETWEETED),
        "includes": {"posts": [x_v2(text="we…", note_post={"text": FULL})]},
    },
    "flattened": x_v2("2", "20", CUT, referenced_tweets=[x_v2(text=FULL, type="retweeted")]),
    "snscrape": snscrape(2, 20, CUT, retweetedTweet=snscrape(text=FULL)),
    "zeeschuimer": zeeschuimer(
        "2", "20", CUT, {"retweeted_status_result": {"result": {"tweet": web_post(text=FULL)}}}
    ),
}


@pytest.mark.parametrize("name", RETWEETS)
def test_a_repost_is_the_reposters_with_the_originals_full_text(name):
    event = one(RETWEETS[name])
    assert (event.id, event.author, event.text) == ("2", "20", "we win & #voteoak")
    assert (event.repost_of, event.repost_handle) == ("1", "u10")


def test_an_original_on_the_same_page_completes_its_repost():
    page = {"data": [x_v2("2", "20", CUT, referenced_tweets=RETWEETED), x_v2(text="whole")]}
    assert [event.text for event in decode_record(lines(page))] == ["whole", "whole"]


@pytest.mark.parametrize(
    "record",
    [
        x_v1("2", "20", "nonsense", quoted_status=x_v1()),
        x_v2("2", "20", "nonsense", referenced_tweets=[x_v2(type="quoted")]),
        snscrape(2, 20, "nonsense", quotedTweet=snscrape()),
        zeeschuimer("2", "20", "nonsense", quoted_status_result={"result": web_post()}),
        status(content="nonsense", quote={"quoted_status": status()}),
    ],
)
def test_quoted_text_is_not_the_authors(record):
    assert one(record).text == "nonsense"


def test_x_escapes_three_characters_only():
    text = "&lt;3 &amp;lt; https://example.org/?a&copy=2"
    assert one(x_v1(text=text)).text == "<3 &lt; https://example.org/?a&copy=2"
    assert one(plain(text=text)).text == text


def test_an_x_edit_keeps_the_first_id_and_outranks_it():
    history = {"edit_history_tweet_ids": ["1", "5", "9"]}
    events = [one({"data": x_v2(id, **history)}) for id in ("9", "1", "5")]
    assert [(event.id, event.version) for event in events] == [("1", 2), ("1", 0), ("1", 1)]


def test_x_notices():
    big = "9007199254740993"
    named = {"id": 9007199254740992, "id_str": big, "user_id": 1e1, "user_id_str": "10"}
    assert one({"delete": {"status": named}}) == Event("delete", big, "10")
    assert one({"data": {"user_delete": {"user": {"id": "10"}}}}) == Event("close", author="10")
    gap = one({"limit": {"track": 7, "timestamp_ms": "1798884000000"}})
    assert (gap.kind, gap.time, gap.until) == ("gap", TIME, TIME)
    assert "7" in gap.text


@pytest.mark.parametrize(
    ("record", "reason"),
    [
        (zeeschuimer(promoted=True), "advert"),
        ({"scrub_geo": {"user_id": 1}}, "not_a_post"),
        ({"meta": {"result_count": 0}}, "not_a_post"),
        ({"data": [{"start": ISO, "tweet_count": 3}]}, "not_a_post"),
        (commit("ann", 1, collection="app.bsky.graph.follow", subject="did:plc:b"), "not_a_post"),
        (account("ann", "deactivated"), "not_a_post"),
        (repost("bob", 2, uri("ann", 1)), "bare_repost"),
        ({"id": "2", "author": "bob", "repost_of": "1"}, "bare_repost"),
        ({"id": "1", "action": "delete", "reason": "deleted"}, "bare_delete"),
    ],
)
def test_sound_records_without_a_post_are_not_dead_letters(record, reason):
    assert (one(record).reason, one(record).broken) == (reason, False)


def test_tags_that_are_only_listed_join_the_text():
    cut = twitter4j(text="RT @u9: #voteoakland, #Vo…", hashtags=["voteoakland", "voteoak"])
    assert one(cut).text == "RT @u9: #voteoakland, #Vo… #voteoak"
    facets = [{"index": {"byteStart": 1, "byteEnd": 99}, "features": [{"tag": "a"}, {"uri": "u"}]}]
    assert one(commit("ann", 1, "é", facets=facets, tags=["b c"])).text == "é #a #bc"


@pytest.mark.parametrize("wire", [lambda frame: frame, as_v2])
def test_a_bluesky_posts_life(wire):
    id, did = uri("ann", 1), "did:plc:ann"
    assert one(wire(commit("ann", 1, "hi", langs=["en", "es"]))) == Event(
        "post", id, did, "hi", TIME, "en,es"
    )
    assert one(wire(commit("ann", 1, operation="delete"))) == Event("delete", id, did, time=TIME)
    assert one(wire(account("ann", "deleted"))) == Event("close", author=did, time=TIME)


def test_a_redelivered_bluesky_edit_does_not_outrank_a_later_one():
    early = commit("ann", 1, "a", operation="update", at=TIME + 9)
    late = commit("ann", 1, "b", operation="update")
    early["commit"]["rev"], late["commit"]["rev"] = "3mmoojp7vgo2z", "3mmoojpa22222"
    assert 0 < one(early).version < one(late).version < 2**63


def test_mastodon_markup_boosts_and_edits():
    content = "<p>a&amp;b<br/>#<span>voteoak</span></p><p>&lt;i&gt;</p>"
    original = status(content=content, spoiler_text="CW", language="en", tags=[{"name": "VoteOak"}])
    boost = one(status("2", "bob", "", reblog=original))
    assert (boost.text, boost.lang) == ("CW\na&b\n#voteoak\n<i>", "en")
    assert (boost.handle, boost.repost_handle) == ("bob@example.social", "ann@example.social")
    assert one(status(edited_at=ISO)).version > one(status(edited_at=None)).version
