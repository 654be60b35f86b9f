"""Fetches a source's earlier posts while its stream is being read, so that none falls between."""

import asyncio
from collections.abc import Callable

from .source import NETWORK_FAULTS, Heard, RetryError, Source

FIRST_WAIT, LONGEST_WAIT = 1.0, 320.0
_POLL_SECONDS = 0.25


async def fetch_history(
    source: Source, forward: Callable[[Heard], None], say: Callable[[str], None]
) -> None:
    """Forward the pages of the source's backlog whenever it has one, until cancelled."""
    wait = FIRST_WAIT
    async with source.session() as session:
        while True:
            if not (backlog := source.position.backlog):
                await asyncio.sleep(_POLL_SECONDS)
                continue
            try:
                heard = await source.earlier(session, backlog)
            except (RetryError, *NETWORK_FAULTS) as error:
                pause = max(wait, error.wait if isinstance(error, RetryError) else 0)
                cause = str(error) or type(error).__name__
                say(f"{source.name}'s earlier posts: {cause}. Trying again in {pause:.1f} s.")
                await asyncio.sleep(pause)
                wait = min(2 * wait, LONGEST_WAIT)
                continue
            forward(heard)
            wait = FIRST_WAIT
            if not source.position.backlog:
                say("The search for earlier posts has ended.")
