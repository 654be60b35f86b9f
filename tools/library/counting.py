"""What `explore` and `sample` share: both read the posts themselves, and train no model."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from ...models.primitives.errors import InputError
from ..archives import read_archives
from ..archives.counted import CountedPosts
from ..archives.sources import Source
from .errors import with_keywords


def counted_posts(
    sources: Sequence[str | Source], languages: Sequence[str], **reading: Any
) -> CountedPosts:
    """Read the posts that a replay would count. `reading` goes to `read_archives`."""
    counted = CountedPosts(languages)
    for batch in read_archives(sources, **reading):
        counted.add(batch)
    return counted


@contextmanager
def in_keywords() -> Iterator[None]:
    """Make an error name a function's keyword arguments in place of the command's options."""
    try:
        yield
    except InputError as error:
        error.args = (with_keywords(str(error)).replace("--top-up", "top_up=True"),)
        raise
