import json
import random
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import factionwatch
from factionwatch import InputError
from support.commands import invoke

TREES = ("oak", "elm", "ash", "fir")
START, DAY = 1_700_006_400, 86_400  # A midnight.


def archive(sizes, loyalty=0.97, seed=0):
    """Each side has its own slogans and leaders. The first also has spam, and all use #election."""
    chance, posts = random.Random(seed), []

    def add(author, text):
        time = START + chance.randrange(8 * DAY)
        posts.append({"id": str(len(posts)), "author": author, "text": text, "time": time})

    for own, size in zip(TREES, sizes, strict=False):
        for author in (f"{own}{number}" for number in range(size)):
            for _ in range(chance.randint(2, 7)):
                tree = own if chance.random() < loyalty else chance.choice(TREES[: len(sizes)])
                words = f"this is what we have said of the {tree} w{chance.randrange(999)}"
                if chance.random() < 0.25:
                    add(author, f"RT @{tree}lead{chance.randrange(3)}: the {tree} is the best")
                else:
                    add(
                        author,
                        f"{words} #{tree}{chance.randrange(12)}"
                        + " #election" * (len(posts) % 3 == 0),
                    )
            if own == "oak" and loyalty and chance.random() < 0.7:
                add(author, "win a free phone #giveaway")
            if loyalty and chance.random() < (0.8 if own == "oak" else 0.3):
                add(author, f"w{chance.randrange(999)} #contested")
    return posts


def write(path, posts):
    path.write_text("\n".join(map(json.dumps, posts)))
    return path


@pytest.fixture(scope="module")
def posts():
    return archive([200, 120, 60])


@pytest.fixture(scope="module")
def found(posts):
    return factionwatch.explore(posts)


