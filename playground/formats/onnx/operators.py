"""What each ONNX operator becomes. Anything that would compute differently is refused."""

from collections.abc import Callable
from functools import partial
from math import isclose, prod

import numpy as np

from playground import topic
from playground.arrays import PAPER_ZERO
from playground.formats.onnx.call import Call
from playground.formats.onnx.outline import read_layer
from playground.formats.onnx.pictures import PICTURE_OPERATORS
from playground.formats.onnx.sketch import Signal, Unsupported
from playground.nn import layers as kinds
from playground.nn.activations import LEAK


def _gemm(call: Call) -> Signal:
    if call.get("transA"):
        raise Unsupported("transposes its input (transA).")
    matrix = call.constant(1).T if call.get("transB") else call.constant(1)
    if (alpha := call.get("alpha", 1)) != 1:  # a copy of a large matrix is slow
        matrix = matrix * alpha
    layer = call.sketch.dense(call.signal(), matrix, call.layer_name)
    if not call.has(2):
        return layer
    return call.sketch.shifted(layer, call.constant(2) * call.get("beta", 1))


def _mat_mul(call: Call) -> Signal:
    signal, matrix = call.signal(), call.constant(1)
    layer = call.sketch.dense(signal, matrix.reshape(len(matrix), -1), call.layer_name)
    return layer._replace(shape=(*signal.shape[:-1], *matrix.shape[1:]))


def _batch_norm(call: Call) -> Signal:
    if call.get("training_mode"):
        raise Unsupported("is in training mode. Call model.eval() before exporting.")
    signal, names = call.signal(), ("scale", "shift", "mean", "variance")
    kind = kinds.BatchNorm(epsilon=call.decimal("epsilon", 1e-5))
    blocks = {name: call.constant(index) for index, name in enumerate(names, 1)}
    node = call.sketch.add(kind, [call.sketch.by_channel(signal)], call.layer_name, **blocks)
    return node._replace(shape=signal.shape)


def _dropout(call: Call) -> Signal:
    signal = call.signal()
    kind = kinds.Dropout(round(1 - call.number(1, "ratio", 0.5), 7), rescale=True)
    return call.sketch.add(kind, [call.sketch.one(signal)])._replace(shape=signal.shape)


def _activation(call: Call, name: str) -> Signal:
    return call.sketch.activated(call.signal(), name)


def _softmax(call: Call, name: str) -> Signal:
    shape = call.signal().shape
    axis = call.axis(call.get("axis", -1 if call.opset >= 13 else 1), len(shape))
    if prod(shape[axis : axis + 1] if call.opset >= 13 else shape[axis:]) != prod(shape):
        raise Unsupported("covers only a part of its layer at a time.")
    return _activation(call, name)


def _leaky_relu(call: Call) -> Signal:
    if isclose(leak := call.get("alpha", 0.01), LEAK, rel_tol=1e-6):
        return _activation(call, "leaky_relu")
    # Any other leak a is a × x + (1 - a) × relu(x).
    sketch, shared = call.sketch, call.signal()._replace(private=False)
    rectified = sketch.scaled(sketch.activated(shared, "relu"), 1 - leak)
    return _joined(call, kinds.Add(), sketch.scaled(shared, leak), rectified)


def _clip(call: Call) -> Signal:
    low, high = call.number(1, "min", -np.inf), call.number(2, "max", np.inf)
    if (low, high) in ((-1, 1), (0, np.inf)):
        return _activation(call, "hard_tanh" if low else "relu")
    if not 0 < high - low < 100:  # any wider, and float32 would lose the small values
        raise Unsupported(f"limits its values to between {low:g} and {high:g}.")
    # Other limits, as in ReLU6, are a hard tanh that is moved and stretched.
    sketch, middle, half = call.sketch, (low + high) / 2, (high - low) / 2
    inner = sketch.scaled(sketch.shifted(call.signal()._replace(private=False), -middle), 1 / half)
    return sketch.shifted(sketch.scaled(sketch.activated(inner, "hard_tanh"), half), middle)


def _at_least(call: Call) -> Signal:
    signal, threshold = call.signal(), call.constant(1)
    if np.abs(threshold).max() > 1.001 * PAPER_ZERO[np.dtype("float32")]:
        signal = call.sketch.shifted(signal, -threshold)
    return call.sketch.activated(signal, "step")


def _where(call: Call) -> Signal:
    signal, yes, no = call.signal(), call.constant(1), call.constant(2)
    node = call.sketch.changeable(signal)
    if node and node.activation == "step" and (yes == 1).all() and (no == -1).all():
        call.sketch.change(node, activation="sign")
        return signal
    signal = call.sketch.scaled(signal, yes - no)
    return call.sketch.shifted(signal, no) if no.any() else signal


def _add(call: Call) -> Signal:
    signals, constants = call.operands()
    total = _joined(call, kinds.Add(), *signals) if signals[1:] else signals[0]
    return call.sketch.shifted(total, sum(constants)) if constants else total


def _sub(call: Call) -> Signal:
    signals, constants = call.operands()
    if constants and isinstance(call.inputs[0], Signal):
        return call.sketch.shifted(signals[0], -constants[0])
    negated = call.sketch.scaled(signals[-1], -1)
    if constants:
        return call.sketch.shifted(negated, constants[0])
    return _joined(call, kinds.Add(), signals[0], negated)


