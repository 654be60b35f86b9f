"""Draws accounts into a sheet, for a program."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ...models.primitives.errors import InputError
from ...streams.ingest.formats.times import DateOrder
from ..archives.overwriting import Inputs
from ..coding.sampler import DrawnSheet, Sampler
from .arguments import CampaignLike, FilePath, campaign_of, sources_of, with_labels
from .counting import counted_posts, in_keywords
from .errors import product_errors


@product_errors()
@in_keywords()
def sample(
    posts: Any,
    campaign: CampaignLike,
    *,
    size: int,
    out: FilePath,
    draw: int | None = None,
    top_up: bool = False,
    posts_each: int = 20,
    broker: str | None = None,
    columns: Mapping[str, str] | None = None,
    dates: DateOrder | None = None,
    encoding: str | None = None,
) -> DrawnSheet:
    """Draw a simple random sample of accounts into a sheet, as `factionwatch sample` does.

    Args:
        posts: The posts, as `replay` takes them, or None to draw from the campaign's topic.
        campaign: The campaign, as `replay` takes it.
        size: How many drawn accounts the sheet is to have in all.
        out: The CSV file to write. It must not exist, unless `top_up` is set.
        draw: A whole number that picks the sample. By default it is 0, or that of the sheet.
        top_up: Add accounts to the sheet at `out`, and keep its labels.
        posts_each: The most posts to show of one account.
        broker: Kafka's HOST:PORT, where `posts` is None.
        columns, dates, encoding: How to read the posts, as for `replay`.

    Raises:
        InputError: The posts, the campaign, the sheet or an argument is wrong.
    """
    if (posts is None) == (broker is None):
        raise InputError("Give either posts, or None and the broker of a live campaign.")
    checked, sources = campaign_of(campaign), [] if posts is None else sources_of(posts)
    file = Path(campaign) if isinstance(campaign, str | os.PathLike) else None
    Inputs(sources, with_labels(checked, []), file).protect_from([Path(out)])
    sampler = Sampler(checked, Path(out), size, draw, top_up, posts_each)
    if broker:
        return sampler.from_topic(broker)
    reading = {"columns": columns or {}, "dates": dates, "encoding": encoding}
    quiet = {"progress": False, "say": lambda line: None}
    return sampler.from_archives(counted_posts(sources, checked.languages, **reading, **quiet))