def test_the_archive_is_described_with_each_post_once(posts):
    deleted = [
        {"id": "x", "author": "z", "text": "#gone"},
        {"kind": "delete", "id": "x", "author": "z"},
    ]
    stray = [{"id": "old", "author": "oak1", "text": "hola", "time": 1_300_000_000, "lang": "es"}]
    about = factionwatch.explore(posts * 2 + deleted + stray).summary["archive"]
    assert (about["posts"], about["accounts"]) == (len(posts) + 1, 380)
    assert about["languages"] == {"unknown": len(posts), "es": 1}
    halves = Counter((post["time"] - START) // (DAY / 2) for post in posts)
    assert [volume["posts"] for volume in about["volume"]] == [halves[n] for n in range(16)]
    users = {post["author"] for post in posts if "#election" in post["text"]}
    assert about["hashtags"][0] == {"term": "#election", "accounts": len(users)}
    assert about["reposted"][0]["term"].startswith("RT @oaklead")


def test_the_camps_are_found_and_counted_with_as_many_pure_seeds_each(found):
    summary = found.summary
    assert (summary["suggested"], summary["notes"]) == (3, [])
    for camp, tree, size in zip(summary["camps"], TREES, [200, 120, 60], strict=False):
        assert camp["accounts"] == pytest.approx(size, rel=0.1)
        assert len(camp["seeds"]) == len(summary["camps"][0]["seeds"]) >= 3
        assert all(seed["term"][1:].startswith(tree) for seed in camp["seeds"])
        assert camp["reach"] > 0.5
        assert any(tree in post["text"] for post in camp["posts"])
    assert "#giveaway" in [mark["term"] for mark in summary["camps"][0]["marks"]]


def test_the_campaign_suits_the_archive_and_replay_runs_it_unedited(posts, found):
    assert (found.campaign.languages, found.campaign.window_hours) == (("en",), 24)
    accounts = factionwatch.replay(posts, found.campaign).accounts
    sides = {"oak": "Camp 1", "elm": "Camp 2", "ash": "Camp 3"}
    assert sum(row["faction"] == sides[row["account"][:3]] for row in accounts) > 0.8 * 380


def test_the_order_of_the_posts_does_not_change_the_campaign(posts, found):
    assert factionwatch.explore(posts[::-1]).campaign == found.campaign


def test_a_camp_keeps_its_own_language():
    posts = [p | {"lang": "ca" if p["author"][0] == "e" else "es"} for p in archive([300, 40])]
    posts += [{"id": "1", "author": f"x{n}", "text": "hi", "lang": "fr"} for n in range(20)]
    posts += [{"id": "1", "author": f"y{n}", "text": "hola", "lang": "es"} for n in range(3000)]
    assert factionwatch.explore(posts).campaign.languages == ("es", "ca")


@pytest.mark.parametrize("sizes", [[600, 60], [300, 300, 50], [80, 80, 80, 80]])
def test_small_camps_are_found_and_large_ones_stay_whole(sizes):
    camps = factionwatch.explore(archive(sizes, seed=5)).summary["camps"]
    assert [camp["accounts"] for camp in camps] == pytest.approx(sizes, rel=0.1)


@pytest.mark.parametrize("seed", range(3))
def test_accounts_that_tag_at_random_have_no_camps(seed):
    found = factionwatch.explore(archive([150, 150], loyalty=0, seed=seed))
    assert (found.summary["suggested"], found.summary["camps"], found.campaign) == (None, [], None)
    assert "no clear camps" in repr(found)


def test_a_number_of_camps_that_the_posts_do_not_bear_out_gets_a_note(posts):
    assert factionwatch.explore(posts, factions=2).summary["notes"] == [
        "The posts suggest 3 camps, and you asked for 2."
    ]
    forced = factionwatch.explore(archive([150, 150], loyalty=0), factions=2)
    assert "may be an accident" in forced.summary["notes"][0]


@settings(max_examples=40)
@given(
    st.lists(st.tuples(st.integers(0, 9), st.sets(st.sampled_from(["#a", "#b", "#c", "@d", "e"])))),
    st.sampled_from([None, 2, 5]),
)
def test_the_smallest_archives_are_described(said, factions):
    posts = [{"author": str(who), "text": " ".join(["x", *sorted(tags)])} for who, tags in said]
    posts = [post | {"id": str(n)} for n, post in enumerate([*posts, {"author": "0", "text": "x"}])]
    found = factionwatch.explore(posts, factions=factions, terms="#a")
    assert found.summary["terms"][0]["posts"] == sum("#a" in tags for _, tags in said)
    assert found.summary["suggested"] is None


def test_a_term_is_counted_by_factions_that_it_did_not_decide(campaign_file):
    posts = [{"author": f"oak{n}", "text": f"#voteoak #Fair w{n}"} for n in range(6)]
    posts += [
        {"author": f"elm{n}", "text": text} for n in range(3) for text in ("#voteelm", "not #fair")
    ]
    posts += [{"author": "lone", "text": "#fair"}, {"author": "oak0", "text": "#fairly"}]
    text = campaign_file.read_text().replace('"#voteoak"', '"#voteoak", "#fair"')
    campaign_file.write_text('method = "hashtags"\n' + text)
    (term,) = factionwatch.explore(posts, terms="#FAIR", campaign=campaign_file).summary["terms"]
    assert [(side["faction"], side["accounts"]) for side in term["users"]] == [
        ("Oak", 6),
        ("Elm", 3),
        (None, 1),
    ]
    assert term["users"][1]["posts"] == [{"text": "not #fair", "accounts": 3}]


def test_the_command_writes_a_campaign_once_and_never_over_a_file(posts, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    loud = [{"id": "1", "author": f"x{n}", "text": "\x1b[2J[bold]loud\nnews"} for n in range(300)]
    write(path := tmp_path / 'my "posts".jsonl', posts + loud)
    done = invoke("explore", path)
    assert "3 camps hold" in done.stdout
    assert "• [2J[bold]loud news (300)" in done.stdout
    written = (tmp_path / "campaign.toml").read_text()
    assert 'name = "my \\"posts\\""' in written
    (tmp_path / "campaign.toml").write_text(edited := written.replace("Camp 1", "Oak"))
    again = invoke("explore", path, "--json")
    assert (again.exit_code, json.loads(again.stdout)["suggested"]) == (0, 3)
    assert "since campaign.toml exists" in again.stderr
    assert invoke("explore", path, "--out", "campaign.toml").exit_code == 2
    asked = invoke("explore", path, "--campaign", "campaign.toml", "--term", "#giveaway")
    assert "poor seed" in asked.stdout
    assert "• win a free phone #giveaway" in asked.stdout.partition("Oak: ")[2]
    assert (tmp_path / "campaign.toml").read_text() == edited


@pytest.mark.parametrize(
    ("options", "message"),
    [({"factions": 1}, "from 2 to 32"), ({"terms": ["two words"]}, "not a single hashtag")],
)
def test_a_wrong_argument_is_refused_before_any_post_is_read(options, message):
    with pytest.raises(InputError, match=message):
        factionwatch.explore("absent.csv", **options)
