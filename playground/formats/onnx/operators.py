"""What each ONNX operator becomes. Anything that would compute differently is refused.

The registered activations are not here: `recognising` finds them by their formulas.
"""

from collections.abc import Callable
from functools import partial
from math import prod

import numpy as np
from numpy.typing import ArrayLike

from playground import topic
from playground.formats.onnx.call import Call, as_typed
from playground.formats.onnx.classifiers import CLASSIFIER_OPERATORS
from playground.formats.onnx.outline import read_layer
from playground.formats.onnx.pictures import PICTURE_OPERATORS, layer_norm
from playground.formats.onnx.sketch import Signal, Sketch, Unsupported
from playground.nn import layers as kinds


def _gemm(call: Call) -> Signal:
    if call.get("transA"):
        raise Unsupported("transposes its input (transA).")
    matrix = call.constant(1).T if call.get("transB") else call.constant(1)
    if (alpha := call.get("alpha", 1)) != 1:  # a copy of a large matrix is slow
        matrix = matrix * alpha
    layer, beta = call.sketch.dense(call.signal(), matrix, call.layer_name), call.get("beta", 1)
    return call.sketch.shifted(layer, call.constant(2) * beta) if call.has(2) else layer


def _mat_mul(call: Call) -> Signal:
    sketch, signal, given = call.sketch, call.signal(), call.constant(1)
    if given.ndim > 2:
        raise Unsupported("multiplies by a stack of matrices.")
    matrix, (*places, width) = given.reshape(len(given), -1), signal.shape
    if prod(places) == 1:
        layer = sketch.dense(signal, matrix, call.layer_name)
    else:  # the same weights at every place are 1×1 filters
        maps = sketch.arranged(signal.reshape(places[0], -1, width).transpose(2, 0, 1))
        kind = kinds.Convolution(matrix.shape[1], 1, activation="identity", bias=False)
        layer = sketch.add(kind, [maps], filters=matrix.T[..., None, None]).transpose(1, 2, 0)
    return layer.reshape(*places, *given.shape[1:])


def _batch_norm(call: Call) -> Signal:
    if call.get("training_mode") or not call.get("spatial", 1):
        raise Unsupported("is in training mode. Call model.eval() before exporting.")
    signal, names = call.signal(), ("scale", "shift", "mean", "variance")
    kind = kinds.BatchNorm(epsilon=as_typed(call.get("epsilon", 1e-5)))
    blocks = {name: call.constant(index) for index, name in enumerate(names, 1)}
    channels, *sides = signal.shape or (1,)
    rest = (-1, sides[-1]) if prod(sides) > 1 else ()
    source = call.sketch.arranged(signal.reshape(channels, *rest))
    return call.sketch.add(kind, [source], call.layer_name, **blocks).reshape(*signal.shape)


def _layer_norm(call: Call) -> Signal:
    sketch, signal = call.sketch, call.signal()
    axes = range(call.axis(call.get("axis", -1)), len(signal.shape))
    normed = layer_norm(sketch, signal, axes, call.get("epsilon", 1e-5))
    normed = sketch.scaled(normed, call.constant(1))
    return sketch.shifted(normed, call.constant(2)) if call.has(2) else normed


def _dropout(call: Call) -> Signal:
    (ratio,) = call.setting(1, "ratio", 0.5)
    return call.sketch.cellwise(kinds.Dropout(round(1 - float(ratio), 7), True), call.signal())


def _softmax(call: Call, name: str) -> Signal:
    shape, one_axis = call.signal().shape, call.constants.opset >= 13
    axis = call.axis(call.get("axis", -1 if one_axis else 1))
    if prod(shape[axis : axis + 1] if one_axis else shape[axis:]) != prod(shape):
        raise Unsupported("covers only a part of its layer at a time.")
    return call.sketch.activated(call.signal(), name)


