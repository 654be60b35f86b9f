import random
from datetime import datetime

import msgspec
import pytest

from factionwatch.models.campaign.file import load_campaign, parse_campaign
from factionwatch.models.campaign.schema import Campaign, Faction
from factionwatch.models.methods import featurizer_of
from factionwatch.streams.engine import Engine
from factionwatch.streams.ingest.events import Event
from factionwatch.streams.state import aggregates
from factionwatch.streams.training import sampling
from factionwatch.streams.training.model_version import campaign_fingerprint
from factionwatch.tools.demo.simulation import CAMPAIGN_FILE, Simulation
from support import TREES
from support.stories import START, posts

BRINDLE = load_campaign(CAMPAIGN_FILE)
HASHTAGS = parse_campaign('method = "hashtags"' + TREES)


def settled(campaign, events, batch=1000):
    engine = Engine(campaign)
    for start in range(0, len(events), batch):
        engine.add(events[start : start + batch])
    engine.retrain()
    return engine


def shares(group):
    return [score.share for score in group.factions.values()]


@pytest.mark.parametrize("method", ["accounts", "iom-nn"])
def test_order_partitions_and_key_change_nothing_even_when_sampled(method, monkeypatch):
    monkeypatch.setattr(sampling, "SAMPLE_POSTS", 1500)
    events, campaign = posts(4000), BRINDLE.with_method(method)
    first = settled(campaign, events)
    shuffled = random.Random(0).sample(events, len(events))
    second = settled(msgspec.structs.replace(campaign, partitions=1), shuffled, batch=333)
    sample = first.sample()
    assert 1200 < len(sample.term_sets) < 1800
    assert sample.weight.sum() == pytest.approx(first.summary().accounts.seen, rel=0.15)
    assert sample.term_sets.terms.tolist() == second.sample().term_sets.terms.tolist()
    assert first.summary().posts == second.summary().posts
    assert shares(first.summary()) == pytest.approx(shares(second.summary()), abs=1e-6)


def test_each_point_of_the_series_is_a_replay_of_its_own_posts(monkeypatch):
    monkeypatch.setattr(aggregates, "CHUNK", 100)
    campaign = BRINDLE.with_method("hashtags")
    events = Simulation().posts(3000, START, START + 20 * 86400, 0.5)
    points = settled(campaign, events).series().points
    assert 168 < len(points) < 200
    for point in [*points[1:4], *points[50::60], points[-1]]:
        end = datetime.fromisoformat(point.time).timestamp()
        for group, start in ((point.cumulative, 0), (point.window, end - 86400)):
            alone = settled(campaign, [e for e in events if start < e.time <= end]).summary()
            assert group.accounts == alone.accounts.seen
            assert shares(group) == pytest.approx(shares(alone))


def test_the_window_shows_a_swing():
    simulation = Simulation()
    before = simulation.posts(8000, START, START + 4 * 86400, 0.7)
    after = simulation.posts(4000, START + 4 * 86400, START + 6 * 86400, 0.3)
    engine = settled(BRINDLE, before + after)
    assert engine.series().points[90].window.factions["Bridge"].share > 0.55
    assert engine.summary().window.factions["Bridge"].share < 0.45
    assert shares(engine.series().points[-1].cumulative) == pytest.approx(shares(engine.summary()))


def test_misdated_and_undated_posts_do_not_move_the_clock():
    times = [START, START, START, START + 60, 1_300_000_000, 4_070_000_000, None]
    events = [Event(id="1", author=f"a{n}", text="#voteoak", time=t) for n, t in enumerate(times)]
    summary = settled(HASHTAGS, events).summary()
    assert summary.window.end == "2023-11-14T23:00:00Z"
    assert (summary.accounts.seen, summary.window.accounts) == (7, 4)


def test_regions_go_by_the_newest_location_and_small_ones_are_withheld():
    def post(number, location, time):
        return Event(
            id=str(time), author=f"a{number}", text="#voteferry", time=time, location=location
        )

    events = [post(n, "Gull Marsh", START) for n in range(30)]
    events += [post(n, "Harbourside", START + 1) for n in range(25)] + [post(0, "", START + 2)]
    summary = settled(BRINDLE.with_method("hashtags"), events).summary()
    assert summary.accounts.located == 30
    assert (summary.regions["Harbourside"].accounts, shares(summary.regions["Harbourside"])) == (
        25,
        [0, 1],
    )
    assert (summary.regions["Gull Marsh"].accounts, shares(summary.regions["Gull Marsh"])) == (
        None,
        [None, None],
    )


def test_writing_as_a_seed_account_counts():
    campaign = parse_campaign('method = "hashtags"' + TREES.replace("#voteelm", "@ElmParty"))
    events = [
        Event(id="1", author="7", handle="elmparty", text="hello"),
        Event(id="2", author="8", text="hello", repost_handle="ElmParty"),
        Event(id="3", author="9", text="hello @elmparty"),
    ]
    assert settled(campaign, events).summary().factions["Elm"].accounts == 2


def test_only_terms_that_many_accounts_use_are_readable():
    events = [Event(id="1", author=f"a{n}", text="common" + " rare" * (n < 9)) for n in range(10)]
    events += [Event(id=str(n), author="a0", text="rare") for n in range(2, 50)]
    assert set(settled(HASHTAGS, events).sample().names.values()) == {"common"}


