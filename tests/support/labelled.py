"""Made-up labelled posts, and WordNet for the tests that need it."""

import csv
import json
import random

import pytest

WORDS = {
    "Oak": ["acorn", "timber", "sturdy", "shade", "barrel", "squirrel", "ancient", "gall"],
    "Elm": ["avenue", "beetle", "graceful", "canopy", "street", "samara", "tall", "leaf"],
    "Ash": ["handle", "spear", "keys", "fire", "supple", "oar", "grey", "bud"],
}
COMMON = ["the", "vote", "tree", "today", "we", "for", "town", "plant", "park", "council"]


def labelled_posts(authors=None, each=6, seed=0, loyalty=0.8):
    """`authors` is how many each class has. A post's topical words are mostly its own class's."""
    authors, chance, posts = authors or {"Oak": 30, "Elm": 30}, random.Random(seed), []
    for label, count in authors.items():
        rivals = [word for other in authors if other != label for word in WORDS[other]]
        for author in range(count):
            for _ in range(each):
                pools = [WORDS[label] if chance.random() < loyalty else rivals for _ in range(3)]
                words = [*map(chance.choice, pools), *chance.choices(COMMON, k=4)]
                chance.shuffle(words)
                post = {"id": f"{seed}-{len(posts)}", "author": f"{label}{author}"}
                posts.append(post | {"text": " ".join(words), "label": label})
    return posts


def columns(posts, *names):
    return [[post[name] for post in posts] for name in names]


def write_posts(path, posts):
    if path.suffix == ".csv":
        with path.open("w", newline="", encoding="utf-8") as file:
            writer = csv.DictWriter(file, list(posts[0]))
            writer.writeheader()
            writer.writerows(posts)
    else:
        path.write_text("".join(json.dumps(post) + "\n" for post in posts))
    return path


@pytest.fixture
def wordnet(shared, monkeypatch):
    import nltk

    folder = str(shared / "data" / "nltk_data")
    monkeypatch.setenv("NLTK_DATA", folder)
    monkeypatch.setattr(nltk.data, "path", [folder])
