import csv
import os
import random

import numpy as np
import pytest

from factionwatch.models.supervised.folds import held_out, number_groups
from factionwatch.tools.evaluation.keys import text_keys
from support import TREES, run
from support.commands import figures, invoke
from support.labelled import columns, labelled_posts, wordnet, write_posts  # noqa: F401

POSTS = labelled_posts(loyalty=0.7)


def held_out_authors(posts):
    authors, labels = columns(posts, "author", "label")
    test = held_out(number_groups(text_keys(authors)), number_groups(labels), 0.2)
    return set(np.array(authors)[test])


def test_replay_of_the_held_out_authors_gives_trains_own_figures(tmp_path):
    archive, unseen = write_posts(tmp_path / "all.csv", POSTS), held_out_authors(POSTS)
    result = figures("train", archive, "--out", tmp_path / "trees.model")
    test = [post for post in POSTS if post["author"] in unseen]
    (campaign := tmp_path / "c.toml").write_text(
        f'method = "supervised"\nmodel = "trees.model"{TREES}'
    )
    replay = write_posts(tmp_path / "test.csv", test), "--campaign", campaign
    figures("replay", *replay, "--posts", tmp_path / "p.csv", "--accounts", tmp_path / "a.csv")

    def accuracy(name, author):
        rows = list(csv.DictReader((tmp_path / name).read_text().splitlines()))
        truth = {post["id"]: post["label"] for post in test} | {a: a[:3] for a in unseen}
        return np.mean([row["faction"] == truth[row[author]] for row in rows])

    assert (result["split"], result["test_posts"], result["train_posts"]) == ("authors", 72, 288)
    assert 0.6 < result["accuracy"] == accuracy("p.csv", "id") < 1
    assert result["authors"] == {"authors": 12, "accuracy": accuracy("a.csv", "account")}


@pytest.mark.usefixtures("wordnet")
@pytest.mark.parametrize("model", [(), ("--model", "multinomial-nb", "--calibration", "isotonic")])
def test_neither_the_test_part_nor_the_order_of_rows_reaches_the_model(model, tmp_path):
    unseen = held_out_authors(POSTS)
    changed = [p | {"text": "leaked acorn words"} if p["author"] in unseen else p for p in POSTS]
    random.Random(0).shuffle(changed)
    accuracies = [
        figures("train", write_posts(tmp_path / "p.csv", posts), *model, "--out", tmp_path / name)[
            "accuracy"
        ]
        for name, posts in (("first", POSTS), ("second", changed))
    ]
    assert accuracies[0] > accuracies[1] == 0.5
    assert (tmp_path / "first").read_bytes() == (tmp_path / "second").read_bytes()


@pytest.mark.usefixtures("wordnet")
def test_one_command_compares_every_model_on_three_classes(tmp_path):
    posts = labelled_posts({"Oak": 20, "Elm": 20, "Ash": 10}, each=10)
    rows = [{"Party": post["label"], "Tweet": post["text"]} for post in posts]
    options = "--label", "party", "--compare", "--test-fraction", 0.1
    result = figures("train", write_posts(tmp_path / "p.csv", rows), *options)
    assert (result["split"], result["test_posts"], result["authors"]) == ("posts", 50, None)
    assert len({(m["model"], m["calibration"]) for m in result["comparison"]}) == 10
    assert min(m["accuracy"] for m in result["comparison"]) > result["baseline"] == 0.4
    assert "acorn" in [term["term"] for term in result["top_terms"]["Oak"]]


def test_rows_left_out_are_counted(tmp_path):
    posts = [
        p | {"label": p["label"].lower() + " "} if n % 7 == 0 else p for n, p in enumerate(POSTS)
    ]
    posts += [POSTS[0] | {"id": f"blank{n}", "label": " "} for n in range(3)]
    posts += [POSTS[1], POSTS[2] | {"id": "odd", "label": "Yew"}]
    posts += [{"kind": "delete", "id": POSTS[3]["id"], "author": POSTS[3]["author"]}]
    result = figures("train", write_posts(tmp_path / "p.jsonl", posts))
    assert result["rows"] == {
        "read": 365,
        "unlabelled": 3,
        "no_text": 0,
        "repeated": 2,
        "rare_class": 1,
    }
    assert list(result["classes"]) == ["Elm", "Oak"]
    assert "3 rows with an empty label were left out." in result["notes"]


