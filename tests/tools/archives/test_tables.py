import csv
import io

import pyarrow as pa
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from pyarrow import parquet

from factionwatch.models.primitives.errors import InputError
from factionwatch.streams.ingest.events import Event
from support.records import ISO, TIME, x_v1

CLEAN = f'id,author,time,text\n1,ann,{ISO},"sì, #voteoak"\n2,bob,{ISO},"a\n""b"""\n'
POSTS = [Event("post", "1", "ann", "sì, #voteoak", TIME), Event("post", "2", "bob", 'a\n"b"', TIME)]
SEMICOLONS = CLEAN.replace(",", ";").replace("sì;", "sì,")


def saved(table):
    parquet.write_table(table, buffer := io.BytesIO())
    return buffer.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.rstrip(),
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", "\t").replace("sì\t", "sì,").encode("utf-16"),
        b"\xfe\xff" + CLEAN.encode("utf-16-be"),
        "sep=;\n" + SEMICOLONS,
        "Posts, with author and text;;;\n\n" + SEMICOLONS.replace("\n2", "\n;;;\n\n2"),
        "#TYPE System.Management.Automation.PSCustomObject\n" + CLEAN,
        CLEAN.replace("id,author,time,text", '"Tweet ID", User , Created-At,TEXT,,'),
        CLEAN.replace("\n2", "\nid,author,time,text\n2"),
        CLEAN.replace(ISO, "02.01.2027 10:00"),
        CLEAN.replace("time", "date,time").replace(ISO, "2027-01-02,10:00:00 AM"),
        CLEAN.replace("\n1,", '\n"=""1""",').replace("\n2,", "\n2.0,"),
    ],
)
def test_a_file_as_people_save_it_gives_the_clean_result(read, content):
    assert read(content) == POSTS


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(st.text('ab,;\t"\n{[é\0\u2028', min_size=1), min_size=1, max_size=6),
    st.sampled_from(",;\t|"),
)
def test_any_text_survives_any_separator(read, small_chunks, texts, separator):
    writer = csv.writer(buffer := io.StringIO(), delimiter=separator)
    writer.writerows([["id", "text", "author"], *([n, text, "a"] for n, text in enumerate(texts))])
    assert [event.text for event in read(buffer.getvalue())] == texts


def test_a_stray_quote_costs_its_own_row_at_most(read):
    items = read('id,author,text\n1,ann,"never closed\n2,bob,b\n3,cy,"fine"\n4,di,"so" it goes\n')
    assert [item.text for item in items[1:]] == ["b", "fine", '"so" it goes']


def test_a_post_cut_inside_its_quotes_is_not_taken_for_whole(read):
    assert read('id,author,text\n1,ann,a\n2,bob,"#voteoak? No, #vot')[1].reason == "bad_row"


def test_a_return_in_an_unquoted_post_does_not_split_it(read):
    assert [item.text for item in read("id,author,text\n1,ann,a\r#voteoak\n")] == ["a #voteoak"]


def test_broken_rows_are_reported_by_line(read, capsys):
    items = read('id,author,text\n1,ann,"a\nb"\n2,bob,x,y\n3,,z\n4\n5,cy,' + "x" * 2**21)
    assert [(skip.reason, skip.where[-7:]) for skip in items[1:]] == [
        ("bad_row", "file0:4"),
        ("missing_author", "file0:5"),
        ("bad_row", "file0:6"),
        ("too_large", "file0:7"),
    ]
    assert "Read 5 records: 1 post, 4 skipped (bad_row 2," in capsys.readouterr().err


