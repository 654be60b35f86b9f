"""The other contenders, each run as `python -m` with a name, a broker, a topic and a folder."""

import json
import sys
import threading
import time
from pathlib import Path
from typing import Any

import numpy as np

from ...models.campaign.schema import Campaign
from ...models.features.featurizer import Featurizer
from ...models.features.keywords import Keywords
from ...models.primitives import codec
from ...models.text.language import stop_words
from ...streams.ingest.events import Event
from ...streams.ingest.formats import decode_record
from ...streams.training.model_version import ModelVersion

QUIX_BATCH = 1000  # The number of records is a multiple of it.

counts = {"read": 0, "posts": 0, "accounts": 0}


def quix(broker: str, topic: str, folder: Path, campaign: Campaign) -> None:
    """Run the job on Quix Streams.

    It calls the product's decoder, text and model code on batches, where they do best.
    """
    from quixstreams import Application  # pyright: ignore[reportMissingImports]

    model = codec.decode((folder / "model-version").read_bytes(), ModelVersion).model(campaign)
    featurizer, waiting = Featurizer(campaign), []

    def score(record: bytes) -> list[tuple[str, str, list[float]]]:
        waiting.extend(post for post in decode_record(record) if isinstance(post, Event))
        if len(waiting) < QUIX_BATCH:
            return []
        term_sets = featurizer.term_sets([post.text for post in waiting])
        evidence = model.score(term_sets, np.zeros(len(term_sets), np.uint16)).round(3).tolist()
        scored = [(p.author, p.id, row) for p, row in zip(waiting, evidence, strict=True)]
        waiting.clear()
        return scored

    def tally(post: tuple[str, str, list[float]], state: Any) -> None:
        _, post_id, evidence = post
        ids, sums = state.get("account", ([], [0] * len(evidence)))
        if _count(post_id, ids):
            state.set("account", ([*ids, post_id], list(map(float.__radd__, evidence, sums))))

    app = Application(
        broker,
        consumer_group=topic,
        auto_offset_reset="earliest",
        state_dir=folder / "quix",
        loglevel="ERROR",
    )
    posts = app.dataframe(app.topic(topic, value_deserializer="bytes")).apply(score, expand=True)
    # The topic has no keys, so an account's posts must first be brought to one partition.
    posts.group_by(lambda post: post[0], name="account").update(tally, stateful=True)
    app.run()


def textbook(broker: str, topic: str, folder: Path, campaign: Campaign) -> None:
    """Run the job as a plain Faust app, with JSON, NLTK, scikit-learn and a table write a post.

    It needs a single partition.
    """
    import faust
    from nltk.stem import SnowballStemmer
    from nltk.tokenize import TweetTokenizer
    from sklearn.feature_extraction.text import CountVectorizer
    from sklearn.naive_bayes import MultinomialNB
    from sklearn.pipeline import make_pipeline

    tokenizer, stemmer, stop = TweetTokenizer(False), SnowballStemmer("english"), stop_words("en")

    def stems(text: str) -> list[str]:
        return [stemmer.stem(token) for token in tokenizer.tokenize(text) if token not in stop]

    texts = json.loads((folder / "texts").read_text())
    labels = Keywords.seeds(campaign).labels(Featurizer(campaign).term_sets(texts))
    model = make_pipeline(CountVectorizer(analyzer=stems), MultinomialNB()).fit(texts, labels)  # pyright: ignore
    app = faust.App(
        topic,
        broker=f"kafka://{broker}",
        store="rocksdb://",
        datadir=folder / "faust",
        web_enabled=False,
        topic_partitions=1,
    )
    table = app.Table("accounts", default=dict)

    @app.agent(app.topic(topic))
    async def classify(posts: Any) -> None:
        async for post in posts:
            account = table[post["author"]]
            if _count(post["id"], account):
                account[post["id"]] = int(model.predict([post["text"]])[0])  # pyright: ignore
                table[post["author"]] = account

    faust.Worker(
        app, loglevel="error", quiet=True, redirect_stdouts=False
    ).execute_from_commandline()


def _count(post_id: str, known: Any) -> bool:
    new = post_id not in known
    counts["accounts"] += not known
    counts["posts"] += new
    counts["read"] += 1
    return new


def _report(path: Path) -> None:
    shared = np.memmap(path, np.int64, "r+")
    while True:
        shared[:] = list(counts.values())
        time.sleep(0.1)


if __name__ == "__main__":
    name, broker, topic, folder = sys.argv[1:]
    threading.Thread(target=_report, args=[Path(folder, "counts")], daemon=True).start()
    campaign = codec.decode(Path(folder, "campaign").read_bytes(), Campaign)
    {"quix": quix, "textbook": textbook}[name](broker, topic, Path(folder), campaign)
