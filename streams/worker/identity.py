"""What all of a campaign's workers must agree on, fixed by the first that ran."""

import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

import msgspec
from platformdirs import user_config_path
from xxhash import xxh3_64_hexdigest

from ...models.campaign.schema import Campaign
from ...models.features.featurizer import named_stop_words
from ...models.methods import extra_terms_of
from ...models.primitives.errors import InputError
from ...models.text.language import language_code
from ..ingest.pseudonyms import Pseudonyms
from ..kafka.identity_topic import Identity


def key_file() -> Path:
    """Return where a pseudonym key that was made on a first run is kept."""
    return user_config_path("factionwatch") / "key"


def pseudonym_key() -> str:
    """Return FACTIONWATCH_KEY, or else the key in the user's settings, made on first use."""
    if key := os.environ.get("FACTIONWATCH_KEY", "").strip():
        return key
    path = key_file()
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        # Linking a finished private file lets workers that start together agree on one key.
        with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft, suppress(FileExistsError):
            print(secrets.token_hex(32), file=draft, flush=True)
            os.fsync(draft.fileno())
            path.hardlink_to(draft.name)
    return path.read_text().strip()


def identity_of(campaign: Campaign, pseudonyms: Pseudonyms) -> Identity:
    """Return the identity that a first worker with this campaign and key would record."""
    places = [(name, sorted(region.places)) for name, region in campaign.regions.items()]
    codes = [language_code(tag) for tag in campaign.languages]
    return Identity(
        deployment=secrets.token_hex(6),
        key=pseudonyms.fingerprint,
        partitions=campaign.partitions,
        languages=codes[:1] + sorted(set(codes[1:]) - set(codes[:1])),
        stop_words=sorted(named_stop_words(campaign)),
        extra_terms=extra_terms_of(campaign)[0],
        regions=xxh3_64_hexdigest(msgspec.json.encode(places)),
    )


def refuse_mismatch(first: Identity, mine: Identity, topic: str) -> None:
    """Refuse a worker that would misread the posts that are stored under the first identity."""
    if first.key != mine.key:
        raise InputError(
            f"The pseudonym key is not the one that the workers of {topic} use. Set "
            f"FACTIONWATCH_KEY to theirs; one made on a first run is in {key_file()} there."
        )
    if change := _change_needing_text(first, mine):
        raise InputError(
            f"{change}. That needs the posts' text, which workers do not keep. Undo the change, "
            "or set a new `topic` in the campaign and feed the posts again."
        )


def _change_needing_text(first: Identity, mine: Identity) -> str | None:
    if first.partitions != mine.partitions:
        return f"`partitions` has changed from {first.partitions}"
    if first.languages != mine.languages:
        return f"`languages` has changed from {first.languages}"
    if first.regions != mine.regions:
        return "The `regions` or their places have changed"
    if words := sorted(set(mine.stop_words) - set(first.stop_words)):
        return f"The campaign now names the stop word {words[0]!r}, which was dropped from posts"
    if mine.extra_terms not in ("", first.extra_terms):
        return "The `method` or `model` now reads more of a post than the stored terms"
    return None