def _below_zero(call: Call, activation: str, share: ArrayLike) -> Signal:
    """x above zero, and a share a of g(x) below it, is a × g(x) + (1 − a) × relu(x)."""
    sketch, x = call.sketch, call.signal().shared()
    curved = sketch.scaled(
        x if activation == "identity" else sketch.activated(x, activation), share
    )
    rectified = sketch.scaled(sketch.activated(x, "relu"), np.subtract(1, share))
    return sketch.cellwise(kinds.Add(), curved, rectified)


def _selu(call: Call) -> Signal:
    elu = _below_zero(call, "elu", call.get("alpha", 1.6732632))
    return call.sketch.scaled(elu, call.get("gamma", 1.050701))


def _clipped(sketch: Sketch, x: Signal, low: float, high: float) -> Signal:
    """Limits such as those of ReLU6 are a hard tanh that is moved and stretched."""
    if not 0 < high - low < 100:  # any wider, and float32 would lose the small values
        raise Unsupported(f"limits its values to between {low:g} and {high:g}.")
    middle, half = (low + high) / 2, (high - low) / 2
    inner = sketch.scaled(sketch.shifted(x.shared(), -middle), 1 / half)
    return sketch.shifted(sketch.scaled(sketch.activated(inner, "hard_tanh"), half), middle)


def _clip(call: Call) -> Signal:
    (low,), (high,) = call.setting(1, "min", -np.inf), call.setting(2, "max", np.inf)
    return _clipped(call.sketch, call.signal(), float(low), float(high))


def _at_least(call: Call) -> Signal:
    return call.sketch.activated(call.sketch.shifted(call.signal(), -call.constant(1)), "step")


def _where(call: Call) -> Signal:
    yes, no = call.constant(1), call.constant(2)
    return call.sketch.shifted(call.sketch.scaled(call.signal(), yes - no), no)


def _add(call: Call) -> Signal:
    signals, constants = call.operands()
    total = call.sketch.cellwise(kinds.Add(), *signals) if signals[1:] else signals[0]
    return call.sketch.shifted(total, sum(constants)) if constants else total


def _sub(call: Call) -> Signal:
    signals, constants = call.operands()
    if call.node.input[1] in call.constants:
        return call.sketch.shifted(signals[0], -constants[0])
    negated = call.sketch.scaled(signals[-1], -1)
    if constants:
        return call.sketch.shifted(negated, constants[0])
    return call.sketch.cellwise(kinds.Add(), signals[0], negated)


def _mul(call: Call) -> Signal:
    signals, constants = call.operands()
    if constants:
        return call.sketch.scaled(signals[0], constants[0])
    if signals[0] is signals[1]:
        return call.sketch.cellwise(kinds.Feature("square"), signals[0])
    return call.sketch.cellwise(kinds.Feature("product"), *signals)


def _concat(call: Call) -> Signal:
    signals = [call.signal(index) for index in range(len(call.node.input))]
    joined = call.sketch.joined(signals, call.axis(call.get("axis")))
    return call.sketch.one(joined) if joined.shape[1:] else joined


def _slice(call: Call) -> Signal:
    sketch, signal = call.sketch, call.signal()
    starts, ends = call.setting(1, "starts", []), call.setting(2, "ends", [])
    axes, cells = call.setting(3, "axes", range(len(starts))), signal.cells
    steps = call.setting(4, "steps", [1] * len(starts))
    for axis, *span in zip(axes, starts, ends, steps, strict=True):
        cells = cells[*[slice(None)] * call.axis(axis), slice(*span)]
    # A hand-wired network reads a run of the input's columns, and needs no weights for that.
    first, last = int(cells.min()), int(cells.max())
    run, node = last - first + 1 == cells.size, sketch.nodes[signal.nodes[0]]
    if run and len(signal.nodes) == sketch.size(signal):
        return Signal(signal.nodes[first : last + 1], cells - first, False)
    if run and isinstance(node.kind, kinds.Input) and not (signal.nodes[1:] or node.off):
        columns = sketch.add(kinds.Input((cells.size,), node.kind.column + first), [])
        return Signal(columns.nodes, cells - first, False)
    return signal._replace(cells=cells)


