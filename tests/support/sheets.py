"""Made-up archives to draw from, and the reading and saving of sheets as other programs do it."""

import csv

import factionwatch
from support.crowds import TREES, crowd

FIRST_ID = 1316500000000000123


def posts_of(accounts=60, each=3, word="acorn"):
    return [
        {
            "id": f"{account}-{post}",
            "author": str(FIRST_ID + 1001 * account),
            "handle": f"Name{account}",
            "text": f"{word} {account} says {post}",
            "time": 1_700_000_000 + 86_400 * post,
        }
        for account in range(accounts)
        for post in range(each)
    ]


def draw(campaign_file, posts=None, **options):
    options = {"size": 10, "out": campaign_file.with_name("sheet.csv")} | options
    return factionwatch.sample(posts or posts_of(), campaign_file, **options)


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def save(path, rows, encoding="utf-8", **dialect):
    with path.open("w", encoding=encoding, errors="replace", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]), **dialect)
        writer.writeheader()
        writer.writerows(rows)


def code(path, labels):
    rows = rows_of(path)
    for row, label in zip(rows, labels, strict=False):
        row["label"] = label
    save(path, rows)
    return rows


def electorate(sizes=(700, 300), first=0, start=1_700_000_000, **options):
    """A crowd as posts, and each account's true label. Elm uses its seeds far more than Oak."""
    options = {"seed_rates": (0.02, 0.2), "loyalty": 0.6, "posts": (1, 2, 4)} | options
    posts, truth = [], {}
    for number, (faction, texts) in enumerate(crowd(sizes, **options), first):
        truth[author := f"voter{number}"] = TREES[faction].title()
        post = {"author": author, "handle": f"Name{number}", "time": start + number}
        posts += [post | {"id": f"{number}-{n}", "text": text} for n, text in enumerate(texts)]
    return posts, truth


def coded_sheet(campaign_file, posts, truth, name="sheet.csv", size=100, **options):
    """Draw a sheet, and give each account its true label."""
    drawn = draw(campaign_file, posts, size=size, out=campaign_file.with_name(name), **options)
    code(drawn.path, [truth[account] for account in drawn.accounts])
    return drawn.path