def test_one_author_a_class_falls_back_to_posts_and_shows_none_of_their_words(tmp_path):
    archive = write_posts(tmp_path / "p.csv", labelled_posts({"Oak": 1, "Elm": 1}, each=5))
    result = figures("train", archive)
    assert (result["split"], result["top_terms"]) == ("posts", {"Elm": [], "Oak": []})
    assert "too few authors" in result["notes"][0]


@pytest.mark.parametrize(
    ("posts", "options", "message"),
    [
        (POSTS[:100], (), "only one class, 'Oak'"),
        (POSTS, ("--label", "party"), "no column is named 'party'"),
        ([p | {"label": ""} for p in POSTS], (), "No row has both a text and a label"),
        (POSTS[:3] + POSTS[-3:], (), "Too few rows"),
        (POSTS, ("--label", "id"), "Too few rows"),
        (POSTS[:6] + POSTS[-6:], ("--split", "authors"), "too few authors"),
        (
            [{"text": p["text"], "label": p["label"]} for p in POSTS],
            ("--split", "authors"),
            "names no authors",
        ),
        (POSTS, ("--calibration", "sigmoid"), "calibrates itself"),
    ],
)
def test_bad_input_gets_a_clear_error(posts, options, message, tmp_path):
    done = invoke(
        "train", write_posts(tmp_path / "p.csv", posts), *options, "--out", tmp_path / "m"
    )
    assert (done.exit_code, done.stdout) == (2, "")
    assert message in done.stderr
    assert not (tmp_path / "m").exists()


def test_without_wordnet_the_message_gives_the_command(tmp_path):
    bare = os.environ | {"NLTK_DATA": str(tmp_path), "HOME": str(tmp_path)}
    done = run(
        "train", write_posts(tmp_path / "p.csv", POSTS), "--model", "multinomial-nb", env=bare
    )
    assert done.returncode == 2
    assert "python -m nltk.downloader wordnet" in done.stderr


def test_real_posts_are_classified_as_well_as_the_docs_say(shared):
    result = figures("train", shared / "data" / "dem-rep-2018.csv.gz", "--label", "Party")
    assert result["accuracy"] > 0.77
    assert result["brier"] < 0.155


def test_an_escape_is_no_top_term_and_the_curve_counts_what_the_matrix_does(tmp_path):
    posts = labelled_posts()
    for n, post in enumerate(posts):
        post["text"] = f"qq{n}" if n % 7 == 0 else post["text"] + " &amp; &quot;x" * (n % 2)
    result = figures("train", write_posts(tmp_path / "p.jsonl", posts))
    assert not {"amp", "quot"} & {term["term"] for term in result["most_used"]}
    assert result["undecided"]
    binned = sum(point["posts"] for point in result["calibration_curve"])
    assert binned == sum(map(sum, result["confusion"]))


def test_an_edit_replaces_the_post_and_its_label(tmp_path):
    edits = [post | {"version": 1, "label": "Ash"} for post in POSTS if post["label"] == "Elm"]
    closed = {"kind": "close", "author": POSTS[0]["author"]}
    result = figures("train", write_posts(tmp_path / "p.jsonl", [*edits, *POSTS, closed]))
    assert list(result["classes"]) == ["Ash", "Oak"]
    assert result["rows"]["repeated"] == len(edits) + 6


def test_copies_of_training_rows_are_no_test(tmp_path):
    noise = labelled_posts(loyalty=0.5)
    rows = [{"text": post["text"], "label": post["label"]} for post in noise + noise[::2] * 5]
    rows = [row | {"id": n} for n, row in enumerate(rows)]
    result = figures("train", write_posts(tmp_path / "p.csv", rows))
    assert result["not_tested"] > 4 * result["test_posts"] > 0
    assert result["accuracy"] < 0.7
    assert result["train_posts"] + result["test_posts"] + result["not_tested"] == len(rows)
