"""A graph that grows operator by operator.

ONNX has an operator for every step, where a node here is an operation, a bias and an activation
in one. So a step joins the node before it whenever nothing else has read that node's result.
"""

from collections.abc import Sequence
from math import prod
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace
from numpy.typing import ArrayLike

from playground.arrays import Array, Shape
from playground.errors import PlaygroundError
from playground.fields import checked
from playground.formats.layers import unused
from playground.graph.checks import MOST_NODES
from playground.graph.model import Graph, Link, Node, WeightRef
from playground.nn import layers as kinds
from playground.nn.activations import ACTIVATIONS

MOST_FLATTENED = 4_096  # values; flattening outside a layer costs a matrix of this size squared


class Unsupported(PlaygroundError):
    """An operator is used in a way that no node can follow. The message follows its name."""


class Signal(NamedTuple):
    """A tensor that depends on the input: the values of some nodes, laid end to end."""

    nodes: tuple[str, ...]
    shape: Shape  # of one example, as ONNX sees it; the nodes may hold it in another
    private: bool = True  # only one operator reads it, which may therefore change the nodes


class Sketch:
    def __init__(self) -> None:
        self.nodes: dict[str, Node] = {}
        self.shapes: dict[str, Shape] = {}
        self.sources: dict[str, list[str]] = {}
        self.blocks: dict[str, Array] = {}
        self.frozen: list[str] = []
        self._taken = {"bias"}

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
        kind = checked(kind)
        number = 1 + sum(node.kind.prefix == kind.prefix for node in self.nodes.values())
        node_id = f"{kind.prefix}{number}"
        self.shapes[node_id] = kind.output_shape([self.shapes[source] for source in sources])
        self.nodes[node_id] = Node(node_id, unused(name or node_id, self._taken), kind)
        self.sources[node_id] = sources
        for block in kind.parameters([self.shapes[source] for source in sources]):
            values = np.asarray(blocks.get(block.name, block.fill))
            self.blocks[f"{node_id}.{block.name}"] = np.broadcast_to(values, block.shape)
        return Signal((node_id,), self.shapes[node_id])

    def dense(self, signal: Signal, matrix: Array, name: str = "") -> Signal:
        """A layer without biases. The matrix has a row for each value of the signal."""
        rows, units = matrix.shape
        if rows != prod(signal.shape):
            raise Unsupported(f"weighs {rows:,} of the {prod(signal.shape):,} values at a time.")
        layer = self.add(kinds.Neurons(units, "identity", bias=False), signal.nodes, name)
        (node_id,) = layer.nodes
        for source in self.sources[node_id]:
            block, matrix = np.split(matrix, [prod(self.shapes[source])])
            self.blocks[f"{source}->{node_id}"] = block.reshape(*self.shapes[source], units)
        return layer

    def one(self, signal: Signal, shape: Shape | None = None) -> str:
        """One node that holds the whole signal, in a given shape if that matters."""
        node_id = signal.nodes[0]
        if signal.nodes[1:]:
            parts = signal.nodes
            if len({self.shapes[part][1:] for part in parts}) > 1:
                parts = tuple(self._reshaped(part, (prod(self.shapes[part]),)) for part in parts)
            (node_id,) = self.add(kinds.Concatenate(), parts).nodes
        return node_id if shape is None else self._reshaped(node_id, shape)

    def by_channel(self, signal: Signal) -> str:
        """One node whose units or maps are the signal's first axis."""
        node_id = self.one(signal)
        if self.shapes[node_id][:1] == signal.shape[:1]:
            return node_id
        return self._reshaped(node_id, signal.shape or (1,))

    def changeable(self, signal: Signal) -> Node | None:
        """The signal's node, if a further step may become part of it."""
        node = self.nodes[signal.nodes[0]]
        return node if signal.private and not signal.nodes[1:] and not node.off else None

    def change(self, node: Node, **settings: object) -> None:
        self.nodes[node.id] = replace(node, kind=replace(node.kind, **settings))

    def activated(self, signal: Signal, activation: str) -> Signal:
        node = self.changeable(signal)
        able: tuple[type, ...] = (kinds.Neurons, kinds.Add)
        if not ACTIVATIONS[activation].joint:
            able += (kinds.Convolution, kinds.LocallyConnected, kinds.BatchNorm)
        if node and isinstance(node.kind, able) and node.activation == "identity":
            self.change(node, activation=activation)
            return signal
        name = unused(activation, set(self._taken))
        return self.add(kinds.Add(activation), [self.one(signal)], name)._replace(
            shape=signal.shape
        )

    def shifted(self, signal: Signal, amounts: ArrayLike) -> Signal:
        """Add a constant: as biases where the node can have some."""
        node = self.changeable(signal)
        if node and isinstance(node.kind, kinds.LocallyConnected) and node.activation == "identity":
            cells = np.broadcast_to(amounts, (1, *signal.shape)).reshape(self.shapes[node.id])
            self.blocks[node.key("bias")] = self.blocks[node.key("bias")] + cells
            return signal
        signal, node, amounts = self._with_constant(signal, amounts)
        linear = node is not None and node.activation == "identity"
        if node and linear and isinstance(node.kind, kinds.Neurons | kinds.Convolution):
            self.change(node, bias=True)
            self.blocks[node.key("bias")] = self.blocks.get(node.key("bias"), 0) + amounts
        elif node and linear and isinstance(node.kind, kinds.BatchNorm):
            self.blocks[node.key("shift")] = self.blocks[node.key("shift")] + amounts
        else:
            return self._scaling(signal, mean=-amounts)
        return signal

    def scaled(self, signal: Signal, factors: ArrayLike) -> Signal:
        """Multiply by a constant. That is also how dropout and switched-off units are written."""
        signal, node, factors = self._with_constant(signal, factors)
        if node is None:
            return self._scaling(signal, scale=factors)
        if np.isin(factors, (0, 1)).all():
            self.nodes[node.id] = replace(node, off=tuple(np.flatnonzero(factors == 0).tolist()))
        elif getattr(node.kind, "rescale", False) and np.allclose(factors, node.keep, 0, 1e-7):
            self.change(node, rescale=False)
        elif isinstance(node.kind, kinds.BatchNorm) and node.activation == "identity":
            for key in map(node.key, ("scale", "shift")):
                self.blocks[key] = self.blocks[key] * factors
        else:
            return self._scaling(signal, scale=factors)
        return signal

    def graph(self, ends: Sequence[str]) -> Graph:
        """The finished graph, with these nodes' values as its outputs and nothing to spare."""
        heard = {source for sources in self.sources.values() for source in sources}
        outputs: list[str] = []
        for end in ends:
            unfit = isinstance(self.nodes[end].kind, kinds.Input | kinds.Dropout)
            if unfit or end in heard or ends.count(end) > 1:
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
            tuple(
                WeightRef(key) for key in self.frozen if key.split(">")[-1].split(".")[0] in used
            ),
        )

    def _with_constant(
        self, signal: Signal, constant: ArrayLike
    ) -> tuple[Signal, Node | None, Array]:
        """The signal as one node, that node if it may change, and a constant for each channel."""
        cells = np.broadcast_to(constant, (1, *signal.shape)).astype(float)
        node_id = self.one(signal)
        by_channel = cells.reshape(self.shapes[node_id][0], -1)
        if (by_channel != by_channel[:, :1]).any():
            node_id, by_channel = self._reshaped(node_id, (cells.size,)), cells.reshape(-1, 1)
        signal = signal._replace(nodes=(node_id,))
        return signal, self.changeable(signal), by_channel[:, 0]

    def _scaling(self, signal: Signal, **blocks: Array) -> Signal:
        """A frozen batch norm of variance 1, which is simply (x - mean) × scale + shift."""
        scaling = self.add(kinds.BatchNorm(epsilon=1e-12), signal.nodes, "scaling", **blocks)
        self.frozen += [f"{scaling.nodes[0]}.{block}" for block in ("scale", "shift")]
        return scaling._replace(shape=signal.shape)

    def _reshaped(self, node_id: str, shape: Shape) -> str:
        kind, size = self.nodes[node_id].kind, prod(shape)
        if self.shapes[node_id] == shape:
            return node_id
        if isinstance(kind, kinds.Input):
            return self.add(replace(kind, shape=shape), []).nodes[0]
        if len(shape) > 1 or size > MOST_FLATTENED:
            before, after = kinds.shape_text(self.shapes[node_id]), kinds.shape_text(shape)
            raise Unsupported(f"needs {before} values rearranged as {after}, which no node does.")
        (flat,) = self.dense(Signal((node_id,), shape), np.eye(size), "flatten").nodes
        self.frozen.append(f"{node_id}->{flat}")
        return flat
