"""How `forget` reaches a collector's state: through Kafka, or in its folder on this machine."""

import re
import secrets
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from kafka.structs import TopicPartition
from platformdirs import user_state_path

from ...models.campaign.schema import Campaign
from ...models.primitives import codec
from ...models.primitives.errors import FactionwatchError
from ...streams.kafka.cluster import Cluster
from ...streams.kafka.topics import Topics
from .memory import Memory, account_key, author_in
from .outbox import Outbox, StateInUseError, open_state

_STATE_NAME = r"\.(bluesky|x|mastodon\..+)\.\w+\.sqlite"  # What follows the topic.


def default_folder() -> Path:
    """Return where collectors keep their state unless told otherwise."""
    return user_state_path("factionwatch") / "collectors"


def erase(memory: Memory, outbox: Outbox, accounts: set[int]) -> int:
    """Erase the accounts with these keys from one collector's state, and count the new ones."""
    if accounts := memory.forget(accounts):
        outbox.drop(lambda line: account_key(author_in(line)) in accounts)
    return len(accounts)


def erase_in_folder(folder: Path, campaign: Campaign, authors: Sequence[str]) -> Iterator[str]:
    """Erase accounts from the state of the campaign's collectors, and say what became of each."""
    for path in sorted(folder.glob("*.sqlite")):
        if not re.fullmatch(re.escape(campaign.posts_topic) + _STATE_NAME, path.name):
            continue
        try:
            with closing(open_state(path)) as database:
                memory = Memory(database, lambda _: False, keep_text=False)
                erase(memory, Outbox(database), set(map(account_key, authors)))
            yield f"Erased from the collector's state in {path}."
        except StateInUseError:
            draft = path.with_name(f"{path.name}.{secrets.token_hex(6)}.draft")
            draft.write_bytes(_request(authors))
            draft.rename(draft.with_suffix(".forget"))
            yield f"Asked the running collector to erase from {path}."


def announce(cluster: Cluster, campaign: Campaign, authors: Sequence[str]) -> None:
    """Ask every collector that writes to the campaign's topic, now or later, to erase accounts."""
    topics = Topics(campaign)
    topics.create(cluster, [topics.forgotten])
    with cluster.explained(), closing(cluster.producer()) as producer:
        producer.send(topics.forgotten, _request(authors), partition=0).get()


class Requests:
    """Gathers the requests to forget that concern one running collector."""

    def __init__(self, state: Path, campaign: Campaign, cluster: Cluster | None) -> None:
        self._state, self._cluster = state, cluster
        self._place = TopicPartition(Topics(campaign).forgotten, 0)
        self._consumer: Any = None

    def poll(self) -> tuple[set[int], list[Path]]:
        """Return the keys of accounts to erase, and the files to delete once that is done."""
        files = list(self._state.parent.glob(f"{self._state.name}.*.forget"))
        requests = [file.read_bytes() for file in files]
        if self._cluster:
            with suppress(FactionwatchError), self._cluster.explained():  # They wait in Kafka.
                requests += self._from_kafka(self._cluster)
        accounts: set[int] = set()
        for request in requests:
            with suppress(codec.DamagedDataError):
                accounts.update(codec.decode(request, list[int]))
        return accounts, files

    def _from_kafka(self, cluster: Cluster) -> list[bytes]:
        if not self._consumer:
            options = {"auto_offset_reset": "earliest", "retry_backoff_ms": 1000}
            self._consumer = cluster.consumer(**options)
            self._consumer.assign([self._place])
        return [record.value or b"" for record in self._consumer.poll(200).get(self._place, [])]


def _request(authors: Sequence[str]) -> bytes:
    """A request is kept for ever, so it holds hashes and not the ids."""
    return codec.encode([account_key(author) for author in authors])
