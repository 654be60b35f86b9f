"""Prepares what every contender of one benchmark is given."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import msgspec
import tomli_w

from ...models.campaign.file import load_campaign
from ...models.campaign.schema import Campaign
from ...models.primitives.errors import InputError
from ...streams.ingest.events import Event, Skip
from ..demo.simulation import CAMPAIGN_FILE
from .records import first_posts, plain_lines, twitter4j_record

# The sizes, in ninths of the number of posts that the worker is timed on.
WARM_UP, TIMED, RESERVE, REPLAYED = 2, 9, 4, 20
FEWEST = 10_000


class Workload:
    """Holds the campaign, the worker's Kafka records and the archive to replay."""

    def __init__(self, campaign: Campaign | None, folder: Path) -> None:
        self.campaign = campaign or _demo_campaign()
        self.campaign_file, self.archive = folder / "campaign.toml", folder / "posts.jsonl"
        write_campaign(self.campaign, self.campaign_file)
        self.warm_up: list[bytes] = []
        self.timed: list[bytes] = []
        self.reserve: list[bytes] = []  # For the latency trial.

    def fill(
        self,
        source: Callable[[int], Iterable[Sequence[Event | Skip]]],
        posts: int,
        *,
        worker: bool,
        latency: bool,
        replay: bool,
    ) -> None:
        """Take what the chosen trials need from a source, which is told how many that is.

        A source with too few posts is divided in the same proportions.
        """
        parts = WARM_UP + TIMED + RESERVE * latency
        for_worker, for_replay = worker * posts * parts // TIMED, replay * posts * REPLAYED // TIMED
        needed, language = max(for_worker, for_replay), (*self.campaign.languages, "en")[0]
        records, taken = [], 0
        with self.archive.open("wb") as file:
            for batch in first_posts(source(needed), needed):
                file.write(plain_lines(batch) if replay else b"")
                wanted = batch[: for_worker - len(records)]
                records += [twitter4j_record(post, language) for post in wanted]
                taken += len(batch)
        if taken < FEWEST:
            raise InputError(f"{taken:,} posts are too few to time. Use {FEWEST:,} or more.")
        warm = len(records) * WARM_UP // parts
        end = (
            warm + posts
            if len(records) == for_worker
            else len(records) * (WARM_UP + TIMED) // parts
        )
        self.warm_up, self.timed = records[:warm], records[warm:end]
        self.reserve = records[end:] if latency else []


def write_campaign(campaign: Campaign, path: Path) -> None:
    """Write a campaign as a file that the commands can read."""
    path.write_text(tomli_w.dumps(_without_none(msgspec.to_builtins(campaign))), encoding="utf-8")


def _demo_campaign() -> Campaign:
    """The demo's factions, with the settings that a campaign has by default."""
    demo = load_campaign(CAMPAIGN_FILE)
    return Campaign(name=demo.name, factions=demo.factions, languages=demo.languages)


def _without_none(table: dict) -> dict:
    values = {key: value for key, value in table.items() if value is not None}
    return {key: _without_none(v) if isinstance(v, dict) else v for key, v in values.items()}
