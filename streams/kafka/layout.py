"""Creates topics, and brings those that exist into line with what a campaign needs of them."""

import time
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

from kafka import errors
from kafka.admin import ConfigResource, ConfigResourceType  # pyright: ignore

from ...models.primitives.errors import InputError

MINUTE, HOUR, DAY = 60_000, 3_600_000, 86_400_000  # Kafka's settings are in milliseconds.
WAIT_SECONDS = 30
_REMEDY = "Have someone who may do so run `factionwatch topics --create`"
_OVER_A_LIMIT = (errors.PolicyViolationError.errno, errors.InvalidConfigurationError.errno)
# Managed clusters set a floor under these, so longer times are tried in turn.
_FLOORED, _LONGER_TIMES = ("segment.ms", "max.compaction.lag.ms"), (6 * HOUR, DAY, 7 * DAY)

Settings = Mapping[str, int | str]


@dataclass(frozen=True)
class Layout:
    """Says how one topic should be set up."""

    partitions: int
    required: Settings  # Without these, records are lost or refused.
    preferred: Settings  # These decide how long records linger.
    exact: bool = False  # Whether another number of partitions would not work.

    @property
    def settings(self) -> dict[str, str]:
        """All the settings, as Kafka takes them."""
        return {key: str(value) for key, value in {**self.required, **self.preferred}.items()}


@dataclass
class Findings:
    """Tells what a check of the topics did, and what it left as it was."""

    changed: list[str] = field(default_factory=list)
    left: list[str] = field(default_factory=list)


def create_missing(admin: Any, layouts: Mapping[str, Layout]) -> list[str]:
    """Create the topics that do not exist, and return their names."""
    missing = sorted(layouts.keys() - set(admin.list_topics()))
    wanted = {name: (layouts[name].partitions, layouts[name].settings) for name in missing}
    limited = _create(admin, wanted, tolerated=_OVER_A_LIMIT)
    # A cluster that refuses one setting refuses the whole request, and may allow the others.
    policies = {name: {"cleanup.policy": wanted[name][1]["cleanup.policy"]} for name in limited}
    _create(admin, {name: (layouts[name].partitions, policies[name]) for name in limited})
    admin.wait_for_topics(list(layouts), timeout_ms=WAIT_SECONDS * 1000)
    for name in limited:
        for key, value in layouts[name].settings.items():
            _set(admin, name, key, value)
    return missing


def mend(
    admin: Any,
    layouts: Mapping[str, Layout],
    *,
    overrule: bool = False,
    unread: Collection[str] = (),
) -> Findings:
    """Give topics the partitions and settings that they lack, or refuse with the remedy.

    A value that was set on the topic itself is somebody's choice. It stays, unless it is unsafe
    and `overrule` is true. The retention of `unread` topics is not touched.
    """
    findings = Findings(_add_partitions(admin, layouts))
    resources = [ConfigResource(ConfigResourceType.TOPIC, name) for name in layouts]
    described = admin.describe_configs(resources, config_filter="all")["topic"]
    for name, layout in layouts.items():
        if not described.get(name):
            findings.left.append(f"Kafka does not show the settings of {name}: check them.")
        for key, wanted in layout.settings.items():
            found, required = described.get(name, {}).get(key), key in layout.required
            if not found or _suits(key, found["value"], wanted):
                continue
            if key == "retention.ms" and name in unread:
                continue
            chosen = found["config_source"] == "DYNAMIC_TOPIC_CONFIG"
            state = f"{name} has {key}={found['value']}"
            if (not chosen or (required and overrule)) and (now := _set(admin, name, key, wanted)):
                findings.changed.append(f"Set {key}={now} on {name}, from {found['value']}.")
            elif required:
                remedy = "Kafka refused the change" if overrule else f"{_REMEDY}, or set it by hand"
                raise InputError(f"{state}, and workers need {wanted}. {remedy}.")
            else:
                findings.left.append(f"{state}, where the usual value is {wanted}.")
    return findings


def _create(
    admin: Any, topics: Mapping[str, tuple[int, dict[str, str]]], tolerated: Collection[int] = ()
) -> list[str]:
    """Return the topics that were refused for one of the tolerated reasons."""
    request = {name: {"num_partitions": n, "configs": c} for name, (n, c) in topics.items()}
    answers = admin.create_topics(request, raise_errors=False)["topics"] if request else []
    for answer in answers:
        if (code := answer["error_code"]) not in (
            0,
            errors.TopicAlreadyExistsError.errno,
            *tolerated,
        ):
            error = errors.for_code(code)(answer["error_message"])
            if error.retriable:
                raise error
            raise InputError(f"Kafka refused to create {answer['name']} ({error}). {_REMEDY}.")
    return [answer["name"] for answer in answers if answer["error_code"] in tolerated]


def _add_partitions(admin: Any, layouts: Mapping[str, Layout]) -> list[str]:
    """Workers name each record's partition themselves, so adding partitions moves nothing."""

    def wrong() -> dict[str, int]:
        exact = [name for name, layout in layouts.items() if layout.exact]
        counts = {topic["name"]: len(topic["partitions"]) for topic in admin.describe_topics(exact)}
        return {name: count for name, count in counts.items() if count != layouts[name].partitions}

    before, deadline = wrong(), time.monotonic() + WAIT_SECONDS / 6
    if few := {n: layouts[n].partitions for n in before if before[n] < layouts[n].partitions}:
        admin.create_partitions(few, raise_errors=False)  # Another worker may be doing the same.
        while wrong() and time.monotonic() < deadline:
            time.sleep(0.1)
    for name, count in wrong().items() if before else ():
        remedy = _REMEDY if name in few else f"Set `partitions = {count}`, or a new `topic`"
        wanted = layouts[name].partitions
        raise InputError(f"{name} has {count} partition(s), and the campaign {wanted}. {remedy}.")
    admin.wait_for_topics(list(few), timeout_ms=WAIT_SECONDS * 1000)
    return [f"Raised {name} from {before[name]} to {few[name]} partitions." for name in few]


def _suits(key: str, value: str, wanted: str) -> bool:
    return int(value) >= int(wanted) if key == "max.message.bytes" else value == wanted


def _set(admin: Any, topic: str, key: str, wanted: str) -> str | None:
    """Set one value, or the nearest that the cluster allows, and return it."""
    longer = [str(t) for t in _LONGER_TIMES if key in _FLOORED and t > int(wanted)]
    for value in (wanted, *longer):
        change = ConfigResource(ConfigResourceType.TOPIC, topic, {key: value})
        if admin.alter_configs([change], raise_on_unknown=False)["topic"][topic] == "OK":
            return value
    return None
