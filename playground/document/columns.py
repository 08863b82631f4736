"""Each input, and its weights, stays with its column as a table's columns come, go and move."""

from collections.abc import Hashable, Iterator, Sequence
from itertools import groupby
from math import prod

from msgspec.structs import replace

from playground.data.dataset import Schema
from playground.data.sources import Source, Tabular
from playground.document.document import Document
from playground.document.edits import with_graph
from playground.document.moving_weights import Move, with_frozen_among, with_moved_weights
from playground.engine.plan import Plan, plan_of
from playground.graph.model import Cell, Graph, Link, Node, WeightRef
from playground.nn.layers import Feature, Input, Neurons

MOST_SINGLE_INPUTS = 8  # more columns than this enter through one input layer

Labels = dict[str, Sequence[Hashable]]  # for each node, what each of its values stands for


def input_places(document: Document, new: Source) -> dict[int, int]:
    """For each input that the new table still has, its place before and now."""
    old = document.data
    if old.schema.pictures or not isinstance(new, Tabular):
        return {}
    if document.pristine and max(old.schema.size, new.schema.size) > MOST_SINGLE_INPUTS:
        return {}  # an input layer with nothing to lose is made anew
    before, after = old.schema.tabulated(), new.schema
    old_names = old.sheet.names if isinstance(old, Tabular) else before.input_names
    renamed = len(before.features) == len(after.features) and all(
        was == now
        or (
            replace(was, name=now.name) == now
            and was.name not in new.sheet.names
            and now.name not in old_names
        )
        for was, now in zip(before.features, after.features, strict=True)
    )
    if renamed:
        return {place: place for place in range(after.size)}
    return _new_places(before.input_names, after.input_names)


def with_inputs_moved(document: Document, places: dict[int, int], old_size: int) -> Document:
    """The document has its new data already. A new input starts with weights of 0."""
    size = document.data.schema.size
    if size == old_size and places == {place: place for place in range(size)}:
        return document
    graph = _graph_for(document.graph, places, old_size, size)
    before = _labels(document.plan, [places.get(place, -1) for place in range(old_size)])
    after = _labels(plan_of(graph), range(size))
    rows = {node: _new_places(before.get(node, ()), labels) for node, labels in after.items()}
    graph = _with_cells_moved(graph, {n: r for n, r in rows.items() if before.get(n) != after[n]})
    if document.pristine:
        return with_graph(document, graph)
    return with_moved_weights(document, graph, [*_moves(document.plan, graph, before, after)])


def output_moves(document: Document, graph: Graph, before: Schema) -> Iterator[Move]:
    """Each unit of the output layer stays with its target or its class in the same way."""
    if document.pristine or len(graph.outputs) != 1:
        return
    old, after = document.plan.slots, document.data.schema
    for key, slot in plan_of(graph).slots.items():
        if slot.node == graph.outputs[0].id and key in old:
            # A single unit for two classes speaks for the second.
            was = (before.classes or before.target_names)[-old[key].shape[-1] :]
            units = _new_places(was, (after.classes or after.target_names)[-slot.shape[-1] :])
            same_inputs = old[key].shape[:-1] == slot.shape[:-1]
            moved = any(source != target for source, target in units.items())
            if isinstance(graph[slot.node].kind, Neurons) and same_inputs and moved:
                yield Move("", key)
                yield Move(key, key, (..., [*units]), (..., [*units.values()]))


