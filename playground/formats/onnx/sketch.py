"""A graph that grows operator by operator.

ONNX has an operator for every step, where a node here is an operation, a bias and an activation
in one. So a step joins the node before it whenever nothing else has read that node's result.
"""

from collections import Counter
from collections.abc import Sequence
from itertools import accumulate, permutations, product
from math import prod
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace
from numpy.typing import ArrayLike

from playground.arrays import Array, Shape
from playground.engine.plan import MOST_ACTIVATIONS
from playground.errors import PlaygroundError
from playground.fields import checked, fields_of
from playground.formats.layers import unused
from playground.graph.checks import MOST_NODES
from playground.graph.model import Graph, Link, Node, WeightRef
from playground.nn import layers as kinds
from playground.nn.layers.rearranging import ORDERS

MOST_PICKED = 4_096**2  # weights of a matrix that only picks values out


class Unsupported(PlaygroundError):
    """An operator is used in a way that no node can follow. The message follows its name."""


class Signal(NamedTuple):
    """A tensor that depends on the input.

    `cells` is one example as ONNX sees it. Each holds the place of its value among those of the
    nodes, laid end to end. So transposing or reshaping moves only these numbers, and adds no node.
    """

    nodes: tuple[str, ...]
    cells: Array
    private: bool = True  # only one operator reads it, which may therefore change the nodes

    @property
    def shape(self) -> Shape:
        return self.cells.shape

    def reshape(self, *shape: int) -> "Signal":
        return self._replace(cells=self.cells.reshape(shape))

    def transpose(self, *axes: int) -> "Signal":
        return self._replace(cells=self.cells.transpose(axes))

    def shared(self) -> "Signal":
        return self._replace(private=False)


def numbered(shape: Shape) -> Array:
    return np.arange(prod(shape)).reshape(shape)