def _gather(call: Call) -> Signal:
    signal, at = call.signal(), call.constant(1)
    if at.size != 1:
        raise Unsupported("takes several places of a signal.")
    return signal._replace(cells=np.asarray(signal.cells.take(at, call.axis(call.get("axis", 0)))))


def _transpose(call: Call) -> Signal:
    order = call.get("perm", range(len(call.signal().shape) + bool(call.batch))[::-1])
    return call.signal().transpose(*map(call.axis, order[bool(call.batch) :]))


def _flatten(call: Call) -> Signal:
    if call.axis(call.get("axis", 1)) or not call.batch:
        raise Unsupported("mixes the examples of a batch with their channels.")
    return call.signal().reshape(-1)


def _reshape(call: Call) -> Signal:
    signal, name = call.signal(), call.node.input[1]
    wanted = list(call.constants[name] if name in call.constants.of_batch else call.constant(1))
    whole = (call.batch,) * bool(call.batch) + signal.shape
    if not call.get("allowzero"):  # 0 means "as before"
        wanted = [size or whole[axis] for axis, size in enumerate(wanted)]
    shape = np.broadcast_to(0, whole).reshape(wanted).shape
    if call.batch and shape[:1] != whole[:1]:
        raise Unsupported("mixes the examples of a batch.")
    return signal.reshape(*shape[bool(call.batch) :])


def _squeeze(call: Call) -> Signal:
    signal, axes = call.signal(), tuple(map(call.axis, call.setting(1, "axes", [])))
    cells = signal.cells.squeeze(axes or None)
    if not axes and call.batch == 1 and cells.ndim > 1:
        raise Unsupported("takes away the axis of the batch.")
    return signal._replace(cells=cells)


def _unsqueeze(call: Call) -> Signal:
    signal, axes = call.signal(), call.setting(1, "axes", [])
    inner = [call.axis(axis, added=len(axes)) for axis in axes]
    return signal._replace(cells=np.expand_dims(signal.cells, inner))


OPERATORS: dict[str, Callable[[Call], Signal]] = {
    "Gemm": _gemm,
    "MatMul": _mat_mul,
    **PICTURE_OPERATORS,
    **{name: topic.part("operators", name) for name in topic.names("operators")},
    **CLASSIFIER_OPERATORS,
    "playground.Layer": read_layer,
    "BatchNormalization": _batch_norm,
    "LayerNormalization": _layer_norm,
    "Dropout": _dropout,
    "Activation": lambda call: call.sketch.activated(call.signal(), call.get("function")),
    "Softmax": partial(_softmax, name="softmax"),
    "LogSoftmax": partial(_softmax, name="log_softmax"),
    "LeakyRelu": lambda call: _below_zero(call, "identity", call.get("alpha", 0.01)),
    "PRelu": lambda call: _below_zero(call, "identity", call.constant(1)),
    "Elu": lambda call: _below_zero(call, "elu", call.get("alpha", 1)),
    "Selu": _selu,
    "Clip": _clip,
    "GreaterOrEqual": _at_least,
    "Where": _where,
    "Add": _add,
    "Sum": _add,
    "Sub": _sub,
    "Mul": _mul,
    "Div": lambda call: call.sketch.scaled(call.signal(), 1 / call.constant(1).astype(float)),
    "Neg": lambda call: call.sketch.scaled(call.signal(), -1),
    "Sin": lambda call: call.sketch.cellwise(kinds.Feature("sine"), call.signal()),
    "Concat": _concat,
    "Slice": _slice,
    "Gather": _gather,
    "Transpose": _transpose,
    "Flatten": _flatten,
    "Reshape": _reshape,
    "Squeeze": _squeeze,
    "Unsqueeze": _unsqueeze,
    "Identity": Call.signal,
}
