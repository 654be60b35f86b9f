"""Explores an archive, for a program and for the command."""

import os
from collections.abc import Mapping, Sequence
from html import escape
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from ...models.campaign.file import MAX_FACTIONS, parse_campaign
from ...models.campaign.schema import Campaign
from ...models.primitives.errors import InputError
from ...streams.ingest.formats.times import DateOrder
from ..archives.sources import Source
from ..exploring.corpus import Corpus
from ..exploring.draft import draft
from ..exploring.findings import Findings
from ..exploring.languages import languages_for
from ..exploring.overview import overview, window_hours
from ..exploring.portraits import Camps, find_camps
from ..exploring.terms import blind_to, term_use, tokens_of
from ..exploring.wording import as_text
from ..terminal.quoting import one_line
from .arguments import CampaignLike, FilePath, campaign_of, sources_of
from .counting import counted_posts, in_keywords
from .errors import product_errors
from .replay import Replay, _one_thread


class Exploration:
    """What `explore` found: the archive's description, its camps and a campaign for them."""

    def __init__(self, findings: Findings, toml: str | None = None) -> None:
        self._findings, self._toml = findings, toml

    @property
    def summary(self) -> dict[str, Any]:
        """The findings as a dict, as `explore --json` prints them."""
        return msgspec.to_builtins(self._findings)

    @property
    def campaign(self) -> Campaign | None:
        """The drafted campaign, for `replay`. None if fewer than two camps have seeds."""
        return parse_campaign(self._toml) if self._toml else None

    @product_errors()
    def write(self, path: FilePath) -> None:
        """Write the drafted campaign, with its comments, to a file that does not exist yet."""
        if not self._toml:
            raise InputError(f"There is no campaign to write. {' '.join(self._findings.notes)}")
        refuse_existing(path)
        with Path(path).open("x", encoding="utf-8") as file:
            file.write(self._toml)

    def text(self, width: int = 100) -> str:
        """Return the findings as the command prints them."""
        return as_text(self._findings, width)

    def __repr__(self) -> str:
        return self.text()

    def _repr_html_(self) -> str:
        return f'<pre class="tex2jax_ignore mathjax_ignore">{escape(self.text())}</pre>'


@product_errors()
@in_keywords()
def explore(
    posts: Any,
    *,
    factions: int | None = None,
    terms: str | Sequence[str] = (),
    campaign: CampaignLike | None = None,
    columns: Mapping[str, str] | None = None,
    dates: DateOrder | None = None,
    encoding: str | None = None,
) -> Exploration:
    """Describe posts, find their camps and draft a campaign, as `factionwatch explore` does.

    Args:
        posts: The posts, as `replay` takes them.
        factions: How many camps to find. By default, as many as are clear.
        terms: Hashtags, @accounts or words whose users and posts are to be shown.
        campaign: Show the terms' users by this campaign's factions, and look for no camps.
        columns, dates, encoding: How to read the posts, as for `replay`.

    Raises:
        InputError: The posts, the campaign or an argument is wrong.
    """
    reading = {"columns": columns or {}, "dates": dates, "encoding": encoding}
    reading |= {"progress": False, "say": lambda line: None}
    checked = None if campaign is None else campaign_of(campaign)
    terms = [terms] if isinstance(terms, str) else terms
    return explored(sources_of(posts), factions, terms, checked, reading)


def explored(
    sources: Sequence[str | Source],
    factions: int | None,
    terms: Sequence[str],
    campaign: Campaign | None,
    reading: Mapping[str, Any],
) -> Exploration:
    """Check the arguments, read the posts and explore them."""
    if factions is not None and factions not in range(2, MAX_FACTIONS + 1):
        raise InputError(f"factions: write a whole number from 2 to {MAX_FACTIONS}.")
    if campaign and (factions or not terms):
        raise InputError(
            "A campaign is for seeing who uses a term. Give it with a term and no number of "
            "factions, or leave it out to find camps."
        )
    tokens = tokens_of(terms)
    corpus = Corpus(counted_posts(sources, campaign.languages if campaign else (), **reading))
    findings, toml = Findings(overview(corpus)), None
    if campaign:
        # The term itself must not decide which faction its users are in.
        campaign, findings.notes = blind_to(campaign, tokens)
        side, names = _verdicts(corpus, campaign), campaign.faction_names
    else:
        with _one_thread():
            camps = find_camps(corpus, factions and int(factions))
        side, names = camps.of_account, [camp.name for camp in camps.portraits]
        findings.suggested, findings.separation = camps.suggested, camps.separation
        findings.camps, findings.notes = camps.portraits, camps.notes(factions)
        toml = _draft(corpus, camps, sources[0], findings.notes)
    findings.terms = [term_use(corpus, token, side, names) for token in tokens]
    return Exploration(findings, toml)


def refuse_existing(path: FilePath) -> None:
    """Raise InputError if a campaign would replace a file."""
    if os.path.lexists(path):
        raise InputError(f"{path} already exists. Name another file.")


def _verdicts(corpus: Corpus, campaign: Campaign) -> np.ndarray:
    run = Replay(campaign, people=True)
    run.add_all(corpus.counted.batches())
    decided = [row for row in run.engine.accounts() if row.faction]
    side = np.full(len(corpus.authors), -1)
    numbers = {name: number for number, name in enumerate(campaign.factions)}
    side[corpus.numbers(row.account for row in decided)] = [numbers[row.faction] for row in decided]
    return side


def _draft(corpus: Corpus, camps: Camps, source: str | Source, notes: list[str]) -> str | None:
    seeded = [camp for camp in camps.portraits if camp.seeds]
    if len(seeded) < 2:
        return None
    stem = Path(source).name.partition(".")[0] if isinstance(source, str) else ""
    name = one_line(stem.encode(errors="replace").decode(), 200).strip("-") or "My campaign"
    return draft(name, seeded, languages_for(corpus, camps.of_account), window_hours(corpus), notes)
