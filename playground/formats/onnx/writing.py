"""A network as an ONNX model: float32 `input` to `output`, for any number of examples."""

from collections.abc import Callable, Sequence
from functools import reduce
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import ArrayLike
from onnx import helper

from playground.arrays import PAPER_ZERO, Array, Shape
from playground.document.document import Document
from playground.engine.objective import loss_name
from playground.formats.layers import Layer, columns_of, layers_of, translation, unused
from playground.formats.onnx import notes
from playground.formats.onnx.prototypes import DOMAIN, functions_for
from playground.formats.onnx.serialising import serialised
from playground.formats.onnx.unfolding import WEIGHING, unfolding_filters
from playground.nn import layers as kinds
from playground.nn.activations import ACTIVATIONS, LEAK
from playground.tensor.windows import Window

OPSET, IR_VERSION = 17, 8  # old enough for the runtimes that people have installed
PRODUCER = "nn-playground"


class Writer:
    """Collects operators. Each method gives the name of the tensor that it made."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self.nodes: list[onnx.NodeProto] = []
        self.constants: dict[str, Array] = {}
        self.tensors: dict[Layer, str] = {}
        self._taken = {"input", "output"}
        self._scope, self._scopes = notes.SCOPE, {notes.SCOPE}
        self._preprocessing = {
            name: self.constant(values, name)
            for name, values in notes.preprocessing(document.data.schema).items()
        }
        self.prepared = self._prepared("input")

    def add(self, layer: Layer) -> None:
        """Operation, activation, switched-off units and dropout, as in the engine."""
        self._scope, node = unused(layer.name, self._scopes), layer.node
        tensor = translation(KIND_FORMS, layer, "ONNX")(self, layer, node.kind)
        if ACTIVATIONS[node.activation].joint and len(layer.shape) > 1:
            row = ACTIVATION_FORMS[node.activation](self, self.operator("Flatten", tensor))
            tensor = self.reshaped(row, layer.shape)
        else:
            tensor = ACTIVATION_FORMS[node.activation](self, tensor)
        if (switches := layer.switches) is not None:
            tensor = self.operator("Mul", tensor, self.constant(switches))
        if 0 < node.keep < 1:
            tensor = self.operator("Dropout", tensor, self.constant(1 - node.keep))
        if node.keep < 1 and not getattr(node.kind, "rescale", False):
            tensor = self.operator("Mul", tensor, self.constant(node.keep))
        self.tensors[layer] = tensor

    def operator(self, name: str, *inputs: str, **attributes: Any) -> str:
        output = unused(f"{self._scope}/{name}", self._taken)
        self.nodes.append(helper.make_node(name, inputs, [output], output, **attributes))
        return output

    def constant(self, value: ArrayLike, name: str = "constant", dtype: type = np.float32) -> str:
        name = unused(f"{self._scope}.{name}", self._taken)
        self.constants[name] = np.asarray(value, dtype)
        return name

    def integers(self, *values: int) -> str:
        return self.constant(values, dtype=np.int64)

    def blocks(self, layer: Layer) -> dict[str, Array]:
        return layer.blocks(self.document.answering_weights.vector)

    def weights(self, layer: Layer) -> list[str]:
        return [self.constant(block, name) for name, block in self.blocks(layer).items()]

    def heard(self, layer: Layer) -> list[str]:
        return [self.tensors[source] for source in layer.sources]

    def row(self, layers: Sequence[Layer]) -> str:
        """Some layers flattened and laid end to end."""
        rows = [
            self.operator("Flatten", self.tensors[each]) if each.shape[1:] else self.tensors[each]
            for each in layers
        ]
        return self.operator("Concat", *rows, axis=1) if rows[1:] else rows[0]

    def reshaped(self, tensor: str, shape: Shape) -> str:
        return self.operator("Reshape", tensor, self.integers(-1, *shape))

    def in_user_units(self, tensor: str) -> str:
        self._scope = notes.SCOPE
        return self._with(self._with(tensor, "Mul", "target_deviations"), "Add", "target_means")

    def _prepared(self, tensor: str) -> str:
        if blanks := self._preprocessing.get("blanks"):
            tensor = self.operator("Where", self.operator("IsNaN", tensor), blanks, tensor)
        return self._with(self._with(tensor, "Sub", "input_means"), "Div", "input_deviations")

    def _with(self, tensor: str, operator: str, constant: str) -> str:
        """A step of the preprocessing, if it has that step."""
        operand = self._preprocessing.get(constant)
        return self.operator(operator, tensor, operand) if operand else tensor


def files(document: Document, path: Path) -> dict[Path, memoryview]:
    return {path: serialised(*_model_of(document))}


def _model_of(document: Document) -> tuple[onnx.ModelProto, dict[str, Array]]:
    """The model, and apart from it its constants."""
    writer, layers, schema = Writer(document), layers_of(document), document.data.schema
    for layer in layers:
        writer.add(layer)
    last = writer.in_user_units(writer.row([layer for layer in layers if layer.output]))
    graph = helper.make_graph(
        [*writer.nodes, helper.make_node("Identity", [last], ["output"], "output")],
        document.title or "Untitled",
        [_batch("input", schema.shape)],
        [_batch("output", (document.plan.output_size,))],
    )
    functions = functions_for(writer.nodes)
    own = [helper.make_opsetid(DOMAIN, 1)] if functions else []
    model = helper.make_model(
        graph,
        opset_imports=[helper.make_opsetid("", OPSET), *own],
        functions=functions,
        ir_version=IR_VERSION,
        producer_name=PRODUCER,
        doc_string=document.description,
    )
    notes.annotate(model, schema, loss_name(document.plan, document.settings.loss))
    return model, writer.constants


def _batch(name: str, shape: Shape) -> onnx.ValueInfoProto:
    return helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, ["N", *shape])


def _input(writer: Writer, layer: Layer, kind: kinds.Input) -> str:
    tensor, whole, columns = writer.prepared, writer.document.data.schema, columns_of(*layer.nodes)
    if layer.shape != whole.shape:
        if whole.pictures:
            tensor = writer.operator("Flatten", tensor)
        if layer.size < whole.size:
            limits = (writer.integers(each) for each in (columns.start, columns.stop, 1))
            tensor = writer.operator("Slice", tensor, *limits)
        if layer.shape[1:]:
            tensor = writer.reshaped(tensor, layer.shape)
    return tensor


def _neurons(writer: Writer, layer: Layer, kind: kinds.Neurons) -> str:
    # A column for each unit, as the weights lie here: turning a large matrix is slow.
    blocks = [writer.constant(block.T, name) for name, block in writer.blocks(layer).items()]
    return writer.operator("Gemm", writer.row(layer.sources), *blocks)


def _convolution(writer: Writer, layer: Layer, kind: kinds.Convolution) -> str:
    inputs = *writer.heard(layer), *writer.weights(layer)
    return writer.operator("Conv", *inputs, group=kind.groups, **_sliding(kind.window))


def _locally_connected(writer: Writer, layer: Layer, kind: kinds.LocallyConnected) -> str:
    channels, blocks = layer.sources[0].shape[0], writer.blocks(layer)
    filters = writer.constant(unfolding_filters(channels, kind.size))
    window = _sliding(kind.window)
    patches = writer.operator("Conv", *writer.heard(layer), filters, group=channels, **window)
    weights = writer.constant(blocks["weight"].reshape(*layer.shape, -1), "weight")
    sums = writer.operator("Einsum", patches, weights, equation=WEIGHING)
    return writer.operator("Add", sums, writer.constant(blocks["bias"], "bias"))


def _response_norm(writer: Writer, layer: Layer, kind: kinds.ResponseNorm) -> str:
    given = {"alpha": kind.alpha, "beta": kind.beta, "bias": kind.offset}
    numbers = {name: max(float(value), 1e-30) for name, value in given.items()}  # 0 is refused
    return writer.operator("LRN", *writer.heard(layer), size=kind.size, **numbers)


def _pooling(writer: Writer, layer: Layer, kind: kinds.Pooling) -> str:
    maps, window = writer.heard(layer), _sliding(kind.window)
    if kind.method == "max":
        return writer.operator("MaxPool", *maps, **window)
    return writer.operator("AveragePool", *maps, count_include_pad=1, **window)


def _global_pooling(writer: Writer, layer: Layer, kind: kinds.GlobalPooling) -> str:
    (maps,) = writer.heard(layer)
    if len(layer.sources[0].shape) == 1:
        return maps
    return writer.operator("Flatten", writer.operator("GlobalAveragePool", maps))


def _batch_norm(writer: Writer, layer: Layer, kind: kinds.BatchNorm) -> str:
    inputs = *writer.heard(layer), *writer.weights(layer)
    return writer.operator("BatchNormalization", *inputs, epsilon=float(kind.epsilon))


def _add(writer: Writer, layer: Layer, kind: kinds.Add | kinds.Dropout) -> str:
    return reduce(lambda total, more: writer.operator("Add", total, more), writer.heard(layer))


def _concatenate(writer: Writer, layer: Layer, kind: kinds.Concatenate) -> str:
    return writer.operator("Concat", *writer.heard(layer), axis=1)


def _feature(writer: Writer, layer: Layer, kind: kinds.Feature) -> str:
    heard = writer.heard(layer)
    if kind.function == "sine":
        return writer.operator("Sin", *heard)
    return writer.operator("Mul", heard[0], heard[-1])


def _radial_basis(writer: Writer, layer: Layer, kind: kinds.RadialBasis) -> str:
    centres, widths = writer.blocks(layer).values()
    blocks = writer.constant(centres, "centres"), writer.constant(widths * kind.spread, "widths")
    return writer.operator("RadialBasis", writer.row(layer.sources), *blocks, domain=DOMAIN)


def _kohonen(writer: Writer, layer: Layer, kind: kinds.KohonenMap) -> str:
    inputs = writer.row(layer.sources), writer.constant(writer.blocks(layer)["prototypes"])
    return writer.operator("KohonenMap", *inputs, domain=DOMAIN, rows=kind.rows)


def _sliding(window: Window) -> dict[str, list[int]]:
    size, stride, padding, overhang, _ = window
    pads = [padding] * 2 + [padding + overhang] * 2
    return {"kernel_shape": [size] * 2, "strides": [stride] * 2, "pads": pads}


def _threshold(writer: Writer, sums: str, low: int) -> str:
    zero = writer.constant(-PAPER_ZERO[np.dtype("float32")])
    fires = writer.operator("GreaterOrEqual", sums, zero)
    return writer.operator("Where", fires, writer.constant(1), writer.constant(low))


KIND_FORMS: dict[str, Callable[[Writer, Layer, Any], str]] = {
    "input": _input,
    "neurons": _neurons,
    "convolution": _convolution,
    "locally_connected": _locally_connected,
    "response_norm": _response_norm,
    "pooling": _pooling,
    "global_pooling": _global_pooling,
    "dropout": _add,
    "batch_norm": _batch_norm,
    "add": _add,
    "concatenate": _concatenate,
    "feature": _feature,
    "radial_basis": _radial_basis,
    "kohonen": _kohonen,
}

ACTIVATION_FORMS: dict[str, Callable[[Writer, str], str]] = {
    "step": lambda writer, sums: _threshold(writer, sums, 0),
    "sign": lambda writer, sums: _threshold(writer, sums, -1),
    "identity": lambda writer, sums: sums,
    "sigmoid": lambda writer, sums: writer.operator("Sigmoid", sums),
    "tanh": lambda writer, sums: writer.operator("Tanh", sums),
    "hard_tanh": lambda writer, sums: writer.operator("Clip", sums, *map(writer.constant, (-1, 1))),
    "relu": lambda writer, sums: writer.operator("Relu", sums),
    "leaky_relu": lambda writer, sums: writer.operator("LeakyRelu", sums, alpha=LEAK),
    "softmax": lambda writer, sums: writer.operator("Softmax", sums, axis=1),
    "log_softmax": lambda writer, sums: writer.operator("LogSoftmax", sums, axis=1),
}
