"""Switching extra input features on and off: squares, a product and sines."""

from typing import NamedTuple

from msgspec.structs import replace

from playground.document.document import Document
from playground.document.edits import with_graph
from playground.document.moving_weights import with_frozen_among
from playground.graph.model import Graph, Link, Node
from playground.nn.features import FEATURES
from playground.nn.layers import Feature, Input, Neurons


class Extra(NamedTuple):
    function: str
    columns: tuple[int, ...]  # of the data, from 0

    def label(self, graph: Graph) -> str:
        sources = (_single_inputs(graph)[column].name for column in self.columns)
        return FEATURES[self.function].formula.format(*sources)


def usual_extras(graph: Graph, columns: tuple[int, ...]) -> list[Extra]:
    """Those of one or two columns, if each has an input node of its own."""
    if not set(columns) <= _single_inputs(graph).keys():
        return []
    squares, sines = ([Extra(name, (n,)) for n in columns] for name in ("square", "sine"))
    return [*squares, *([Extra("product", columns)] if len(columns) == 2 else []), *sines]


def node_of(graph: Graph, extra: Extra) -> Node | None:
    sources = {_single_inputs(graph)[column].id for column in extra.columns}
    alike = (node for node in graph.nodes if node.kind == Feature(extra.function))
    return next(
        (node for node in alike if {link.source for link in graph.links_into[node.id]} == sources),
        None,
    )


def with_extra_toggled(document: Document, extra: Extra) -> Document:
    """Remove the feature's node, or add one that feeds every layer that an input feeds."""
    graph = document.graph
    if old := node_of(graph, extra):
        nodes = tuple(node for node in graph.nodes if node is not old)
        kept = tuple(link for link in graph.links if old.id not in (link.source, link.target))
        return with_graph(document, with_frozen_among(Graph(nodes, kept), graph.frozen))
    sources = [_single_inputs(graph)[column] for column in extra.columns]
    node_id = graph.unused_name(Feature.prefix)
    name = extra.label(graph)
    taken = any(node.name == name for node in graph.nodes)
    new = Node(node_id, node_id if taken else name, Feature(extra.function))
    feeders = [node for node in graph.nodes if isinstance(node.kind, Input | Feature)]
    targets = dict.fromkeys(link.target for node in feeders for link in graph.links_from[node.id])
    links = [Link(source.id, node_id) for source in sources]
    links += [Link(node_id, each) for each in targets if isinstance(graph[each].kind, Neurons)]
    after = graph.nodes.index(feeders[-1]) + 1
    nodes = (*graph.nodes[:after], new, *graph.nodes[after:])
    return with_graph(document, replace(graph, nodes=nodes, links=(*graph.links, *links)))


def _single_inputs(graph: Graph) -> dict[int, Node]:
    return {
        node.kind.column - 1: node
        for node in graph.inputs
        if isinstance(node.kind, Input) and node.kind.shape == (1,)
    }
