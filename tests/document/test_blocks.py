"""Blocks, and repeating or sharing them."""

import json

import numpy as np
import pytest
from msgspec.structs import replace

from playground.document import blocks
from playground.document.adding import Site, with_node
from playground.document.checks import obstacle
from playground.document.clippings import Clipping, pasted, repeated
from playground.document.document import Document
from playground.document.edits import with_graph
from playground.document.splitting import merged, split
from playground.document.wiring import without_nodes
from playground.errors import PlaygroundError
from playground.formats import nnpg
from playground.formats.examples import example_paths
from playground.graph.blocks import Folding
from playground.graph.model import Graph, Link, Node
from playground.nn.layers import Add, Input, Neurons

RESIDUAL = ("a", "b", "sum")


def residual_network():
    """x1, x2 → stem → (a → b → sum, with a skip) → y"""
    kinds = {"x1": Input(), "x2": Input(column=2), "stem": Neurons(3), "a": Neurons(5)}
    kinds |= {"b": Neurons(3, "identity"), "sum": Add("tanh"), "y": Neurons(1, "sigmoid")}
    nodes = tuple(Node(name, name, kind, name == "y") for name, kind in kinds.items())
    pairs = "x1 stem, x2 stem, stem a, a b, b sum, stem sum, sum y"
    graph = Graph(nodes, tuple(Link(*pair.split()) for pair in pairs.split(",")))
    return folded(with_graph(Document(), graph), "a", "sum")


def folded(document, *ids):
    return blocks.with_blocks(document, replace(blocks.new_block(document, ids), folded=True))


def clip(document, *ids):
    return Clipping(document, ids or RESIDUAL, {})


def members(document):
    return {block.name: block.nodes for block in document.blocks}


def sources(document, node):
    return [link.source for link in document.graph.links_into[node]]


def test_a_block_takes_in_what_lies_between_and_any_block_that_it_cuts():
    document = residual_network()
    assert members(document) == {"block 1": RESIDUAL}
    nested = folded(document, "stem", "a")
    assert members(nested) == {"block 1": RESIDUAL, "block 2": ("stem", *RESIDUAL)}
    assert nested.graph is document.graph
    shown = Folding(nested.graph, nested.blocks).graph
    assert [node.name for node in shown.nodes] == ["x1", "x2", "block 2", "y"]
    with pytest.raises(PlaygroundError, match="two or more"):
        folded(document, "y")


def test_repeats_are_chained_and_have_weights_of_their_own():
    document = residual_network()
    longer = repeated(document, clip(document), 3)
    first, second, third = (block.nodes for block in longer.blocks)
    assert list(members(longer)) == ["block 1", "block 2", "block 3"]
    assert sources(longer, second[2]) == [second[1], first[2]]
    assert sources(longer, third[0]) == [second[2]]
    assert sources(longer, "y") == [third[2]]
    assert obstacle(longer) is None
    assert sum(longer.plan.parameters.values()) == 9 + 3 * (20 + 18) + 4
    assert np.array_equal(longer.weights[f"{third[2]}->y"], document.weights["sum->y"])
    assert np.array_equal(longer.weights["a->b"], document.weights["a->b"])
    assert not np.array_equal(longer.weights["a->b"], longer.weights["->".join(second[:2])])


@pytest.mark.parametrize(
    ("ids", "times", "reason"),
    [(("x1",), 2, "between"), (("y",), 2, "between"), (("a",), 1, "2 to"), (("a",), 10**9, "2 to")],
)
def test_what_cannot_be_repeated_is_refused(ids, times, reason):
    document = residual_network()
    with pytest.raises(PlaygroundError, match=reason):
        repeated(document, clip(document, *ids), times)


def test_a_pasted_block_gets_its_skip_back_when_it_is_linked_in():
    document = residual_network()
    document = pasted(document, clip(document), (0, 0))
    copy = members(document)["block 2"]
    document = blocks.linked(blocks.linked(document, RESIDUAL, copy), copy, ["y"])
    assert [sources(document, node) for node in copy] == [["sum"], [copy[0]], [copy[1], "sum"]]
    assert sources(document, "y") == ["sum", copy[2]]


def test_blocks_follow_their_nodes():
    document = residual_network()
    units = split(document, "a")
    assert members(units)["block 1"] == (*(f"a_{n}" for n in range(1, 6)), "b", "sum")
    assert members(merged(units, [f"a_{n}" for n in range(1, 6)])) == members(document)
    shorter = without_nodes(document, ["a"])
    assert members(shorter) == {"block 1": ("b", "sum")}
    assert members(with_node(shorter, Node("a", "a", Neurons()), Site())) == members(shorter)
    assert not without_nodes(shorter, ["b"]).blocks


def test_blocks_are_saved_and_overlapping_ones_refused(tmp_path):
    document, path = folded(residual_network(), "stem", "a"), tmp_path / "blocks.nnpg"
    nnpg.save(document, path)
    assert nnpg.load(path).blocks == document.blocks
    record = json.loads(path.read_text())
    record["blocks"][1]["nodes"] = ["stem", "a"]
    path.write_text(json.dumps(record))
    with pytest.raises(PlaygroundError, match="“block 2” and “block 1” overlap"):
        nnpg.load(path)


@pytest.mark.topic("photos")
def test_resnet18_reads_as_eight_residual_blocks():
    document = nnpg.load(example_paths()["resnet18"])
    shown = Folding(document.graph, document.blocks).graph
    stem, residual = (
        ["standardise", "conv0", "norm0", "pool0"],
        map("residual {}".format, range(1, 9)),
    )
    assert [node.name for node in shown.nodes] == ["picture", *stem, *residual, "mean", "y"]
    assert len(shown.links) == len(shown.nodes) - 1
