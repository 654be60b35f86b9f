import sqlite3
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from factionwatch.models.campaign.schema import Campaign, Faction
from factionwatch.models.text.tokens import tokenize
from factionwatch.streams.ingest.events import Event
from factionwatch.tools.collectors.memory import OUT_OF_ORDER_SECONDS, TEXT_SECONDS, Memory
from factionwatch.tools.collectors.outbox import Outbox, open_state
from factionwatch.tools.collectors.relevance import Relevance
from factionwatch.tools.collectors.source import Heard, Position

FACTIONS = {
    "Oak": Faction(("#hayır", "@did:plc:oak"), ("#no",)),
    "Elm": Faction(("sì",), (), ("elm",)),
}
relevant = Relevance(Campaign(name="Trees", factions=FACTIONS, keywords=("🌳",)))
POST = Event("post", "p", "ann", "elm and a private thought")
REPOST = Event("post", "r", "bob", repost_of="p")


@given(
    st.lists(st.sampled_from([*"#＃ (/.@🌳\u0301", "HAYIR", "no", "SÌ", "ｅｌｍ", "s", "https://"]))
)
def test_the_quick_filter_agrees_with_the_workers_tokens(pieces):
    text = "".join(pieces)
    tokens = {token for chunk in text.split() for token in tokenize(chunk)}
    assert relevant(Event(text=text)) == bool(tokens & {"#hayir", "#no", "si", "elm", "🌳"})


def test_a_seed_account_matches_whatever_it_writes():
    assert relevant(Event(author="did:plc:oak", text="lunch"))
    assert relevant(Event(author="ann", text="lunch", repost_handle="did:plc:oak"))
    assert not relevant(Event(author="ann", text="lunch"))


@pytest.fixture
def memory():
    with closing(sqlite3.connect("")) as database:
        yield Memory(database, relevant, keep_text=True)


@pytest.mark.parametrize("removal", [Event("delete", "p", "ann"), Event("close", author="ann")])
def test_a_post_that_comes_after_its_removal_is_not_forwarded(memory, removal):
    assert memory.select(Heard([removal]), 0) == memory.select(Heard([POST]), 1) == []


def test_a_repost_deleted_while_it_waited_is_not_forwarded(memory):
    memory.select(Heard([REPOST, Event("delete", "r", "bob")]), 0)
    assert memory.select(Heard([POST]), 1) == [POST]


def test_waiting_reposts_and_text_expire_before_the_means_to_delete(memory):
    memory.select(Heard([REPOST]), 0)
    memory.expire(OUT_OF_ORDER_SECONDS + 1, days=180)
    assert memory.select(Heard([POST]), 0) == [POST]
    memory.expire(TEXT_SECONDS + 1, days=180)
    delete = Event("delete", "p", "ann")
    assert memory.select(Heard([REPOST, delete]), TEXT_SECONDS) == [delete]


def test_a_deleted_posts_text_leaves_the_disk(tmp_path):
    path = tmp_path / "state.sqlite"
    with closing(open_state(path)) as database:
        memory = Memory(database, relevant, keep_text=True)
        for event, kept in [(POST, True), (Event("delete", "p", "ann"), False)]:
            memory.select(Heard([event]), 0)
            database.commit()
            assert any(b"private" in file.read_bytes() for file in tmp_path.iterdir()) == kept
    assert path.stat().st_mode & 0o077 == 0


def test_a_position_as_the_first_release_stored_it_still_opens(tmp_path):
    with closing(open_state(tmp_path / "state.sqlite")) as database:
        stored = b'{"time":1798884000.5,"sequence":7,"host":"https://a.example"}'
        database.execute("INSERT INTO acknowledged VALUES (1, ?)", [stored])
        assert Outbox(database).acknowledged() == Position(1798884000.5, 7, "https://a.example")
