"""Scores the accounts method on hard scenarios whose true shares are known.

    python benchmarks/accounts_accuracy.py DATA_FOLDER [--draw N]

The folder holds us-congress-2022.jsonl.gz, es-congress-2021.jsonl.gz and colorado-2016.jsonl.gz.
"""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import click
import numpy as np
from populations import Account, Maker

from factionwatch.models.campaign.schema import Campaign, Faction
from factionwatch.models.text.tokens import tokenize
from factionwatch.streams.engine import Engine
from factionwatch.streams.ingest.events import Event
from factionwatch.tools.archives import read_archives

DAY = 86400
START = 19_700.5 * DAY
Seeds = dict[str, str]
US = {"Democrat": "#americanrescueplan #votingrights", "Republican": "#prolife #bidenflation"}
LOPSIDED = {"Democrat": "#buildbackbetter", "Republican": "#bidenflation"}
RARE = {"Democrat": "#actonclimate", "Republican": "#hydesaveslives"}
SPAIN = {
    "Vox": "#votaseguro #soloquedavox",
    "PP": "#libertad #todosconayuso",
    "PSOE": "#planespanapuede #presidentegabilondo",
    "Podemos": "#quehablelamayoria #quehablelamayoria4m",
}
SIX = SPAIN | {"Ciudadanos": "#eligecentro #politicautil", "ERC-S": "#1demaig #stopvox"}
COLORADO = [
    ("#votehillary #imwithher #strongertogether #hillary2016", "#votetrump #maga #americafirst"),
    ("#strongertogether #nevertrump", "#trumptrain #neverhillary"),
    ("#imwithher", "#trump2016"),
    ("#voteblue", "#draintheswamp"),
]


def scenarios(folder: Path, draw: int) -> Iterator[tuple[str, str, Seeds, list[Account]]]:
    us = Maker(folder / "us-congress-2022.jsonl.gz", draw)
    es = Maker(folder / "es-congress-2021.jsonl.gz", draw)

    def two(democrats: int, republicans: int) -> dict[str, int]:
        return {"Democrat": democrats, "Republican": republicans}

    def parties(*sizes: int) -> dict[str, int]:
        return dict(zip(SIX, sizes, strict=False))

    yield "other seeds, 35/65", "en", US, us.writers(two(1400, 2600))
    yield "other seeds, 85/15", "en", US, us.writers(two(3400, 600))
    yield "four parties", "es", SPAIN, es.writers(parties(200, 350, 300, 150))
    yield "six parties", "es", SIX, es.writers(parties(300, 250, 250, 150, 50, 50))
    yield "very few seeded", "en", RARE, us.writers(two(900, 600))
    yield "one seed ten times as popular", "en", LOPSIDED, us.writers(two(2000, 2000))
    hijacked = us.hijacked(us.writers(two(1600, 2400)), "#votingrights", "Republican", 0.04)
    yield "a hijacked seed", "en", US, hijacked
    idle = us.bystanders(1000, ("birthday", "congratulations", "thanksgiving", "weather"))
    yield "a quarter of no faction", "en", US, us.writers(two(1950, 1050)) + idle
    yield "reposters, two parties", "en", US, us.reposters(two(4500, 10500))
    yield "reposters, four parties", "es", SPAIN, es.reposters(parties(1500, 900, 1200, 600))
    yield "a viral text", "en", US, us.with_viral_text(us.writers(two(1400, 2600)), "Democrat")
    flooder = us.flooder("Democrat", 10_000)
    yield "one account, 10,000 posts", "en", US, [*us.writers(two(1400, 2600)), flooder]
    later = [replace(account, day=3) for account in us.writers(two(600, 900))]
    yield "last day swings to 40/60", "en", US, us.writers(two(2400, 1600)) + later


def trained(language: str, seeds: Seeds, posts: list[Event]) -> Engine:
    factions = {name: Faction(tuple(tags.split())) for name, tags in seeds.items()}
    campaign = Campaign(name="Test", languages=(language,), method="accounts", factions=factions)
    engine = Engine(campaign, keep_names=True)
    engine.add(posts)
    engine.retrain()
    return engine


def measure(language: str, seeds: Seeds, accounts: list[Account]) -> list[float]:
    """Of the last day's accounts: share error, right, wrong, coverage and width, times 100."""
    posts = [
        Event(id=f"{number}-{place}", author=str(number), text=text, time=START + DAY * account.day)
        for number, account in enumerate(accounts)
        for place, text in enumerate(account.texts)
    ]
    engine = trained(language, seeds, posts)
    last_day, summary = max(account.day for account in accounts), engine.summary()
    shares = (summary.window if last_day and summary.window else summary).factions.values()
    share, low, high = np.array([(s.share, s.low, s.high) for s in shares]).T
    members = {str(n): a for n, a in enumerate(accounts) if a.faction and a.day == last_day}
    truth = np.mean([[a.faction == name for name in seeds] for a in members.values()], axis=0)
    tags = set(" ".join(seeds.values()).split())
    answers = [
        (row.faction, account.faction)
        for row in engine.accounts()
        if (account := members.get(row.account))
        and tags.isdisjoint(tokenize(" ".join(account.texts)))
    ]
    right = [said == true for said, true in answers]
    wrong = [bool(said) and said != true for said, true in answers]
    parts = (np.abs(share - truth), right, wrong, (low <= truth) & (truth <= high), high - low)
    return [100 * float(np.mean(part)) for part in parts]


def compare_seeds(archive: Path) -> None:
    """Ordinary accounts have no known factions, but other seeds should give a like answer."""
    batches = read_archives([str(archive)], {}, progress=False)
    posts = [event for batch in batches for event in batch if isinstance(event, Event)]
    for clinton, trump in COLORADO:
        summary = trained("en", {"Clinton": clinton, "Trump": trump}, posts).summary()
        first, counts = summary.factions["Clinton"], summary.accounts
        print(
            f"Clinton {first.share:.0%} ({first.low:.0%} to {first.high:.0%}), "
            f"{counts.decided / counts.seen:.0%} decided: {clinton} against {trump}"
        )


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--draw", default=0, help="Random seed for making the populations.")
def main(folder: Path, draw: int) -> None:
    def show(name: str, figures: list[float]) -> None:
        print(f"{name:32}" + "".join(f"{figure:9.1f}" for figure in figures), flush=True)

    print(" " * 32 + "".join(f"{h:>9}" for h in ("error", "right", "wrong", "covered", "width")))
    rows = []
    for name, language, seeds, accounts in scenarios(folder, draw):
        rows.append(measure(language, seeds, accounts))
        show(name, rows[-1])
    show("mean", np.mean(rows, axis=0).tolist())
    compare_seeds(folder / "colorado-2016.jsonl.gz")


if __name__ == "__main__":
    main()
