"""Writes the repost graph for Gephi and networkx."""

import re
from pathlib import Path

import networkx

from ...models.text.tokens import fold
from .table import Table

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def write_gexf(path: Path, accounts: Table, reposts: Table) -> None:
    """Write each account that reposts or is reposted, with an edge from reposter to source.

    A source that has no post in the archive is a node too, with its handle alone.
    """
    graph, numbers, handles = networkx.DiGraph(), {}, {}
    reposters, sources = set(reposts["account"]), set(reposts["source"])
    for row in accounts:
        handle = fold(row["handle"]).removeprefix("@")
        if row["account"] in reposters or handle in sources:
            # Ids are numbers, since an account's own may not be fit for XML.
            number = numbers[row["account"]] = handles[handle] = len(graph)
            kept = ("account", "faction", "confidence", "position", "posts")
            values = {key: _fit(row[key]) for key in kept if row.get(key) is not None}
            graph.add_node(number, label=_fit(row["handle"]), **values)
    for row in reposts:
        if row["source"] not in handles:
            handles[row["source"]] = len(graph)
            graph.add_node(len(graph), label=_fit(row["source"]))
        graph.add_edge(numbers[row["account"]], handles[row["source"]], weight=row["reposts"])
    networkx.write_gexf(graph, path, prettyprint=False)


def _fit(value: object) -> object:
    return _NOT_XML.sub("\ufffd", value) if isinstance(value, str) else value
