"""Made-up archives to draw from, and the reading and saving of sheets as other programs do it."""

import csv

import factionwatch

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