def _mul(call: Call) -> Signal:
    signals, constants = call.operands()
    if constants:
        return call.sketch.scaled(signals[0], constants[0])
    if signals[0] == signals[1]:
        return _joined(call, kinds.Feature("square"), signals[0])
    return _joined(call, kinds.Feature("product"), *signals)


def _joined(call: Call, kind: kinds.Layer, *signals: Signal) -> Signal:
    """A node that works cell by cell on signals of one shape."""
    sketch, shape = call.sketch, signals[0].shape
    if any(signal.shape != shape for signal in signals):
        raise Unsupported("combines signals of different shapes (broadcasting).")
    nodes = [sketch.one(signal) for signal in signals]
    if len({sketch.shapes[node] for node in nodes}) > 1:
        nodes = [sketch.one(Signal((node,), shape), (prod(shape),)) for node in nodes]
    return sketch.add(kind, nodes)._replace(shape=shape)


def _concat(call: Call) -> Signal:
    signals = [call.signal(index) for index in range(len(call.inputs))]
    shape = signals[0].shape
    if call.axis(call.get("axis"), len(shape)):
        raise Unsupported("joins along another axis than the channels.")
    nodes = tuple(node for signal in signals for node in signal.nodes)
    joined = Signal(nodes, (sum(signal.shape[0] for signal in signals), *shape[1:]), False)
    # A layer can hear several nodes directly, so rows need no node to join them.
    return joined._replace(nodes=(call.sketch.one(joined),)) if shape[1:] else joined


def _slice(call: Call) -> Signal:
    """Some of the input's columns, as a hand-wired network reads them."""
    signal, sketch = call.signal(), call.sketch
    first = sketch.nodes[signal.nodes[0]].kind
    plain = not call.has(4) or call.constant(4).item() == 1
    if not (signal.nodes == call.network_inputs and len(signal.shape) == 1 and plain):
        raise Unsupported("cuts something other than a run of the input's columns.")
    call.axis(call.constant(3).item() if call.has(3) else 0, 1)
    columns = range(signal.shape[0])[call.constant(1).item() : call.constant(2).item()]
    assert isinstance(first, kinds.Input)
    if first.shape == (1,):
        return Signal(signal.nodes[columns.start : columns.stop], (len(columns),), False)
    return sketch.add(kinds.Input((len(columns),), columns.start + 1), [])._replace(private=False)


def _flatten(call: Call) -> Signal:
    signal = call.signal()
    if call.axis(call.get("axis", 1), len(signal.shape)):
        raise Unsupported("mixes the examples of a batch with their channels.")
    return signal._replace(shape=(prod(signal.shape),))


def _reshape(call: Call) -> Signal:
    signal, wanted = call.signal(), call.sizes(1)
    whole = (call.batch, *signal.shape)
    if not call.get("allowzero"):  # 0 means "as before"
        wanted = [size or whole[axis] for axis, size in enumerate(wanted)]
    shape = np.broadcast_to(0, whole).reshape(wanted).shape
    if shape[:1] != whole[:1]:
        raise Unsupported("mixes the examples of a batch.")
    return signal._replace(shape=shape[1:])


def _squeeze(call: Call) -> Signal:
    signal = call.signal()
    axes = call.axes(len(signal.shape)) or None
    return signal._replace(shape=np.broadcast_to(0, signal.shape).squeeze(axes).shape)


def _unsqueeze(call: Call) -> Signal:
    signal = call.signal()
    axes = call.axes(len(signal.shape), adding=True)
    return signal._replace(shape=np.expand_dims(np.broadcast_to(0, signal.shape), axes).shape)


def _cast(call: Call) -> Signal:
    if not call.casts_to_float:
        raise Unsupported("turns its values into another type than floating point.")
    return call.signal()


OPERATORS: dict[str, Callable[[Call], Signal]] = {
    "Gemm": _gemm,
    "MatMul": _mat_mul,
    **PICTURE_OPERATORS,
    **{name: topic.part("operators", name) for name in topic.names("operators")},
    "playground.Layer": read_layer,
    "BatchNormalization": _batch_norm,
    "Dropout": _dropout,
    "Relu": partial(_activation, name="relu"),
    "Sigmoid": partial(_activation, name="sigmoid"),
    "Tanh": partial(_activation, name="tanh"),
    "Softmax": partial(_softmax, name="softmax"),
    "LogSoftmax": partial(_softmax, name="log_softmax"),
    "LeakyRelu": _leaky_relu,
    "Clip": _clip,
    "GreaterOrEqual": _at_least,
    "Where": _where,
    "Add": _add,
    "Sum": _add,
    "Sub": _sub,
    "Mul": _mul,
    "Div": lambda call: call.sketch.scaled(call.signal(), 1 / call.constant(1).astype(float)),
    "Neg": lambda call: call.sketch.scaled(call.signal(), -1),
    "Sin": lambda call: _joined(call, kinds.Feature("sine"), call.signal()),
    "Concat": _concat,
    "Slice": _slice,
    "Flatten": _flatten,
    "Reshape": _reshape,
    "Squeeze": _squeeze,
    "Unsqueeze": _unsqueeze,
    "Cast": _cast,
    "Identity": Call.signal,
}
