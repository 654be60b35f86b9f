import json

import pandas as pd
import pytest

from factionwatch.streams.ingest.events import Event
from factionwatch.streams.ingest.formats import decode_record
from support.records import ISO, TIME, lines, plain, x_v1


def decoded(*records):
    return decode_record(lines(*records))


BIG = 1316500000000000001
POST = x_v1(str(BIG))
LONG = {"$numberLong": str(BIG)}
DYNAMO = {
    "id_str": {"S": str(BIG)},
    "created_at": {"N": str(int(TIME))},
    "text": {"S": POST["text"]},
    "lang": {"NULL": True},
    "user": {"M": {k: {"N" if k == "id" else "S": str(v)} for k, v in POST["user"].items()}},
}


@pytest.mark.parametrize(
    "wrapped",
    [
        {"schema": {"type": "struct"}, "payload": POST},
        {"schema": {"type": "string"}, "payload": json.dumps(POST)},
        {"_index": "posts", "_id": "a", "_source": POST},
        POST | {"_id": {"$oid": "5f"}, "id_str": LONG, "created_at": {"$date": ISO}},
        POST | {"created_at": {"$date": {"$numberLong": str(int(TIME * 1000))}}},
        POST | {"text": {"string": POST["text"]}},
        {"Item": DYNAMO},
        {"Items": [DYNAMO], "Count": 1},
    ],
)
def test_a_wrapped_record_on_the_topic_is_the_record(wrapped):
    assert decoded(wrapped, POST, wrapped) == decoded(POST) * 3


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("orient", ["columns", "index", "split", "table", "records"])
@pytest.mark.parametrize("post", [plain, x_v1])
def test_pandas_json(orient, post):
    posts = [post("1"), post("2", lang="en")]
    assert decode_record(pd.DataFrame(posts).to_json(orient=orient).encode()) == decoded(*posts)


def test_a_feeds_repost_belongs_to_the_reposter():
    uri = "at://did:plc:cy/app.bsky.feed.post/3k"
    view = {
        "uri": uri,
        "author": {"did": "did:plc:cy", "handle": "cy.example"},
        "record": {"text": "go", "tags": ["oak"], "createdAt": "2011-01-01T00:00:00Z"},
        "indexedAt": "2027-01-02T09:00:00Z",
    }
    reason = {"by": {"did": "did:plc:bob", "handle": "bob.example"}, "indexedAt": ISO}
    pinned = {"post": view, "reason": {"$type": "app.bsky.feed.defs#reasonPin"}}
    own, repost, found = decoded(
        {"feed": [pinned, {"post": view, "reason": reason}], "cursor": "x"}, {"posts": [view]}
    )
    assert own == found
    assert (own.id, own.author, own.text, own.time) == (uri, "did:plc:cy", "go #oak", TIME - 3600)
    assert (repost.author, repost.text, repost.time) == ("did:plc:bob", "go #oak", TIME)
    assert (repost.repost_of, repost.repost_handle) == (uri, "cy.example")


def test_an_outbox_gives_only_public_posts():
    ann = "https://example.social/users/ann"
    note = {"id": "1", "content": "<p>#<span>oak</span></p>", "contentMap": {"en": ""}}
    create = {"type": "Create", "actor": ann, "published": ISO, "object": note}
    items = [
        create | {"to": [f"{ann}/followers"], "cc": ["as:Public"]},
        create | {"to": ["https://example.social/users/bob"]},
        create | {"type": "Announce", "id": "2", "object": "9"},
    ]
    event, private, repost = decoded({"type": "OrderedCollection", "orderedItems": items})
    assert event == Event("post", "1", ann, "#oak", TIME, "en", handle="ann@example.social")
    assert (private.reason, repost.reason) == ("not_a_post", "bare_repost")


def test_gnip():
    id, actor = (
        "tag:search.twitter.com,2005:",
        {"id": "id:twitter.com:10", "preferredUsername": "a"},
    )
    original = {
        "id": f"{id}9",
        "actor": {"preferredUsername": "cy"},
        "body": "cut…",
        "long_object": {"body": "whole &amp; #oak"},
    }
    share = {"id": f"{id}1", "verb": "share", "actor": actor, "postedTime": ISO, "body": "RT"}
    repost, own, deleted = decoded(
        share | {"object": original},
        share | {"verb": "post", "body": "mine", "object": {}, "twitter_quoted_status": original},
        {"verb": "delete", "object": {"id": f"{id}1"}, "actor": actor},
    )
    assert repost == Event("post", "1", "10", "whole & #oak", TIME, "", "", 0, "a", "9", "cy")
    assert (own.text, deleted) == ("mine", Event("delete", "1", "10"))


def test_telegram():
    message = {
        "id": 1,
        "type": "message",
        "date": "2027-01-02T11:00:00",
        "date_unixtime": str(int(TIME)),
        "from_id": "user10",
        "text": ["go ", {"type": "hashtag", "text": "#oak"}],
    }
    chat = {
        "id": 5,
        "type": "public_supergroup",
        "messages": [message, {"id": 2, "type": "service"}],
    }
    event, notice = decoded(chat)
    assert (event, notice.reason) == (Event("post", "5/1", "user10", "go #oak", TIME), "not_a_post")
    *items, private = decoded({"chats": {"list": [chat, chat | {"type": "personal_chat"}]}})
    assert (items, private.reason) == ([event, notice], "not_a_post")


def test_no_column_is_suggested_for_posts_in_a_list():
    (skip,) = decoded({"name": "a", "entries": [plain()]})
    assert "under 'entries'" in skip.detail
    assert "--column" not in skip.detail
