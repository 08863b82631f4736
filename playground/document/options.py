"""Any setting by name, as `--set`, sweeps and the Python API give it."""

import difflib
import re
from collections.abc import Callable, Iterable, Mapping
from itertools import pairwise

from msgspec.structs import replace

from playground.document.building import with_data
from playground.document.document import Document
from playground.document.edits import with_graph, with_settings
from playground.document.settings import Settings
from playground.errors import SettingError
from playground.fields import changed, fields_of
from playground.graph.kinds import Neurons
from playground.graph.model import Graph, Link, Node
from playground.numerals import parse_number


def with_options(document: Document, options: Mapping[str, object]) -> Document:
    """Apply settings of training, of the data, of all hidden layers, or of one node.

    A node's setting is written `name.setting`, as in `h1.units`.
    """
    of_data = {key: options[key] for key in options if key in fields_of(type(document.data))}
    if of_data:  # together, because two shares may only be valid together
        document = with_data(document, changed(document.data, **of_data))
    for key, value in options.items():
        if key in fields_of(Settings):
            document = with_settings(document, **{key: value})
        elif key not in of_data:
            document = _with_network_option(document, key, value)
    return document


def option_names(document: Document) -> list[str]:
    return [*fields_of(Settings), *fields_of(type(document.data)), *NETWORK_OPTIONS]


def _with_network_option(document: Document, key: str, value: object) -> Document:
    name, _, field = key.rpartition(".")
    if key in NETWORK_OPTIONS:
        graph = NETWORK_OPTIONS[key](document.graph, value)
    elif named := [node for node in document.graph.nodes if node.name == name]:
        graph = _with_kinds(document.graph, named, **{field: value})
    else:
        known = option_names(document)
        close = difflib.get_close_matches(key, known, n=1)
        advice = f"Did you mean {close[0]}?" if close else f"There are {', '.join(known)}."
        raise SettingError(f"There is no setting “{key}”. {advice}")
    edited = with_graph(document, graph)
    # An untouched network starts from weights that suit its new sizes and activations.
    return replace(edited, start=None) if document.pristine else edited


def _with_kinds(graph: Graph, nodes: Iterable[Node], **values: object) -> Graph:
    edited = {node.id: replace(node, kind=changed(node.kind, **values)) for node in nodes}
    if not edited:
        raise SettingError(
            f"The network has no hidden layer whose {', '.join(values)} could be set."
        )
    return replace(graph, nodes=tuple(edited.get(node.id, node) for node in graph.nodes))


def _activation(graph: Graph, value: object) -> Graph:
    return _with_kinds(graph, graph.hidden, activation=value)


def _keep(graph: Graph, value: object) -> Graph:
    return _with_kinds(graph, graph.hidden, keep=value)


def _dropout(graph: Graph, value: object) -> Graph:
    """The share that is dropped, as PyTorch counts."""
    if not 0 <= (dropped := parse_number(str(value))) <= 1:
        raise SettingError("Dropout, the share of units dropped, must lie between 0 and 1.")
    return _keep(graph, round(1 - dropped, 12))


def _hidden(graph: Graph, value: object) -> Graph:
    """Replace the hidden units by a chain of layers, written `8x8`; `0` is none."""
    sizes = re.split("[x×]", value) if isinstance(value, str) else value
    sizes = list(sizes) if isinstance(sizes, Iterable) else [sizes]
    old = {node.id for node in graph.hidden}
    ends = old | {node.id for node in graph.outputs}
    kept = tuple(node for node in graph.nodes if node.id not in old)
    links = [link for link in graph.links if link.target not in ends]
    if any(link.source in old for link in links):
        raise SettingError("These hidden layers are not a plain chain. Set each, as in h1.units=8.")
    like = graph.hidden[0].kind if old else Neurons()
    rebuilt = Graph(kept)
    feeding = [
        link.source for link in graph.links if link.target in ends and link.source not in old
    ]
    columns = [list(dict.fromkeys(feeding))]
    for size in sizes if sizes not in ([0], ["0"], [""]) else []:
        name = rebuilt.unused_name(Neurons.prefix)
        rebuilt = Graph((*rebuilt.nodes, Node(name, name, changed(like, units=size))))
        columns.append([name])
    columns.append([node.id for node in graph.outputs])
    links += [Link(a, b) for left, right in pairwise(columns) for b in right for a in left]
    nodes = sorted(rebuilt.nodes, key=lambda node: node.id in columns[-1])
    return replace(graph, nodes=tuple(nodes), links=tuple(links))


NETWORK_OPTIONS: dict[str, Callable[[Graph, object], Graph]] = {
    "hidden": _hidden,
    "activation": _activation,
    "keep": _keep,
    "dropout": _dropout,
}
