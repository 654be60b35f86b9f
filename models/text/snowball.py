"""Loads NLTK's Snowball stemmers without the rest of NLTK.

`import nltk` brings in SciPy and scikit-learn, which costs every replay and worker over a second.
So the few files that the stemmers need are run as private modules. Nothing is registered in
`sys.modules`, and a program that imports NLTK itself, on any thread, gets the usual one.
"""

import builtins
from collections.abc import Callable, Sequence
from functools import cache
from importlib.util import find_spec, module_from_spec, spec_from_file_location
from pathlib import Path
from types import SimpleNamespace
from typing import Any


@cache
def snowball_stemmer(language_name: str) -> Callable[[str], str]:
    """Return NLTK's stemming function for a language such as "spanish"."""
    stemmer = _import("nltk.stem.snowball").SnowballStemmer(language_name).stemmer
    return _with_shortcut(stemmer) if language_name == "english" else stemmer.stem


def _with_shortcut(english: Any) -> Callable[[str], str]:
    """A word with no ending that a rule looks for is its own stem, and many new words have none."""
    tables = [table for name, table in vars(type(english)).items() if name.endswith("_suffixes")]
    endings, stem = tuple({"y"}.union(*tables)), english.stem

    def shortcut(word: str) -> str:
        plain = word.isascii() and word.isalnum() and word.islower()
        return word if plain and not word.endswith(endings) else stem(word)

    return shortcut


def _import(
    name: str, globals: Any = None, locals: Any = None, fromlist: Sequence[str] = (), level: int = 0
) -> Any:
    """Stand in for `__import__` inside the private modules."""
    if name == "nltk.corpus":
        return SimpleNamespace(stopwords=None)  # The stop lists are our own.
    if module := _private_module(name):
        return module
    members = {member: _private_module(f"{name}.{member}") for member in fromlist or ()}
    if members and all(members.values()):
        return SimpleNamespace(**members)
    return __import__(name, globals, locals, fromlist, level)


@cache
def _private_module(name: str) -> Any:
    """Run one file of NLTK, or return None if the name is not that of such a file."""
    package, *path = name.split(".")
    if package != "nltk" or not path:
        return None
    nltk: Any = find_spec(package)
    file = Path(nltk.origin).parent.joinpath(*path).with_suffix(".py")
    if not file.is_file():
        return None
    spec: Any = spec_from_file_location(name, file)
    module = module_from_spec(spec)
    vars(module)["__builtins__"] = vars(builtins) | {"__import__": _import}
    spec.loader.exec_module(module)
    return module
