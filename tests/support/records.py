"""Made-up records in each platform's own shape."""

import json
from datetime import UTC, datetime

TIME = 1798884000.0
ISO = "2027-01-02T10:00:00.000Z"
X_TIME = "Sat Jan 02 10:00:00 +0000 2027"
POSTS, REPOSTS = "app.bsky.feed.post", "app.bsky.feed.repost"


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records).encode()


def plain(id="1", author="ann", text="go #voteoak", **more):
    return {"id": id, "author": author, "time": ISO, "text": text, **more}


def x_v1(id="1", author="10", text="go #voteoak", **more):
    user = {"id": int(author), "id_str": author, "screen_name": f"u{author}", "location": "Oakton"}
    return {"id": int(id), "id_str": id, "created_at": X_TIME, "text": text, "user": user, **more}


def x_v2(id="1", author="10", text="go #voteoak", **more):
    return {"id": id, "author_id": author, "created_at": ISO, "text": text, **more}


def twitter4j(id=1, author=10, text="go #voteoak", **more):
    user = {"id": author, "screenName": f"u{author}", "location": "Oakton"}
    date = "Jan 2, 2027 10:00:00 AM"
    return {"id": id, "text": text, "date": date, "user": user, "location": {}, **more}


def snscrape(id=1, author=10, text="go #voteoak", **more):
    user = {"id": author, "username": f"u{author}", "location": "Oakton"}
    kind = "snscrape.modules.twitter.Tweet"
    return {"_type": kind, "id": id, "date": ISO, "rawContent": text, "user": user, **more}


def web_post(id="1", author="10", text="go #voteoak", legacy=None, **more):
    user = {"core": {"screen_name": f"u{author}"}, "location": {"location": "Oakton"}}
    fields = {"user_id_str": author, "created_at": X_TIME, "full_text": text, **(legacy or {})}
    return {"rest_id": id, "core": {"user_results": {"result": user}}, "legacy": fields, **more}


def zeeschuimer(*arguments, **more):
    return {"source_platform": "twitter.com", "data": web_post(*arguments, **more)}


def uri(name, rkey, collection=POSTS):
    return f"at://did:plc:{name}/{collection}/{rkey}"


def commit(name, rkey, text=None, *, operation="create", collection=POSTS, at=TIME, **record):
    body = {"rev": "r", "operation": operation, "collection": collection, "rkey": str(rkey)}
    if operation != "delete":
        body["record"] = {"createdAt": "2099-01-01T00:00:00Z", "text": text, **record}
    return {"did": f"did:plc:{name}", "time_us": round(at * 1e6), "kind": "commit", "commit": body}


def repost(name, rkey, original, **more):
    return commit(name, rkey, collection=REPOSTS, subject={"uri": original, "cid": "c"}, **more)


def account(name, status, at=TIME):
    did = f"did:plc:{name}"
    body = {"active": False, "did": did, "status": status}
    return {"did": did, "time_us": round(at * 1e6), "kind": "account", "account": body}


def as_v2(frame, seq=1):
    kind = frame["kind"]
    payload = {
        "$type": f"network.bsky.jetstream.subscribeEvents#{kind}",
        "seq": seq,
        "did": frame["did"],
        "time": datetime.fromtimestamp(frame["time_us"] / 1e6, UTC).isoformat(),
    }
    return {"$type": "message", "payload": payload | (frame.get("commit") or {kind: frame[kind]})}


def status(id="1", name="ann", content="<p>go <a>#<span>voteoak</span></a></p>", **more):
    user = f"https://example.social/users/{name}"
    profile = {"acct": name, "uri": user, "url": f"https://example.social/@{name}"}
    return {
        "id": id,
        "uri": f"{user}/statuses/{id}",
        "created_at": ISO,
        "visibility": "public",
        "content": content,
        "account": profile | more.pop("account", {}),
        **more,
    }


EVERY_FORMAT = {
    "plain": plain(),
    "loose": {"ID": 1, "User": "ann", "Date": ISO, "Body": "go #voteoak", "likes": 3},
    "x_v1": x_v1(),
    "x_v2_stream": {"data": x_v2()},
    "x_v2_page": {"data": [x_v2()], "meta": {}},
    "x_v2_flattened": x_v2(author="10") | {"author": {"id": "10", "username": "u10"}},
    "twitter4j": twitter4j(),
    "snscrape": snscrape(),
    "twscrape": snscrape(id_str="1"),
    "zeeschuimer": zeeschuimer(),
    "jetstream_v1": commit("ann", 1, "go #voteoak"),
    "jetstream_v2": as_v2(commit("ann", 1, "go #voteoak")),
    "mastodon": status(),
    "mastodon_stream": {"stream": ["public"], "event": "update", "payload": json.dumps(status())},
}
