"""A live monitor of political polarization, and a library for replaying archives of posts.

    result = factionwatch.replay("posts.csv", "campaign.toml")
    result.summary, result.accounts.to_pandas(), result.classify("go #voteoak")

Each name is imported when it is first used, so that the commands start quickly.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .models.campaign.schema import Campaign, Faction, IomNnSettings, Region
    from .models.primitives.errors import FactionwatchError, InputError
    from .tools.coding.sampler import DrawnSheet
    from .tools.library.explore import Exploration, explore
    from .tools.library.replay import replay
    from .tools.library.result import Result, load
    from .tools.library.sample import sample
    from .tools.library.table import Table

__all__ = [
    "Campaign",
    "DrawnSheet",
    "Exploration",
    "Faction",
    "FactionwatchError",
    "InputError",
    "IomNnSettings",
    "Region",
    "Result",
    "Table",
    "explore",
    "load",
    "replay",
    "sample",
]
_MODULES = {
    ".models.campaign.schema": ("Campaign", "Faction", "IomNnSettings", "Region"),
    ".models.primitives.errors": ("FactionwatchError", "InputError"),
    ".tools.library.explore": ("Exploration", "explore"),
    ".tools.library.replay": ("replay",),
    ".tools.library.result": ("Result", "load"),
    ".tools.coding.sampler": ("DrawnSheet",),
    ".tools.library.sample": ("sample",),
    ".tools.library.table": ("Table",),
}


def __getattr__(name: str) -> Any:
    for module, names in _MODULES.items():
        if name in names:
            return getattr(import_module(module, __name__), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
