"""Tables as other tools write them."""

import csv
import io

import pytest

from factionwatch.models.campaign.file import parse_campaign
from factionwatch.models.primitives.errors import InputError
from factionwatch.models.text.language import language_code
from support.records import TIME, lines, plain, x_v1

WHOLE = "Shade for every street in the town, and soon: #voteelm"
CUT = "RT @cy: Shade for every street in the town, a…"


def table(header, *rows):
    csv.writer(text := io.StringIO()).writerows([header.split(","), *rows])
    return text.getvalue()


@pytest.mark.parametrize(
    "names",
    ["sourcetweet_type,sourcetweet_text", "tweet_type,original_text", "unknown,ref_tweet_text"],
)
def test_a_repost_takes_its_originals_text_and_a_quote_does_not(read, names):
    rows = [("1", "ann", CUT, "retweeted", WHOLE), ("2", "bob", "no!", "quoted", WHOLE)]
    assert [e.text for e in read(table(f"id,user,text,{names}", *rows))] == [WHOLE, "no!"]


def test_a_repost_of_a_quote_does_not_take_the_quoted_text(read):
    (event,) = read(table("user,text,type,quoted_text", ("ann", CUT, "retweet", "other")))
    assert event.text == CUT


@pytest.mark.parametrize("name", ["from_user_name", "user_username", "username", "Owner Handle"])
def test_a_handle_is_preferred_to_a_display_name(read, name):
    (event,) = read(table(f"user_id,user_name,{name},text", ("10", "Ann Lee", "@ann", "hi")))
    assert event.handle == "ann"


def test_languages_may_be_named():
    names = ["English", "GERMAN", "Portuguese (Brazil)", "Greek", "Español", "Deutsch", "Unknown"]
    assert list(map(language_code, names)) == ["en", "de", "pt", "el", "es", "de", ""]


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("Date,Time", ("02-Jan-2027 10:00AM", "10:00 AM")),
        ("Date,Time", ("2027-01-02 00:00:00", "10:00:00")),
        ("Date,Time", ("2 Jan 2027 12:00 AM", "10:00")),
        ("Date,Time", ("46389", "10:00")),
        ("date,time,timezone", ("2027-01-02", "05:00:00", "-0500")),
        ("created_at,timezone", ("2027-01-02 15:30:00 IST", "+0530")),
        ("created_at,timezone", ("2027-01-02 15:30:00 India Standard Time", "530")),
        ("created_at,timezone", ("2027-01-02 11:00:00 CET", "+0200")),
        ("created_at,timezone", ("2027-01-02T10:00:00Z", "+0200")),
        ("created_at,timezone", ("2027-01-02 10:00:00", "Hawaii")),
    ],
)
def test_a_time_in_several_columns(read, header, cells):
    assert read(table(f"user,text,{header}", ("ann", "hi", *cells)))[0].time == TIME


SOUND = "l’été\n#chêne #hayır 🌳"


@pytest.mark.parametrize(
    "damaged",
    [
        repr(SOUND.encode()),
        "l<U+2019>été\n#ch<U+00EA>ne #hay<U+0131>r <U+0001F333>",
        "l’été\n#ch<c3><aa>ne #hayır <ed><a0><bc><ed><U+00BC><U+00B3>",
        *(SOUND.encode().decode(page) for page in ("latin-1", "cp1252", "mac-roman", "cp437")),
    ],
)
def test_damaged_text_is_restored(read, damaged):
    files = table("user,text", ("ann", damaged)), lines(plain(text=damaged), x_v1(text=damaged))
    assert [event.text for event in read(*files)] == [SOUND] * 3


def test_sound_text_is_left_alone(read):
    texts = [SOUND, "NÃO É", "«café»", "b'day", r"b'\q'", "<be> <U+FFFFFFFF> <c3>", "Різдво"]
    assert [event.text for event in read(lines(*(plain(text=t) for t in texts)))] == texts


def test_meltwater(read):
    header = "Date,URL,Hit Sentence,Influencer,Tweet Id,Twitter Id,Twitter Screen Name,Time"
    row = ("02-Jan-2027 10:00AM", "u", "hi", "@ann", '"1"', '"10"', "Ann Lee", "10:00 AM")
    (e,) = read(table(header, row))
    assert (e.id, e.author, e.handle, e.text, e.time) == ("1", "10", "ann", "hi", TIME)


def test_reddit(read):
    common = {"id": "a", "author": "ann", "created_utc": TIME}
    records = [
        {"title": "Oaks", "selftext": "and elms"},
        {"title": "Oaks", "selftext": "[removed]"},
        {"body": "a &amp; b"},
        {"body": "[removed]"},
        {"body": "orphan", "author": "[deleted]"},
    ]
    *events, removed, orphan = read(lines(*(common | record for record in records)))
    assert [event.text for event in events] == ["Oaks\nand elms", "Oaks", "a & b"]
    assert removed.reason == orphan.reason == "not_a_post"


@pytest.mark.parametrize(
    ("content", "said", "unsaid"),
    [
        ("Party,Tweet\nOak,secret\nElm,secret; a; b; c; d\n", "found: Party, Tweet", "secret"),
        ("id,text\n1,secret\n", "Export the posts again", "--column"),
        ("1,ann,secret\n2,bob,secret\n", "no header", "secret"),
        ("who,text,sent_on\na,b,c\n", "author=NAME --column time=NAME", "text=NAME"),
        (lines({"text": "a", "by": "b", "repost": {"by": "c"}}), "two accounts", "--column"),
    ],
)
def test_a_message_suggests_only_what_helps_and_quotes_no_post(read, content, said, unsaid):
    with pytest.raises(InputError, match=said) as error:
        read(content)
    assert unsaid not in str(error.value)


def test_a_method_may_be_written_in_capitals():
    text = 'name = "T"\nmethod = "HASHTAGS"\nfactions = {A.seeds = ["#a"], B.seeds = ["#b"]}'
    assert parse_campaign(text).method == "hashtags"


def test_a_named_column_may_reach_through_a_wrapper(read):
    record = {"schema": {}, "payload": {"by": "ann", "said": "hi"}}
    for within in ("payload.", ""):
        (event,) = read(lines(record), columns={"author": f"{within}by", "text": f"{within}said"})
        assert (event.author, event.text) == ("ann", "hi")