def _graph_for(graph: Graph, places: dict[int, int], old_size: int, size: int) -> Graph:
    nodes, read = dict(graph.by_id), set[int]()
    for node in graph.inputs:
        assert isinstance(node.kind, Input)
        old = range(node.kind.column - 1, node.kind.column - 1 + prod(node.kind.shape))
        new = [places[place] for place in old if place in places]
        if len(old) == old_size > 1:  # a layer for all columns stays one
            new = [0, size - 1]
        if not new:
            del nodes[node.id]
            continue
        read.update(span := range(min(new), max(new) + 1))
        off = (places.get(old.start + unit, -1) - span.start for unit in node.off)
        nodes[node.id] = replace(node, kind=_input(span), off=tuple(n for n in off if n >= 0))
    for node in graph.nodes:  # a square or a product goes with its column
        if isinstance(node.kind, Feature) and not graph.upstream([node.id]) <= nodes.keys():
            del nodes[node.id]
    spans = [*_spans(sorted(set(range(size)) - set(places.values()) - read))]
    names = graph.new_names([Input.prefix] * len(spans))
    added = [Node(name, name, _input(span)) for name, span in zip(names, spans, strict=True)]
    fed = dict.fromkeys(link.target for node in graph.inputs for link in graph.links_from[node.id])
    fed_by_all = [each for each in fed if graph[each].kind.most_sources is None]
    links = [link for link in graph.links if link.source in nodes and link.target in nodes]
    links += [Link(node.id, target) for target in fed_by_all for node in added]
    ordered = sorted(
        [*nodes.values(), *added],
        key=lambda node: node.kind.column if isinstance(node.kind, Input) else size + 1,
    )
    return with_frozen_among(replace(graph, nodes=tuple(ordered), links=tuple(links)), graph.frozen)


def _input(span: range) -> Input:
    return Input((len(span),), span.start + 1)


def _spans(places: list[int]) -> Iterator[range]:
    """A node for each place, or one for a long run of them."""
    for _, run in groupby(enumerate(places), lambda pair: pair[1] - pair[0]):
        span = [place for _, place in run]
        if len(span) > MOST_SINGLE_INPUTS:
            yield range(span[0], span[-1] + 1)
        else:
            yield from (range(place, place + 1) for place in span)


def _labels(plan: Plan, columns: Sequence[int]) -> Labels:
    """An input's value stands for its column, also after joining, dropout or normalising."""
    labels: Labels = {}
    for node_id, shape in plan.shapes.items():  # sources come first
        kind, size = plan.graph[node_id].kind, prod(shape)
        given = _received(plan.graph, node_id, labels)
        if isinstance(kind, Input):
            labels[node_id] = [*columns[kind.column - 1 :][:size]]
        elif len(given) == size and not (hasattr(kind, "units") or isinstance(kind, Feature)):
            labels[node_id] = given
        else:
            labels[node_id] = [(node_id, unit) for unit in range(size)]
    return labels


def _received(graph: Graph, node_id: str, labels: Labels) -> list[Hashable]:
    return [each for link in graph.links_into[node_id] for each in labels.get(link.source, ())]


def _new_places(before: Sequence[Hashable], after: Sequence[Hashable]) -> dict[int, int]:
    """For each label that both have, its place before and after."""
    places = {label: place for place, label in enumerate(after)}
    return {place: places[label] for place, label in enumerate(before) if label in places}


def _with_cells_moved(graph: Graph, rows: dict[str, dict[int, int]]) -> Graph:
    """Weights that are cut or frozen are known by their row, which moves with their source's."""

    def moved(key: str, cell: Cell) -> list[Cell]:
        if not cell or (own := rows.get(key.partition("->")[0])) is None:
            return [cell]
        return [(own[cell[0]], *cell[1:])] if cell[0] in own else []

    links = (
        replace(link, absent=tuple(new for old in link.absent for new in moved(link.key, old)))
        for link in graph.links
    )
    frozen = (WeightRef(key, new) for key, old in graph.frozen for new in moved(key, old))
    return replace(graph, links=tuple(links), frozen=tuple(frozen))


def _moves(old: Plan, graph: Graph, before: Labels, after: Labels) -> Iterator[Move]:
    for key, slot in plan_of(graph).slots.items():
        node = graph[slot.node]
        if isinstance(node.kind, Neurons):  # a link's block has a row for each value of its source
            source = key.partition("->")[0]
            was, now = before.get(source, ()), after.get(source, ())
        else:  # other blocks have a column for each value that their node receives
            was, now = _received(old.graph, node.id, before), _received(graph, node.id, after)
        known = key in old.slots
        if isinstance(node.kind, Neurons) and (was != now or not known):
            yield Move("", key)
        if known and was != now and (rows := _new_places(was, now)):
            parts = [*rows], [*rows.values()]
            if isinstance(node.kind, Neurons):
                yield Move(key, key, parts[:1], parts[1:])
            elif (old.slots[key].shape[-1], slot.shape[-1]) == (len(was), len(now)):
                yield Move(key, key, (..., parts[0]), (..., parts[1]))
