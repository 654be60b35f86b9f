"""The peer of `replay`: one pass of Naive Bayes in Polars, with no stems and no intervals.

It is run as a script, with an archive and a JSON object that gives 1 for each seed of one faction
and 0 for the others' seeds. It prints that faction's share of the accounts.
"""

import json
import sys

import polars as pl


def share(archive: str, seeds: dict[str, int]) -> float | None:
    """Learn each term's odds from the accounts that use seeds, and sum them for every account."""
    text = pl.col("text").str.to_lowercase().str.replace_all(r"https?://\S+", "")
    posts = pl.scan_ndjson(archive).unique(["author", "id"])
    tokens = posts.select(pl.col("author").hash(), term=text.str.extract_all(r"[#@]?\w+"))
    term, lean, weight = pl.col("term"), pl.col("lean"), pl.col("weight")
    uses = (
        tokens.explode("term")
        .select("author", term.hash(), lean=term.replace_strict(seeds, default=None))
        .collect()
        .lazy()
    )
    leans = uses.drop_nulls("lean").group_by("author").agg(lean.mean())
    uses = uses.drop("lean")
    odds = (lean.sum() + 1) / ((1 - lean).sum() + 1)
    weights = uses.join(leans, on="author").group_by("term").agg(weight=odds.log())
    accounts = uses.join(weights, on="term").group_by("author").agg(weight.sum())
    return accounts.select((weight > 0).mean()).collect().item()


if __name__ == "__main__":
    print(json.dumps(share(sys.argv[1], json.loads(sys.argv[2]))))
