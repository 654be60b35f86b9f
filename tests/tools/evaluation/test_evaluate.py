import re

import pytest

from factionwatch.models import TextClassifier
from support.commands import figures, invoke
from support.labelled import columns, labelled_posts, write_posts

CAMPAIGN = """
name = "Trees"
languages = ["en"]
{settings}
[iom-nn]
runs = 1
[factions.Oak]
seeds = ["#voteoak"]
result = 54
[factions.Elm]
seeds = ["#voteelm"]
result = 36
[polls.Gazette]
Oak = 40
Elm = 50
[regions.Colorado]
population = 500
results = {{ Oak = 60, Elm = 40 }}
polls = {{ Oak = 45, Elm = 55 }}
[regions.Ohio]
population = 300
results = {{ Oak = 70, Elm = 30 }}
polls = {{ Oak = 60, Elm = 40 }}
[regions.Iowa]
population = 200
[regions.Maine]
population = 200
[regions.Gullmarsh]
results = {{ Oak = 70, Elm = 30 }}
"""
# Location, then the accounts for Oak and for Elm.
PEOPLE = [("Denver, CO", 40, 10), ("Cleveland", 10, 20), ("Des Moines", 10, 10), ("Maine", 10, 10),
          ("Gullmarsh", 2, 1), ("the moon", 3, 4), ("", 15, 5)]  # fmt: skip


def archive_posts():
    """Each account posts once, with its seed. Elm's last five have Oak's label."""
    posts = []
    for location, *sizes in PEOPLE:
        for label, size in zip(("Oak", "Elm"), sizes, strict=True):
            for _ in range(size):
                n = len(posts)
                text = f"#vote{label} {label} is wonderful 😍"
                post = {"id": str(n), "author": f"a{n}", "time": f"2024-05-0{1 + n % 4}T12:00:00Z"}
                post |= {"text": text, "lang": "en", "location": location}
                posts.append(post | {"label": label if location else "Oak"})
    return [*posts, posts[0] | {"id": "fr", "author": "fr", "lang": "fr"}]


def arguments(folder, posts, settings='method = "hashtags"'):
    (folder / "c.toml").write_text(CAMPAIGN.format(settings=settings))
    return write_posts(folder / "p.jsonl", posts), "--campaign", folder / "c.toml"


@pytest.fixture(scope="module")
def result(tmp_path_factory):
    return figures("evaluate", *arguments(tmp_path_factory.mktemp("evaluate"), archive_posts()))


def test_every_method_is_set_against_the_result_and_the_polls(result):
    assert list(result["methods"]) == [
        "hashtags",
        "accounts",
        "iom-nn",
        "sentiment",
        "adaptive",
        "emoji",
    ]
    for name in ("hashtags", "sentiment", "adaptive", "emoji"):
        errors = result["methods"][name]["against_result"]
        assert (errors["mae"], errors["winner"]) == (pytest.approx(0), "Oak")
    assert (result["polls"]["Gazette"]["mae"], result["polls"]["Gazette"]["winner_right"]) == (
        14,
        False,
    )


def test_against_the_labels(result):
    errors = result["methods"]["hashtags"]["against_labels"]
    assert result["labels"]["shares"]["Oak"] == 95 / 150
    assert errors["posts"]["accuracy"] == errors["accounts"]["accuracy"] == 145 / 150
    assert errors["share_error"] == pytest.approx(100 * 5 / 150)


def test_an_account_labelled_as_none_is_wrong_on_any_side(tmp_path):
    sorts = [("#voteoak", "Oak", 50), ("#voteelm", "Elm", 20), ("#voteoak", "None", 10)]
    sorts += [("hello", "none", 15), ("hello", "Elm", 5), ("#voteelm", "unclear", 7)]
    rows = [(text, label) for text, label, size in sorts for _ in range(size)]
    posts = [{"id": n, "author": f"a{n}", "text": t, "label": x} for n, (t, x) in enumerate(rows)]
    methods, report = ("--method", "hashtags", "--method", "accounts"), tmp_path / "r.html"
    result = figures("evaluate", *arguments(tmp_path, posts), *methods, "--report", report)
    assert (result["labels"]["unaligned"], result["labels"]["other"]) == (0.25, 7)
    assert result["labels"]["shares"]["Oak"] == 50 / 75
    errors = result["methods"]["hashtags"]["against_labels"]
    assert errors["accounts"] == {
        "accuracy": 0.85,
        "wrong": 0.1,
        "undecided": 0.05,
        "accuracy_when_decided": 70 / 80,
    }
    assert errors["confusion"] == [[50, 0, 0], [0, 20, 5], [10, 0, 15]]
    assert errors["calibration_curve"] == [{"predicted": 1, "observed": 70 / 80, "posts": 80}]
    accounts = result["methods"]["accounts"]
    miss = 100 * abs(accounts["unaligned"]["share"] - 0.25)
    assert accounts["against_labels"]["unaligned_error"] == pytest.approx(miss)
    assert "Called no side" in report.read_text()
    assert "Calibration of the hashtags method" in report.read_text()


