from dataclasses import replace

import pytest

from factionwatch.models.discovery import discover
from factionwatch.models.discovery.judged import Judged
from support.crowds import Trained, campaign_of, crowd


def diagnostics_of(result, sample=None):
    judged = Judged.by(result.model, sample or result.sample)
    return discover(result.campaign, judged, result.findings)


@pytest.fixture(scope="module")
def trained():
    return Trained(campaign_of(), crowd([1200, 300], loyalty=0.9))


def test_each_faction_leads_with_its_own_slogans_whatever_its_size(trained):
    for faction, terms in diagnostics_of(trained).terms.items():
        assert len(terms) == 15
        assert all(term.term.removeprefix("#").startswith(faction) for term in terms)


def test_a_brigades_slogan_is_not_among_its_factions_terms(trained):
    brigade = [(1, ["our avenues deserve better shade so stand together #voteelm"])] * 2000
    terms = diagnostics_of(Trained(campaign_of(), trained.accounts + brigade)).terms["elm"]
    assert len(terms) == 15
    assert all(term.term.removeprefix("#").startswith("elm") for term in terms)


def test_a_suggestion_is_a_new_hashtag_with_its_true_figures(trained):
    suggestions = diagnostics_of(trained).suggestions
    assert [term.term for term in suggestions["oak"]] == ["#oaks"]
    sides = [
        faction
        for (_, texts), faction in zip(trained.accounts, trained.verdicts().faction, strict=True)
        if faction >= 0 and "#oaks" in " ".join(texts)
    ]
    assert suggestions["oak"][0].accounts == len(sides)
    assert suggestions["oak"][0].lean == pytest.approx(sides.count(0) / len(sides))


def test_terms_that_few_use_or_that_have_no_name_or_are_ignored_are_never_shown():
    people = [(0, ["#voteoak #secret #plain #noise"])] * 9 + [(1, ["#voteelm"])] * 60
    people += [(0, [f"#voteoak #plain #noise #nameless own{n}"]) for n in range(50)]
    result = Trained(campaign_of(method="hashtags", ignore=("#noise",)), people)
    names = {term: name for term, name in result.sample.names.items() if name != "#nameless"}
    found = diagnostics_of(result, replace(result.sample, names=names))
    assert [term.term for term in found.terms["oak"]] == ["#plain"]
    assert [term.term for term in found.suggestions["oak"]] == ["#plain"]


def test_seed_health_under_seed_rules_is_exact():
    people = [(0, ["#voteoak"])] * 20 + [(0, ["#gooak"])] * 10 + [(1, ["#voteelm"])] * 30
    found = diagnostics_of(Trained(campaign_of(method="hashtags"), people))
    assert [(s.seed, s.faction, s.accounts, s.opponents) for s in found.seeds] == [
        ("#voteoak", "oak", 20, None),
        ("#gooak", "oak", 10, None),
        ("#voteelm", "elm", 30, None),
        ("#goelm", "elm", 0, None),
    ]
    assert [s.shift for s in found.seeds] == pytest.approx([0.25, 0.1, 0.5, 0])


def test_a_seed_whose_users_otherwise_back_opponents_is_hijacked():
    people = [(1, ["#gooak", *["#voteelm"] * 3])] * 15 + [(0, ["#gooak", "#voteoak"])] * 15
    people += [(1, ["#voteelm", "hello"])] * 100
    seeds = {
        s.seed: s for s in diagnostics_of(Trained(campaign_of(method="hashtags"), people)).seeds
    }
    assert seeds["#gooak"].opponents == 0.5
    assert [name for name, seed in seeds.items() if seed.hijacked] == ["#gooak"]
