"""Mistakes in a drawing, explained at the node where they are."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from playground.errors import PlaygroundError
from playground.graph.kinds import Input, Neurons
from playground.graph.model import Graph
from playground.graph.shapes import flow_of
from playground.nn.activations import ACTIVATIONS

MOST_NODES = 2_000
MOST_LINKS = 100_000


class Problem(NamedTuple):
    node: str | None  # an id; None for the network as a whole
    message: str
    fatal: bool = True  # the network cannot train or answer until it is mended


def check_integrity(graph: Graph) -> None:
    """Refuse what is not a drawing at all, as a damaged file may hold."""
    if len(graph.nodes) > MOST_NODES or len(graph.links) > MOST_LINKS:
        raise PlaygroundError(
            f"A network can have at most {MOST_NODES:,} nodes and {MOST_LINKS:,} links. "
            "Use layers rather than single units."
        )
    if len(graph.by_id) < len(graph.nodes):
        raise PlaygroundError("Two nodes have the same id.")
    names: set[str] = set()
    for node in graph.nodes:
        if node.name in names or node.name == "bias":
            raise PlaygroundError(f"The name “{node.name}” is taken.")
        names.add(node.name)
    ends = {end for link in graph.links for end in (link.source, link.target)}
    if missing := sorted(ends - graph.by_id.keys()):
        raise PlaygroundError(f"A link ends at “{missing[0]}”, which is not a node.")
    if len({(link.source, link.target) for link in graph.links}) < len(graph.links):
        raise PlaygroundError("Two nodes are linked twice.")


@lru_cache(maxsize=16)
def graph_problems(graph: Graph) -> tuple[Problem, ...]:
    return tuple(_problems(graph))


def _problems(graph: Graph) -> Iterator[Problem]:
    if not graph.inputs:
        yield Problem(None, "The network has no input. Drag one in from the palette.")
    elif not graph.outputs:
        yield Problem(None, "The network has no output. Link the inputs to a unit.")
    outputs = {node.id for node in graph.outputs}
    in_use = graph.upstream(outputs)
    failures = flow_of(graph).failures
    for node in graph.nodes:
        if node.id in failures:
            if failures[node.id]:
                yield Problem(node.id, f"{node.name} {failures[node.id]}", node.id in in_use)
        elif node.id in outputs and isinstance(node.kind, Input):
            yield Problem(node.id, f"{node.name} is an input, so it cannot be an output too.")
        elif node.id in outputs and graph.links_from[node.id]:
            yield Problem(node.id, f"{node.name} is an output, so no link may leave it.")
        elif isinstance(node.kind, Neurons) and not graph.links_into[node.id]:
            yield Problem(node.id, f"{node.name} receives nothing. Draw a link into it.", False)
        elif node.id not in in_use:
            yield Problem(node.id, f"{node.name} leads to no output, so it has no effect.", False)
        elif node.id not in outputs and ACTIVATIONS[node.activation].threshold:
            message = (
                f"{node.name} has a flat {node.activation} function, which back-propagation "
                "cannot pass: the weights before it will not learn."
            )
            yield Problem(node.id, message, False)
