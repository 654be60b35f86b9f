"""TextBlob's polarity of a text, found several times as fast by showing it only what matters."""

import builtins
import re
from collections import defaultdict
from importlib.util import module_from_spec, spec_from_file_location
from itertools import pairwise
from typing import Any

from ..primitives.memo import Memo
from ..primitives.package_files import package_file

_SCORED = "\t"  # Comes before a token that has a polarity.
# Of an unknown word, only the length matters: two letters end a negation, and three a modifier
# too. The long stand-in has no spaces, so that a run of such words becomes one.
_UNKNOWN = "", "", " qq ", "qqq"
# A word, tag, handle or link that TextBlob would leave whole.
_WORD = re.compile(r"[#@]?([^\W_][\w:/.]+[^\W_])[.,:;?]?")


class Polarity:
    """Gives a text the polarity, from -1 to 1, that TextBlob does. Each chunk is tokenized once."""

    def __init__(self) -> None:
        text = _run_alone("textblob/_text.py")
        self._lexicon = _run_alone("textblob/en/__init__.py", text).sentiment
        signs = {"(!)", *(face for faces in text.EMOTICONS.values() for face in faces)}
        self._scored = {*self._lexicon, *map(str.lower, signs)}
        self._known = {*self._scored, *self._lexicon.negations, "!"}
        self._spaced_sign = _with_a_space(signs)
        self._chunks = Memo(self._shortened)

    def __call__(self, text: str) -> float:
        # TextBlob reads ": )" as a smile, so such a text cannot be read chunk by chunk.
        if self._spaced_sign.search(text):
            return self._lexicon(text)[0]
        short = "".join(map(self._chunks.__getitem__, text.split()))
        return self._lexicon(short.split())[0] if _SCORED in short else 0.0

    def _shortened(self, chunk: str) -> str:
        if (word := _WORD.fullmatch(chunk)) and word[1].lower() not in self._known:
            return _UNKNOWN[-1]
        tokens = " ".join(self._lexicon.tokenizer(chunk)).lower().split()
        return "".join(map(self._stand_in, tokens))

    def _stand_in(self, token: str) -> str:
        if token in self._scored:
            return f"{_SCORED}{token} "
        return f" {token} " if token in self._known else _UNKNOWN[min(len(token), 3)]


def _with_a_space(signs: set[str]) -> re.Pattern[str]:
    """Matches where two characters that are neighbours in a sign have space between them."""
    after = defaultdict(set)
    for first, second in (pair for sign in signs for pair in pairwise(sign)):
        after[first].add(re.escape(second) + r"(?:(?![^\W_])|n't)" * second.isalnum())
    pairs = (rf"{re.escape(first)}\s+(?:{'|'.join(rest)})" for first, rest in after.items())
    return re.compile("|".join(pairs))


def _run_alone(path: str, text: Any = None) -> Any:
    """`import textblob` takes over a second, for NLTK. These files need only `textblob._text`."""

    def load(name: str, *rest: Any) -> Any:
        return text if name == "textblob._text" else __import__(name, *rest)

    spec: Any = spec_from_file_location("textblob_alone", package_file("textblob", path))
    module = module_from_spec(spec)
    vars(module)["__builtins__"] = vars(builtins) | {"__import__": load}
    spec.loader.exec_module(module)
    return module
