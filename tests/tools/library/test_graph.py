"""The repost graph."""

import json

import networkx
import pytest

import factionwatch
from support import run

ODD = 'b<o>b & "co"\x00'
POSTS = [
    {"id": "1", "author": "17", "handle": "OakParty", "text": "#voteoak"},
    {"id": "2", "author": "ann", "text": "RT @oakparty: #voteoak"},
    {"id": "2", "author": "ann", "text": "RT @oakparty: #voteoak"},
    {"id": "3", "author": "ann", "text": "RT @OakParty: hello"},
    {"id": "4", "author": ODD, "text": "RT @stranger: #voteelm"},
    {"id": "5", "author": "cy", "text": "RT @oakparty: #voteoak"},
    {"id": "5", "author": "cy", "kind": "delete"},
    {"id": "6", "author": "di", "text": "no reposts here"},
]


def test_networkx_reads_who_reposted_whom_among_the_posts_held(campaign_file, tmp_path):
    posts, out = tmp_path / "posts.jsonl", tmp_path / "graph.gexf"
    posts.write_text("\n".join(map(json.dumps, POSTS)))
    done = run("replay", posts, "--campaign", campaign_file, "--graph", out)
    assert done.returncode == 0, done.stderr
    graph = networkx.read_gexf(out)
    label, odd = dict(graph.nodes(data="label")), ODD.replace("\x00", "\ufffd")
    edges = {(label[a], label[b], weight) for a, b, weight in graph.edges(data="weight")}
    assert edges == {("ann", "OakParty", 2), (odd, "stranger", 1)}
    factions = {label[node]: faction for node, faction in graph.nodes(data="faction")}
    assert factions == {"OakParty": "Oak", "ann": "Oak", odd: "Elm", "stranger": None}


def test_nodes_have_positions_and_a_saved_result_gives_the_same_graph(island, tmp_path):
    island.save(tmp_path / "saved", people=True)
    island.graph(tmp_path / "first.gexf")
    factionwatch.load(tmp_path / "saved").graph(tmp_path / "second.gexf")
    first, second = (networkx.read_gexf(tmp_path / f"{name}.gexf") for name in ("first", "second"))
    assert networkx.utils.graphs_equal(first, second)
    assert first.size(weight="weight") == sum(island.reposts["reposts"]) > 1000
    nodes = [node for _, node in first.nodes(data=True) if {"faction", "position"} <= node.keys()]
    agree = [(node["position"] < 0) == (node["faction"] == "Bridge") for node in nodes]
    assert sum(agree) > 0.9 * len(agree) > 500


def test_a_result_without_people_has_no_graph(campaign_file, tmp_path):
    result = factionwatch.replay(POSTS, campaign_file, people=False)
    with pytest.raises(factionwatch.InputError, match="no table"):
        result.graph(tmp_path / "graph.gexf")
