"""An account that a campaign names is found in posts, however its platform writes it."""

import json

import pytest

from factionwatch.models.campaign.schema import Campaign, Faction
from factionwatch.models.features.featurizer import Featurizer
from factionwatch.models.features.keywords import keyword_term
from factionwatch.models.text.reposts import reposted_account
from factionwatch.models.text.terms import Kind
from factionwatch.streams.ingest.formats import decode_record
from factionwatch.tools.collectors.relevance import Relevance
from support.records import commit, status


def toot(acct, server):
    url = f"https://{server}/@oak"
    content = f'<p><a href="{url}" class="u-url mention">@<span>oak</span></a> why?</p>'
    return status(content=content, mentions=[{"id": "9", "acct": acct, "url": url}])


def skeet(handle, did):
    feature = {"$type": "app.bsky.richtext.facet#mention", "did": did}
    index = {"byteStart": 0, "byteEnd": len(handle) + 1}
    return commit("ann", 1, f"@{handle}, why?", facets=[{"index": index, "features": [feature]}])


@pytest.mark.parametrize(
    ("name", "record", "namesake"),
    [
        ("@oak@trees.example", toot("oak@trees.example", "w.example"), toot("oak", "w.example")),
        ("@oak@example.social", toot("oak", "example.social"), toot("oak@b.example", "b.example")),
        ("@did:plc:oak", skeet("a.example", "did:plc:oak"), skeet("a.example", "did:plc:oaks")),
        ("@oak.example", skeet("oak.example", "did:plc:a"), skeet("oak.example.org", "did:plc:b")),
        ("@o-k.bsky.social", skeet("O-K.bsky.social", "did:plc:a"), skeet("o.k.org", "did:plc:b")),
    ],
)
def test_a_mention_matches_its_account_and_no_namesake(name, record, namesake):
    factions = {"Oak": Faction(("#oak",), mentions=(name,)), "Elm": Faction(("#elm",))}
    campaign = Campaign(name="Trees", factions=factions)
    for given, matches in ((record, True), (namesake, False)):
        (post,) = decode_record(json.dumps(given).encode())
        terms = Featurizer(campaign).term_sets([post.text]).terms
        assert Relevance(campaign)(post) == (keyword_term(name, Kind.MENTION) in terms) == matches


def test_a_repost_by_hand_may_name_a_permanent_id():
    assert reposted_account("RT @did:plc:oak: hello") == "did:plc:oak"