def test_winners_are_counted_among_the_regions_that_were_called(tmp_path):
    done = invoke("evaluate", *arguments(tmp_path, archive_posts()), "--method", "hashtags")
    assert re.search("Winners right, of those called +1 of 2 +1 of 2", done.stdout)
    assert "Posts from 1 May 2024 to 4 May 2024" in done.stdout


def test_by_region(result):
    method, checks = result["methods"]["hashtags"], result["representativeness"]
    assert method["regions"]["Colorado"]["factions"]["Oak"]["share"] == 0.8
    assert (
        method["regions"]["Gullmarsh"]["accounts"]
        is method["by_region"]["regions"]["Gullmarsh"]
        is None
    )
    assert method["by_region"]["winners_right"] == result["regional_polls"]["winners_right"] == 1
    assert method["by_region"]["mae"] == pytest.approx((20 + 70 - 100 / 3) / 2)
    assert (checks["language_share"], checks["with_location"]) == (150 / 151, 130 / 150)
    assert checks["located"] == 123 / 130
    assert checks["population_correlation"]["pearson"] == pytest.approx(1)
    assert "No place is known as Gullmarsh. List its towns as its places." in result["notes"]


def seeded_posts():
    posts = labelled_posts()
    for n, post in enumerate(posts):
        post["time"] = f"2024-05-{1 + n * 7 % 20:02}T23:59:59Z"
        post["text"] += f" #vote{post['label']}" * (n % 17 == 0) + " oak is good" * (n % 5 == 0)
    return posts


def test_each_method_says_what_replay_says(tmp_path):
    TextClassifier().fit(*columns(labelled_posts(seed=1), "text", "label")).save(tmp_path / "m")
    given = arguments(tmp_path, seeded_posts(), 'model = "m"')
    methods = figures("evaluate", *given, "--days", 2)["methods"]
    assert len(methods) == 7
    for name, method in methods.items():
        alone = figures("replay", *given, "--method", name)
        assert (method["posts"], method["accounts"]) == (alone["posts"], alone["accounts"])
        assert method["factions"]["Oak"] == pytest.approx(alone["factions"]["Oak"])


def test_a_day_knows_nothing_of_later_posts(tmp_path):
    posts = seeded_posts()
    odd = [
        posts[0] | {"id": "future", "time": "2099-01-01T00:00:00Z"},
        posts[0] | {"id": "undated", "time": None},
    ]
    result = figures(
        "evaluate", *arguments(tmp_path, odd + posts, ""), "--method", "accounts", "--days", 3
    )
    assert [day["date"] for day in result["days"]] == ["2024-05-01", "2024-05-10", "2024-05-20"]
    assert result["methods"]["accounts"]["posts"]["counted"] == result["days"][-1]["posts"] + 2
    assert any(note.startswith("Of 20 days with posts, 3 were") for note in result["notes"])
    earlier = [post for post in posts if post["time"] < "2024-05-11"]
    then, day = figures("replay", *arguments(tmp_path, earlier, "")), result["days"][1]
    assert day["posts"] == then["posts"]["counted"] == 180
    assert day["factions"]["Oak"]["share"] == pytest.approx(then["factions"]["Oak"]["share"])


def test_an_archive_with_no_evidence_times_or_labels_still_gets_tables(tmp_path):
    given = arguments(tmp_path, [{"id": "1", "author": "a", "text": "hello"}])
    done = invoke("evaluate", *given, "--report", tmp_path / "r.html")
    assert done.exit_code == 0
    assert "No shares" in done.stdout
    assert "Against the labels" not in done.stdout


@pytest.mark.parametrize(
    ("options", "message"),
    [(("--method", "supervised"), "needs a model"), (("--label", "party"), "party")],
)
def test_bad_input_gets_a_clear_error(options, message, tmp_path):
    done = invoke("evaluate", *arguments(tmp_path, archive_posts()), *options)
    assert done.exit_code == 2
    assert message in done.stderr


def test_coded_sheets_are_left_out_and_it_says_so(tmp_path):
    (tmp_path / "sheet.csv").write_text("account,label\na0,Elm\n")
    given = arguments(tmp_path, archive_posts(), 'labels = "sheet.csv"')
    result = figures("evaluate", *given, "--method", "accounts", "--days", 0)
    assert result["methods"]["accounts"]["rests_on"] == "seeds alone"
    assert any("sheets are not used" in note for note in result["notes"])