def test_rounded_ids_merge_neither_authors_nor_posts(read):
    rows = ["1.3165e+18,7.01E+17,ann,a", "1.3165e+18,7.01E+17,ann,b", "1.3165e+18,7.01E+17,bob,a"]
    events = read("\n".join(["tweet_id,user_id,user_screen_name,tweet", *rows, rows[0]]))
    assert [event.author for event in events] == ["ann", "ann", "bob", "ann"]
    assert len({(event.author, event.id) for event in events}) == 3
    with pytest.raises(InputError, match="rounded to 7,01E"):
        read("id;author;text\n1;7,01E+17;a")
    assert read("tweet_id,user_id,user_screen_name,tweet\n1,10.0,ann,a")[0].author == "10"


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (
            "id,referenced_tweets.retweeted.id,author_id,retweeted_username,created_at,text,"
            "edit_history_tweet_ids,author.created_at,author.username,author.location\n"
            f'5,9,10,u9,{ISO},a\\nb &amp;,"[""1"", ""5""]",2009-01-01,u10,Oakton',
            Event("post", "1", "10", "a\nb &", TIME, "", "Oakton", 1, "u10", "9", "u9"),
        ),
        (
            f"id,timestamp,unix_timestamp,body,author,author_id\n1,2001-01-01,{TIME:.0f},hi,u10,10",
            Event("post", "1", "10", "hi", TIME, handle="u10"),
        ),
        (
            f"uri,timestamp_utc,text,original_text,user_did,user_handle\nat://p,{TIME},x,hi,did:a,a.b",
            Event("post", "at://p", "did:a", "hi", TIME, handle="a.b"),
        ),
        (
            "id,author,text,user_location,state,lang\n1,NA,hi,Oakton,NA,NA",
            Event("post", "1", "NA", "hi", location="Oakton"),
        ),
        (
            "id,user.id,text,extended_tweet.full_text,retweeted_status.text,kind,version\n"
            "1,10,RT @u9: cu…,,cut no more,photo,v1.1",
            Event("post", "1", "10", "cut no more"),
        ),
        ("kind,id,author,text\nDelete,1,ann,", Event("delete", "1", "ann")),
    ],
    ids=["twarc-csv", "4CAT", "minet", "R", "pandas", "delete"],
)
def test_other_tools_columns(read, content, expected):
    assert read(content) == [expected]


def test_an_unknown_layout_lists_what_was_found_and_what_is_needed(read):
    content = "Title\nwho;words;party\nann;a secret of my own;Oak\n"
    with pytest.raises(InputError, match=r"found: who, words, party\..*text=NAME.*author=NAME"):
        read(content)
    with pytest.raises(InputError, match=r"named 'side'\. Columns found: who, words, party"):
        read(content, columns={"text": "words", "label": "side"})
    (event,) = read(content, columns={"text": "Words", "label": "party"}, need_author=False)
    assert (event.author, event.text, event.label) == ("", "a secret of my own", "Oak")


def test_a_later_row_settles_an_ambiguous_date(read, small_chunks):
    content = "id,author,time,text\n1,ann,02/01/2027 10:00,a\n"
    with pytest.raises(InputError, match=r"file0:2: the date 02/01/2027 is ambiguous.*--dates"):
        read(content)
    assert read(content, dates="day-first")[0].time == TIME
    assert read(content + "2,bob,13/01/2027 10:00,b\n")[0].time == TIME
    assert read(content + "2,bob,01/13/2027 10:00,b\n")[0].time == TIME + 30 * 86400


def test_a_legacy_encoding_is_not_guessed(read):
    with pytest.raises(InputError, match=r"file0:2: byte 0xec is not UTF-8.*--encoding"):
        read(CLEAN.encode("cp1252"))
    assert read(CLEAN.encode("cp1252"), encoding="cp1252") == POSTS


def test_parquet_keeps_its_types_meaning(read):
    columns = {
        "id": [9007199254740993],
        "user_id": [7.01e17],
        "username": pa.array(["ann"]).dictionary_encode(),
        "created_at": pa.array([int(TIME) * 10**9], pa.timestamp("ns", "Europe/Rome")),
        "text": ["hi"],
        "langs": [["en", "es"]],
    }
    assert read(saved(pa.table(columns))) == [
        Event("post", "9007199254740993", "ann", "hi", TIME, "en,es")
    ]
    assert read(saved(pa.Table.from_pylist([x_v1()])))[0].handle == "u10"
    with pytest.raises(InputError, match="damaged Parquet"):
        read(saved(pa.table(columns))[:-9])
