import json

import pytest

from factionwatch.models.campaign.file import parse_campaign
from factionwatch.models.features.featurizer import Featurizer
from factionwatch.models.features.keywords import Keywords
from factionwatch.models.text.reposts import repost_prefix, reposted_account
from factionwatch.streams.ingest.formats import decode_record
from support import TREES

REPOSTS = [
    "RT @oakparty: hello",
    "RT @oakparty hello",
    "RT @oakparty hello: all",
    "RT @OakParty",
    "RT @oakparty:hello",
    "RT @oakparty, hello",
    "RT @oakparty...hello",
    "RT @oakparty\nhello",
    "rt @oakparty hello",
    "RT@oakparty: hello",
    "RT: @oakparty: hello",
    " RT \xa0＠oakparty hello",
    ".RT @oakparty hello",
    "#RT @oakparty hello",
    "“RT @oakparty: hello”",
]
OTHERS = [
    "No RT @oakparty: hi",
    "😂 RT @oakparty: hi",
    "art @oakparty",
    "RT if @oakparty",
    "",
]


def test_every_form_of_repost_matches_the_seed_and_a_comment_does_not():
    campaign = parse_campaign(TREES.replace("#voteoak", "@oakparty"))
    labels = Keywords.seeds(campaign).labels(Featurizer(campaign).term_sets(REPOSTS + OTHERS))
    assert labels.tolist() == [0] * len(REPOSTS) + [-1] * len(OTHERS)


@pytest.mark.parametrize(
    "name", ["oak_1", "oak-party.example", "oak@trees.example", "дуб", "o" * 60 + ".example.org"]
)
@pytest.mark.parametrize("after", [": hello", " hello", ". Hello", ""])
def test_the_name_is_read_whole_on_any_platform(name, after):
    assert reposted_account(f"RT @{name}{after}") == name


def test_the_prefix_is_given_as_typed():
    assert [repost_prefix(text) for text in ("rt: @Ann: hi", "hi")] == ["rt: @Ann:", ""]


@pytest.mark.parametrize(
    "fields",
    [
        {"user": {"id": 2, "screenName": "ann"}},
        {"author_id": "2", "referenced_tweets": [{"type": "retweeted", "id": "3"}]},
    ],
)
def test_formats_that_name_no_reposted_account_take_it_from_the_text(fields):
    (event,) = decode_record(json.dumps({"id": 1, "text": "RT @oak hi: all", **fields}).encode())
    assert event.repost_handle == "oak"
