"""Reads a campaign file. A mistake gets its key, its cause and its remedy."""

import difflib
import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal, get_args, get_origin

import msgspec

from ..primitives.errors import InputError
from ..text.tokens import fold, keyword_token
from .schema import Campaign, Faction, IomNnSettings, Region

MAX_FACTIONS = 32
MAX_REGIONS = 1000
UNEQUAL_SEEDS = 2  # A faction with more than this many times another's seeds is pointed out.


def load_campaign(path: Path | str) -> Campaign:
    """Read and check a campaign file."""
    try:
        campaign = parse_campaign(Path(path).read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    folder = Path(path).parent
    model = campaign.model and str(folder / campaign.model)
    labels = tuple(str(folder / sheet) for sheet in campaign.sheets)
    return msgspec.structs.replace(campaign, model=model, labels=labels)


def parse_campaign(text: str) -> Campaign:
    """Check a campaign that is given as TOML."""
    try:
        table = tomllib.loads(text.replace("\xa0", " "))  # As pasted from a web page.
    except tomllib.TOMLDecodeError as error:
        raise InputError(
            f"not valid TOML: {error}. Text goes in straight quotes, and lists in brackets: "
            'seeds = ["#voteoak"].'
        ) from None
    table.setdefault("factions", {})
    for key, kind in (("factions", Faction), ("regions", Region)):
        named = _table(table.get(key, {}), key)
        table[key] = {name: _section(kind, named[name], f"{key}.{name}") for name in named}
    table["iom-nn"] = _section(IomNnSettings, table.get("iom-nn", {}), "iom-nn")
    campaign = _section(Campaign, table, "")
    _check_sizes(campaign)
    _check_keywords(campaign)
    _check_percentages(campaign)
    return campaign


def campaign_warnings(campaign: Campaign) -> list[str]:
    """Say what is allowed in the campaign, but is likely to bias its results."""
    counts = sorted((len(faction.seeds), name) for name, faction in campaign.factions.items())
    (fewest, poorest), (most, richest) = counts[0], counts[-1]
    if most <= UNEQUAL_SEEDS * fewest:
        return []
    return [
        f"{richest} has {most} seeds and {poorest} has {fewest}. Unequal numbers of seeds "
        f"bias the classification: add seeds for {poorest}."
    ]


def _table(value: Any, key: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise InputError(f"{key}: expected a section. Write [{key}] with its keys below it.")
    return value


def _section[Section: msgspec.Struct](kind: type[Section], table: Any, path: str) -> Section:
    prefix = f"{path}." if path else ""
    fields = {field.encode_name: field for field in msgspec.structs.fields(kind)}
    values = {}
    for key, value in _table(table, path).items():
        if key not in fields:
            raise InputError(f"{prefix}{key}: unknown key. {_unknown_key_remedy(key, fields)}")
        if isinstance(value, str) and get_origin(fields[key].type) is Literal:
            value = value.strip().lower()
        try:
            values[fields[key].name] = msgspec.convert(value, fields[key].type)
        except msgspec.ValidationError:
            remedy = _expected(fields[key].type)
            raise InputError(f"{prefix}{key}: cannot be {value!r}. Write {remedy}.") from None
    for key, field in fields.items():
        if field.required and field.name not in values:
            raise InputError(f"{prefix}{key}: missing. Add it, as {_expected(field.type)}.")
    return kind(**values)


def _unknown_key_remedy(key: str, known: dict[str, Any]) -> str:
    if key in Campaign.__struct_encode_fields__:
        return "Move it above the first [section]."
    if close := difflib.get_close_matches(key.lower(), known, n=1):
        return f"Did you mean {close[0]}?"
    return f"Remove it, or use one of: {', '.join(known)}."


def _expected(annotation: Any) -> str:
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Literal:
        return "one of " + ", ".join(f'"{choice}"' for choice in arguments)
    return arguments[1].description if origin is Annotated else _expected(arguments[0])


def _check_sizes(campaign: Campaign) -> None:
    if not 2 <= len(campaign.factions) <= MAX_FACTIONS:
        raise InputError(
            f"factions: found {len(campaign.factions)}. Write from 2 to {MAX_FACTIONS} "
            "[factions.NAME] sections, each with seeds."
        )
    if not all(name.strip() for name in campaign.factions):
        raise InputError("factions: one has an empty name. Write [factions.NAME].")
    if len(campaign.regions) > MAX_REGIONS:
        raise InputError(f"regions: found {len(campaign.regions)}. Keep {MAX_REGIONS} at most.")
    paper = campaign.iom_nn
    if paper.max_posts is not None and paper.max_posts < paper.min_posts:
        raise InputError("iom-nn.max_posts: below min_posts, so no account counts. Raise it.")


def _check_keywords(campaign: Campaign) -> None:
    lists = {"ignore": campaign.ignore, "neutral": campaign.neutral}
    for name, faction in campaign.factions.items():
        if not faction.seeds:
            raise InputError(f'factions.{name}.seeds: empty. Add a hashtag, such as "#voteoak".')
        for key in ("seeds", "against", "mentions"):
            lists[f"factions.{name}.{key}"] = getattr(faction, key)
    for key, keywords in lists.items():
        for keyword in keywords:
            if keyword_token(keyword) is None:
                raise InputError(
                    f"{key}: {keyword!r} is not a single hashtag, @account, word or emoji. "
                    "Give each its own quotes, with no spaces or punctuation inside."
                )
    owners: dict[str, str] = {}
    for name, faction in campaign.factions.items():
        for seed in faction.seeds:
            if (owner := owners.setdefault(fold(seed.strip()), name)) != name:
                raise InputError(
                    f"factions.{name}.seeds: {seed!r} is also a seed of {owner}, once case and "
                    "accents are ignored. Remove it from one of them."
                )
    for keyword in campaign.neutral:
        if owner := owners.get(fold(keyword.strip())):
            raise InputError(
                f"neutral: {keyword!r} is also a seed of {owner}. Remove it from one of them."
            )


def _check_percentages(campaign: Campaign) -> None:
    tables = {f"polls.{name}": poll for name, poll in campaign.polls.items()}
    for name, region in campaign.regions.items():
        tables |= {f"regions.{name}.results": region.results, f"regions.{name}.polls": region.polls}
    for key, percentages in tables.items():
        if percentages and percentages.keys() != campaign.factions.keys():
            raise InputError(
                f"{key}: names {', '.join(percentages)}. Give one percentage for each of "
                f"{', '.join(campaign.factions)}."
            )
