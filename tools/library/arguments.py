"""Turns what a caller may pass for posts and for a campaign into one form of each."""

import io
import os
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, islice
from typing import Any

import msgspec
import tomli_w

from ...models.campaign.file import load_campaign, parse_campaign
from ...models.campaign.schema import Campaign
from ...models.primitives.errors import InputError
from ..archives.sources import Source

FilePath = str | os.PathLike[str]
CampaignLike = FilePath | Mapping[str, Any] | Campaign


def campaign_of(given: CampaignLike, method: str | None = None) -> Campaign:
    """Load or check a campaign. One from code is written as TOML, to meet the file's own checks."""
    if isinstance(given, str | os.PathLike):
        given = load_campaign(os.fspath(given))
        if not method:
            return given
    if not isinstance(given, Mapping | Campaign):
        raise InputError(
            f"campaign: cannot be a {type(given).__name__}. Give the path of a campaign file, a "
            "dict of its keys, or a factionwatch.Campaign."
        )
    try:
        table = _without_nulls(msgspec.to_builtins(given, str_keys=True, enc_hook=_plain))
        text = tomli_w.dumps(table | ({"method": method} if method else {}))
    except TypeError as error:
        raise InputError(f"campaign: {error}. Use text, numbers, lists and dicts.") from None
    return parse_campaign(text)


def with_labels(campaign: Campaign, labels: Any) -> Campaign:
    """Give a campaign these sheets in place of its own, unless `labels` is None."""
    if labels is None:
        return campaign
    paths = labels if isinstance(labels, list | tuple) else [labels]
    if not all(isinstance(path, str | os.PathLike) for path in paths):
        raise InputError("labels: give the path of a sheet, or a list of such paths.")
    return msgspec.structs.replace(campaign, labels=tuple(map(os.fspath, paths)))


def sources_of(posts: Any) -> list[str | Source]:
    """List the paths and the data in memory that `posts` stands for."""
    if isinstance(posts, str | os.PathLike):
        return [os.fspath(posts)]
    if _is_frame(posts):
        frame = posts.collect() if type(posts).__name__ == "LazyFrame" else posts
        return [Source(f"the {type(frame).__name__}", None, data=frame)]
    if not isinstance(posts, Iterable) or isinstance(posts, Mapping | bytes | io.IOBase):
        raise _not_posts(posts)
    rest = iter(posts)
    head = list(islice(rest, 1))
    members = posts if isinstance(posts, Sequence) else chain(head, rest)
    if not head or isinstance(head[0], Mapping):
        return [Source("the records", None, data=members)]
    sources = []
    for member in members:
        if not (isinstance(member, str | os.PathLike) or _is_frame(member)):
            raise _not_posts(member)
        sources += sources_of(member)
    return sources


def _is_frame(value: Any) -> bool:
    names = {kind.__name__ for kind in type(value).__mro__}
    if "Series" in names:
        return False
    return hasattr(type(value), "__arrow_c_stream__") or bool(names & {"DataFrame", "LazyFrame"})


def _not_posts(value: Any) -> InputError:
    return InputError(
        f"posts: cannot read a {type(value).__name__}. Give a path, a pandas or Polars frame, an "
        "Arrow table, a list of those, or a list with a dict for each post."
    )


def _plain(value: Any) -> Any:
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, Mapping):
        return dict(value)
    if hasattr(value, "tolist"):  # From numpy or pandas.
        return value.tolist()
    raise TypeError(f"a {type(value).__name__} cannot be a setting")


def _without_nulls(table: dict[str, Any]) -> dict[str, Any]:
    return {
        key: _without_nulls(value) if isinstance(value, dict) else value
        for key, value in table.items()
        if value is not None
    }
