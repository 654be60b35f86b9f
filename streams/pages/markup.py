"""A tree of HTML or SVG elements, in which a string can only ever be text."""

import re
from collections.abc import Iterable, Iterator
from html import escape
from typing import Any

from msgspec import Struct

_LETTER = "[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\U00010800-\U00010fff\U0001e800-\U0001efff]"
_RIGHT_TO_LEFT = re.compile(f"[#@]?{_LETTER}(?:[ _\u200c\u200d-]?{_LETTER})*")
# XML forbids some of these, and the rest would reorder the text around them.
_UNSAFE = re.compile(
    "[\x00-\x08\x0b\x0c\x0e-\x1f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)


class Node(Struct, array_like=True):
    """One element. A report holds it as HTML, and the dashboard is sent it as JSON."""

    tag: str
    attributes: dict[str, str]
    children: list[Node | str]


def element(kind: str, *children: Any, **attributes: object) -> Node:
    """Make an element. `kind` is a tag with any classes, as in "p.small".

    Children may be nested in lists, and empty ones are dropped. In an attribute's name, an
    underscore stands for a hyphen.
    """
    tag, *classes = kind.split(".")
    named = {k.replace("_", "-"): str(v) for k, v in attributes.items() if v is not None}
    if classes := " ".join(filter(None, classes)):
        named["class"] = classes
    return Node(tag, named, list(_flattened(children)))


def serialised(node: Node | str) -> str:
    """Write a tree as HTML, which is also well-formed XML."""
    if isinstance(node, str):
        return escape(node, quote=False)
    attributes = "".join(
        f' {k}="{escape(_UNSAFE.sub(" ", v))}"' for k, v in node.attributes.items()
    )
    return f"<{node.tag}{attributes}>{''.join(map(serialised, node.children))}</{node.tag}>"


def isolated(text: str) -> str:
    """Fence in each Arabic or Hebrew name, which would swap places with the figures beside it."""
    return _RIGHT_TO_LEFT.sub("\u2067\\g<0>\u2069", _UNSAFE.sub(" ", text))


def _flattened(children: Iterable[Any]) -> Iterator[Node | str]:
    for child in filter(None, children):
        if isinstance(child, Node):
            yield child
        elif isinstance(child, str):
            yield isolated(child)
        else:
            yield from _flattened(child)