class Sketch:
    def __init__(self) -> None:
        self.nodes: dict[str, Node] = {}
        self.shapes: dict[str, Shape] = {}
        self.sources: dict[str, list[str]] = {}
        self.blocks: dict[str, Array] = {}
        self._frozen: list[WeightRef] = []
        self._taken, self._counts = {"bias"}, Counter[str]()

    def add(
        self, kind: kinds.Layer, sources: Sequence[str], name: str = "", /, **blocks: ArrayLike
    ) -> Signal:
        """A new node, with its own blocks of weights."""
        # Two nodes have one link at most, so x + x passes one x through a node of its own.
        sources = [
            self.add(kinds.Add(), [source]).nodes[0] if source in sources[:index] else source
            for index, source in enumerate(sources)
        ]
        if len(self.nodes) >= MOST_NODES:
            raise Unsupported(f"is one too many: a network can have {MOST_NODES:,} nodes.")
        kind, shapes = checked(kind), [self.shapes[source] for source in sources]
        self._counts[kind.prefix] += 1
        node_id = f"{kind.prefix}{self._counts[kind.prefix]}"
        self.shapes[node_id], self.sources[node_id] = kind.output_shape(shapes), sources
        self.nodes[node_id] = Node(node_id, unused(name or node_id, self._taken), kind)
        if prod(self.shapes[node_id]) > MOST_ACTIVATIONS:
            raise Unsupported(f"makes more than {MOST_ACTIVATIONS:,} values.")
        for block in () if isinstance(kind, kinds.Neurons) else kind.parameters(shapes):
            values = np.asarray(blocks.get(block.name, block.fill))
            self.blocks[f"{node_id}.{block.name}"] = np.broadcast_to(values, block.shape)
        return Signal((node_id,), numbered(self.shapes[node_id]))

    def cellwise(self, kind: kinds.Layer, *signals: Signal, name: str = "") -> Signal:
        """A node that works cell by cell. The others are arranged as the first is."""
        if len({signal.shape for signal in signals}) > 1:
            raise Unsupported("combines signals of different shapes (broadcasting).")
        first = self.one(signals[0])
        others = [
            self.arranged(other._replace(cells=self._as_held(first, other.cells)))
            for other in signals[1:]
        ]
        return self.add(kind, [*first.nodes, *others], name)._replace(cells=first.cells)

    def dense(self, signal: Signal, matrix: Array, name: str = "") -> Signal:
        """A layer without biases. The matrix has a row for each cell of the signal."""
        rows, units = matrix.shape
        if rows != signal.cells.size:
            raise Unsupported(f"weighs {rows:,} of the {signal.cells.size:,} values at a time.")
        if not self.in_order(signal):
            given, matrix = matrix, np.zeros((self.size(signal), units), matrix.dtype)
            matrix[signal.cells.ravel()] = given
        layer = self.add(kinds.Neurons(units, "identity", bias=False), signal.nodes, name)
        (node_id,) = layer.nodes
        for source in self.sources[node_id]:
            block, matrix = np.split(matrix, [prod(self.shapes[source])])
            self.blocks[f"{source}->{node_id}"] = block.reshape(*self.shapes[source], units)
        return layer

    def joined(self, signals: Sequence[Signal], axis: int) -> Signal:
        """A layer can hear several nodes directly, so this takes no node."""
        starts = accumulate(map(self.size, signals), initial=0)
        parts = [signal.cells + start for signal, start in zip(signals, starts, strict=False)]
        nodes = tuple(node for signal in signals for node in signal.nodes)
        return Signal(nodes, np.concatenate(parts, axis), private=False)

    def size(self, signal: Signal) -> int:
        """How many values its nodes hold, of which it may be only some."""
        return sum(prod(self.shapes[node_id]) for node_id in signal.nodes)

    def in_order(self, signal: Signal) -> bool:
        return np.array_equal(signal.cells.ravel(), np.arange(self.size(signal)))

    def one(self, signal: Signal) -> Signal:
        """The same signal as all the values of one node, in any order."""
        if signal.cells.size < self.size(signal):
            return self._picked(signal)
        if not (parts := signal.nodes)[1:]:
            return signal
        if len({self.shapes[part][1:] for part in parts}) > 1:
            rows = (Signal((part,), numbered(self.shapes[part]).ravel()) for part in parts)
            parts = tuple(map(self.arranged, rows))
        return self.add(kinds.Concatenate(), parts)._replace(cells=signal.cells)

    def arranged(self, signal: Signal) -> str:
        """A node that holds a row, or maps, in just the signal's shape and order."""
        if not self.in_order(signal := self.one(signal)):
            signal = self._transposed(signal)
        node, shape = self.nodes[signal.nodes[0]], signal.shape
        if self.shapes[node.id] == shape:
            return node.id
        height, width = shape[1:] or (0, 0)
        return self.add(kinds.Rearrange(height, width, flatten=not height), [node.id]).nodes[0]

    def end_to_end(self, signal: Signal) -> tuple[str, ...]:
        """Nodes whose values, one after another, are the signal's."""
        return signal.nodes if self.in_order(signal) else (self.arranged(signal.reshape(-1)),)

    def changeable(self, signal: Signal) -> Node | None:
        """The signal's node, if a further step may become part of it."""
        node = self.nodes[signal.nodes[0]]
        whole = not signal.nodes[1:] and signal.cells.size == self.size(signal)
        return node if signal.private and whole and not node.off else None

    def change(self, node: Node, **settings: object) -> None:
        self.nodes[node.id] = replace(node, kind=replace(node.kind, **settings))

    def activated(self, signal: Signal, activation: str) -> Signal:
        node = self.changeable(signal)
        free = node and getattr(node.kind, "activation", None) == "identity"
        if node and free and activation in fields_of(type(node.kind))["activation"].choices:
            self.change(node, activation=activation)
            return signal
        return self.cellwise(kinds.Add(activation), signal, name=activation)

    def shifted(self, signal: Signal, amounts: ArrayLike) -> Signal:
        """Add a constant: as biases where the node can have some."""
        node = self.changeable(signal := self.one(signal))
        amounts = self._as_held(signal, np.asarray(amounts, float))
        if node and node.activation == "identity":
            if hasattr(node.kind, "bias") and not node.kind.bias:
                self.change(node, bias=True)
                self.blocks[node.key("bias")] = np.zeros(len(amounts))
            for key in map(node.key, ("bias", "shift")):
                if (more := self._for_block(key, amounts)) is not None:
                    self.blocks[key] = self.blocks[key] + more
                    return signal
        return self._scaling(signal, "shift", amounts)

    def scaled(self, signal: Signal, factors: ArrayLike) -> Signal:
        """Multiply by a constant. That is also how dropout and switched-off units are written."""
        if (node := self.changeable(signal := self.one(signal))) is None:
            return self._scaling(signal, "scale", self._as_held(signal, np.asarray(factors, float)))
        factors = self._as_held(signal, np.asarray(factors, float))
        switches = _shared(factors, factors.shape[:1])
        of_scales = self._for_block(node.key("scale"), factors)
        if switches is not None and np.isin(switches, (0, 1)).all():
            self.nodes[node.id] = replace(node, off=tuple(np.flatnonzero(switches == 0).tolist()))
        elif getattr(node.kind, "rescale", False) and np.allclose(factors, node.keep, 0, 1e-7):
            self.change(node, rescale=False)
        elif of_scales is not None and node.activation == "identity":
            for key in map(node.key, ("scale", "shift")):
                self.blocks[key] = self.blocks[key] * of_scales
        else:
            return self._scaling(signal, "scale", factors)
        return signal

    def graph(self, results: Sequence[Signal]) -> Graph:
        """The finished graph, with these signals as its outputs and nothing to spare."""
        ends = [node_id for result in results for node_id in self.end_to_end(result)]
        feeding = {source for sources in self.sources.values() for source in sources}
        outputs: list[str] = []
        for end in ends:
            unfit = isinstance(self.nodes[end].kind, kinds.Input | kinds.Dropout)
            if unfit or end in feeding or ends.count(end) > 1:
                (end,) = self.add(kinds.Add(), [end]).nodes
            outputs.append(end)
        if not outputs[1:] and (last := self.nodes[outputs[0]]).name == last.id:
            self.nodes[last.id] = replace(last, name=unused("y", self._taken))
        links = [Link(source, target) for target in self.nodes for source in self.sources[target]]
        used = Graph(tuple(self.nodes.values()), tuple(links)).upstream(outputs)
        nodes = [node for node in self.nodes.values() if node.id in used and node.id not in outputs]
        return Graph(
            (*nodes, *(replace(self.nodes[end], output=True) for end in outputs)),
            tuple(link for link in links if link.target in used),
            tuple(block for block in self._frozen if block.node in used),
        )

    def _as_held(self, signal: Signal, values: Array) -> Array:
        """A number for each cell of a signal, in the shape and order of its one node."""
        held = np.empty(signal.cells.size, values.dtype)
        held[signal.cells] = np.broadcast_to(values, (1, *signal.shape))[0]
        return held.reshape(self.shapes[signal.nodes[0]])

    def _for_block(self, key: str, values: Array) -> Array | None:
        return _shared(values, self.blocks[key].shape) if key in self.blocks else None

    def _scaling(self, signal: Signal, block: str, values: Array) -> Signal:
        """A fixed batch norm of mean 0 and variance 1, which is simply x × scale + shift."""
        (source,), by_channel = signal.nodes, _shared(values, values.shape[:1])
        if by_channel is None:
            source, by_channel = self.arranged(Signal((source,), np.arange(values.size))), values
        kind = kinds.BatchNorm(epsilon=1e-12, fixed=True)
        scaling = self.add(kind, [source], "scaling", **{block: by_channel.ravel()})
        return scaling._replace(cells=signal.cells)

    def _transposed(self, signal: Signal) -> Signal:
        """The same signal from a node that holds it in order."""
        shapes = self.shapes[signal.nodes[0]], *permutations(signal.shape)
        for shape, order in product([each for each in shapes if len(each) == 3], ORDERS):
            turned = numbered(shape).transpose(*map("chw".index, order))
            if np.array_equal(turned.ravel(), signal.cells.ravel()):
                kind = kinds.Rearrange(shape[1], shape[2], order, flatten=len(signal.shape) == 1)
                return self.add(kind, signal.nodes).reshape(*signal.shape)
        return self._picked(signal)

    def _picked(self, signal: Signal) -> Signal:
        """Any choice and order of values is a product with a frozen matrix of 0s and 1s."""
        if signal.cells.size * self.size(signal) > MOST_PICKED:
            raise Unsupported("needs its values cut or shuffled in a way that no node does.")
        layer = self.dense(signal, np.eye(signal.cells.size, dtype=np.float32), "pick")
        (node_id,) = layer.nodes
        self._frozen += [WeightRef(f"{source}->{node_id}") for source in self.sources[node_id]]
        return layer.reshape(*signal.shape)


def _shared(values: Array, shape: Shape) -> Array | None:
    """A number for each cell as a smaller block, if the cells that would share one are equal."""
    corner = values[*map(slice, (*shape, 1, 1)[: values.ndim])]
    return corner.reshape(shape) if (values == corner).all() else None
