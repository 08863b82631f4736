"""scikit-learn's models, which give a label beside the chances and have operators of their own."""

from collections.abc import Callable, Iterator

import numpy as np
import onnx
from msgspec.structs import replace

from playground.formats.onnx.call import FLOATS, Call, attribute
from playground.formats.onnx.sketch import Signal, Unsupported
from playground.graph.model import WeightRef
from playground.nn.layers import Neurons

DOMAIN = "ai.onnx.ml"
LABELS = ("classlabels_strings", "classlabels_int64s", "classlabels_ints")
ENDINGS = {"NONE": "identity", "SOFTMAX": "softmax", "LOGISTIC": "sigmoid"}


def numeric_outputs(graph: onnx.GraphProto) -> list[str]:
    """A label beside them is left out: a network here finds its own, from its outputs."""
    numeric = (each for each in graph.output if each.type.tensor_type.elem_type in (0, *FLOATS))
    return [each.name for each in list(numeric) or graph.output]


def class_names(graph: onnx.GraphProto) -> tuple[str, ...]:
    lists = [attribute(node, name) for node in graph.node for name in LABELS]
    looked_up = {node.input[0] for node in graph.node if node.op_type == "ArrayFeatureExtractor"}
    lists += [
        onnx.numpy_helper.to_array(t).tolist() for t in graph.initializer if t.name in looked_up
    ]
    labels: list[object] = next(filter(None, lists), [])
    return tuple(each.decode() if isinstance(each, bytes) else str(each) for each in labels)


def simplified(graph: onnx.GraphProto) -> Iterator[onnx.NodeProto]:
    """The operators, with the chances as the first result of each."""
    made_by = {name: node for node in graph.node for name in node.output}
    for node in graph.node:
        if node.op_type == "LinearClassifier":
            node.output.reverse()
        elif node.op_type == "ZipMap":
            node = onnx.helper.make_node("Identity", node.input, node.output)
        elif node.op_type == "Concat" and len(node.input) == 2:
            no, yes = map(made_by.get, node.input)
            if (
                no
                and yes
                and (no.op_type, yes.op_type) == ("Sub", "Sigmoid")
                and no.input[1] == node.input[1]
            ):
                ones = [t for t in graph.initializer if t.name == no.input[0]]
                if ones and onnx.numpy_helper.to_array(ones[0]).ravel().tolist() == [1]:
                    axis = attribute(node, "axis")
                    node = onnx.helper.make_node("BothChances", yes.input, node.output, axis=axis)
        yield node


def _both_chances(call: Call) -> Signal:
    """1 − sigmoid(z) and sigmoid(z) are the softmax of −z/2 and z/2."""
    sketch, signal, halves = call.sketch, call.signal(), np.array([-0.5, 0.5])
    if signal.shape != (1,) or call.axis(call.get("axis")):
        raise Unsupported("sets several chances beside their opposites.")
    node = sketch.changeable(signal)
    if not (node and isinstance(node.kind, Neurons) and node.activation == "identity"):
        return sketch.activated(sketch.dense(signal, halves[None]), "softmax")
    sketch.nodes[node.id] = replace(node, kind=replace(node.kind, units=2, activation="softmax"))
    sketch.shapes[node.id] = (2,)
    for key in sketch.blocks:
        if WeightRef(key).node == node.id:
            sketch.blocks[key] = sketch.blocks[key] * halves
    return signal._replace(cells=np.arange(2))


def _scaler(call: Call) -> Signal:
    centred = call.sketch.shifted(call.signal(), np.negative(call.get("offset", 0)))
    return call.sketch.scaled(centred, call.get("scale", 1))


def _linear(call: Call) -> Signal:
    sketch, signal = call.sketch, call.signal()
    for name in (*LABELS, "multi_class", "targets"):  # the coefficients say as much
        call.get(name)
    matrix = np.reshape(call.get("coefficients"), (-1, signal.cells.size)).T
    if call.node.op_type == "LinearClassifier" and matrix.shape[1] == 1:
        raise Unsupported("has one row of coefficients for two classes.")
    sums = sketch.shifted(sketch.dense(signal, matrix), call.get("intercepts", 0))
    return sketch.activated(sums, ENDINGS[call.get("post_transform", "NONE")])


def _normalizer(call: Call) -> Signal:
    sketch, signal = call.sketch, call.signal()
    node = sketch.nodes[sketch.arranged(signal)]
    if call.get("norm") != "L1" or node.activation != "softmax" or node.off:
        raise Unsupported("is supported only where the chances add up to 1 already.")
    return signal


CLASSIFIER_OPERATORS: dict[str, Callable[[Call], Signal]] = {
    "BothChances": _both_chances,
    f"{DOMAIN}.Scaler": _scaler,
    f"{DOMAIN}.LinearClassifier": _linear,
    f"{DOMAIN}.LinearRegressor": _linear,
    f"{DOMAIN}.Normalizer": _normalizer,
}