@pytest.mark.parametrize("method", ["accounts", "iom-nn", "hashtags"])
def test_with_no_seeded_post_there_are_no_shares_and_it_says_why(method):
    summary = settled(
        HASHTAGS.with_method(method), [Event(id="1", author="a", text="hi")]
    ).summary()
    assert shares(summary) == [None, None]
    assert "no post carries a seed" in summary.notes[0]
    assert "no post is held" in settled(HASHTAGS.with_method(method), []).summary().notes[0]


def test_a_growing_outage_is_one_gap():
    gaps = [Event(kind="gap", text="silent", time=START, until=START + n) for n in (60, 120)]
    (gap,) = settled(HASHTAGS, gaps).summary().source.gaps
    assert (gap.start, gap.end) == ("2023-11-14T22:13:20Z", "2023-11-14T22:15:20Z")


def test_a_default_written_out_is_the_same_campaign():
    written = parse_campaign('method = "hashtags"\nwindow_hours = 24' + TREES)
    assert campaign_fingerprint(written) == campaign_fingerprint(HASHTAGS)
    assert campaign_fingerprint(written) != campaign_fingerprint(written.with_method("iom-nn"))


def test_a_quiet_window_does_not_give_its_few_accounts_away():
    events = [Event(id="1", author=f"a{n}", text="#voteoak", time=START) for n in range(30)]
    events.append(Event(id="1", author="late", text="#voteelm", time=START + 2 * 86400))
    window = settled(HASHTAGS, events).summary().window
    assert (window.accounts, shares(window)) == (None, [None, None])


def test_who_moved_where_and_how_surely():
    def day(number, place, bridge, ferry):
        texts = ["#votebridge"] * bridge + ["#voteferry"] * ferry
        time = START + number * 86400
        return [
            Event(id=str(number), author=f"{place}{n}", text=text, time=time, location=place)
            for n, text in enumerate(texts)
        ]

    events = (
        day(0, "Harbourside", 10, 90)
        + day(1, "Harbourside", 80, 20)
        + day(2, "Harbourside", 30, 70)
    )
    events += (
        day(1, "Gull Marsh", 50, 50) + day(2, "Gull Marsh", 55, 45) + day(2, "Upper Brindle", 5, 5)
    )
    moves = settled(BRINDLE.with_method("hashtags"), events).summary().moves
    assert [(m.region, m.faction, m.before.share, m.after.share, m.clear) for m in moves] == [
        (None, "Ferry", pytest.approx(0.35), pytest.approx(120 / 210), True),
        ("Harbourside", "Ferry", pytest.approx(0.2), pytest.approx(0.7), True),
        ("Gull Marsh", "Bridge", pytest.approx(0.5), pytest.approx(0.55), False),
    ]


@pytest.mark.parametrize("time", [None, 4e9])
def test_undated_posts_count_in_the_totals_and_in_no_window(time):
    dated = [
        Event(
            id="1",
            author=f"{day}-{n}",
            text="#voteoak" if n < 20 else "#voteelm",
            time=START + day * 86400 + n * 800,
        )
        for day in range(5)
        for n in random.Random(day).sample(range(100), 100)
    ]
    undated = [Event(id="1", author=f"u{n}", text="#voteoak", time=time) for n in range(369)]
    before, after = (settled(HASHTAGS, events) for events in (dated, dated + undated))
    assert (after.summary().window, after.summary().moves) == (
        before.summary().window,
        before.summary().moves,
    )
    assert after.summary().factions["Oak"].accounts == 100 + 369
    assert after.series().points[-1].cumulative.accounts == 500 + 369


def test_an_account_listed_as_neutral_is_unaligned_whatever_it_posts():
    events = posts(4000)
    desk = [
        Event(id=str(n), author="7", handle="BrindleNews", text="#votebridge jobs")
        for n in range(9)
    ]

    def verdict(campaign):
        engine = Engine(campaign, keep_names=True)
        engine.add(events + desk)
        engine.retrain()
        return next(row for row in engine.accounts() if row.account == "7")

    assert verdict(BRINDLE).faction == "Bridge"
    assert verdict(msgspec.structs.replace(BRINDLE, neutral=("@brindlenews",)))[1:3] == ("", 0)


@pytest.mark.parametrize("method", ["accounts", "iom-nn", "sentiment", "adaptive", "emoji"])
def test_leaving_out_the_words_that_the_campaign_lacks_changes_no_figure(method):
    factions = {
        "Tolls": Faction(("jobs", "#votebridge", "@freight_news")),
        "Puffins and Seals": Faction(("#voteferry", "heritage"), against=("debt",)),
    }
    campaign = Campaign(name="Words", factions=factions, keywords=("commute",), method=method)
    results, terms = [], []
    for stored in (True, False):
        engine = Engine(campaign, featurizer=featurizer_of(campaign, stored=stored))
        engine.add(posts(2000))
        engine.retrain()
        summary = engine.summary()
        results.append((summary.factions, summary.findings, summary.coordination, engine.series()))
        terms.append(len(engine.sample().term_sets.terms))
    assert results[0] == results[1]
    assert terms[1] < 0.8 * terms[0]
