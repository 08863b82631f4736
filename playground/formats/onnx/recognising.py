"""Activations and layer norms, known by what they compute rather than by how they are spelled.

Every exporter has its own chain of operators for GELU. So a chain is tried on numbers, and compared
with the formulas that are registered, a plugin's among them.
"""

from collections.abc import Container, Iterator, Mapping, Sequence
from contextlib import suppress

import numpy as np
from onnx import NodeProto, helper

from playground import tensor as T
from playground.arrays import Array
from playground.formats.onnx.call import ANY_BATCH, Call, naming
from playground.formats.onnx.constants import Constants
from playground.formats.onnx.pictures import layer_norm
from playground.formats.onnx.sketch import Signal
from playground.nn.activations import ACTIVATIONS

CELLWISE = {
    "Abs", "Add", "And", "Cast", "Celu", "Clip", "Cos", "Div", "Elu", "Equal", "Erf", "Exp", "Gelu",
    "Greater", "GreaterOrEqual", "HardSigmoid", "HardSwish", "LeakyRelu", "Less", "LessOrEqual",
    "Log", "Max", "Min", "Mish", "Mul", "Neg", "Not", "Or", "Pow", "Reciprocal", "Relu", "Selu",
    "Sigmoid", "Sign", "Sin", "Softplus", "Softsign", "Sqrt", "Sub", "Sum", "Swish", "Tanh",
    "ThresholdedRelu", "Where",
}  # fmt: skip
MEASURING = {
    "ReduceMean", "ReduceSum", "ReduceProd", "Shape", "Gather", "Reshape", "Squeeze", "Unsqueeze",
    "Concat", "Expand",
}  # fmt: skip
LONGEST_CHAIN = 48  # operators

# Close together where activations bend, and then far out, where a limit may hide.
_POSITIVE = np.concatenate([np.linspace(0.0037, 12, 600), np.geomspace(1.1e-4, 1e30, 300)])
SUMS = np.concatenate([-_POSITIVE, [0], _POSITIVE])


def with_activations(
    nodes: Sequence[NodeProto], constants: Constants, flowing: Container[str]
) -> Iterator[NodeProto]:
    """The operators, with an `Activation` in place of each that ends one."""
    known = {name: each(SUMS[None])[0] for name, each in ACTIVATIONS.items() if not each.joint}
    # For each tensor, its values if SUMS were those of an earlier one that it follows from alone.
    curves: dict[str, dict[str, Array]] = {}
    for node in nodes:
        with naming(node):
            found = _curves_after(node, curves, constants) if node.output[0] in flowing else {}
            curves[node.output[0]] = found
        names = {start: _matching(curve, known) for start, curve in found.items()}
        # The longest chain says which it is. The shortest for that one spares a bias of 0.
        if (name := next(filter(None, reversed(names.values())), "identity")) == "identity":
            yield node
        else:
            start = next(start for start in names if names[start] == name)
            yield helper.make_node("Activation", [start], node.output, node.name, function=name)


def _curves_after(
    node: NodeProto, curves: Mapping[str, dict[str, Array]], constants: Constants
) -> dict[str, Array]:
    """By the tensor that each starts from, the nearest first."""
    fixed = {name: constants[name] for name in node.input if name in constants}
    numbers = all(each.size == 1 and each.ndim < 3 for each in fixed.values())
    if node.op_type not in CELLWISE or not numbers:
        return {}
    inputs = {n: {n: SUMS, **curves.get(n, {})} for n in node.input if n and n not in fixed}
    first, *others = inputs.values()
    starts = [start for start in first if all(start in other for other in others)][:LONGEST_CHAIN]
    if not starts:
        return {}
    rows = {name: np.array([each[at] for at in starts], float) for name, each in inputs.items()}
    return dict(zip(starts, constants.evaluated(node, _in_float64(fixed | rows)), strict=True))


def _matching(curve: Array, known: Mapping[str, Array]) -> str | None:
    """The activation that differs from it by no more than its constants' rounding to float32."""
    for name, values in known.items():
        same = np.abs(curve - values) <= 2e-7 + 2e-6 * (np.abs(values) + np.abs(SUMS))
        same |= np.isnan(curve) & np.isnan(values)
        overflown = (np.abs(SUMS) > 50) & ~np.isfinite(curve + values)
        if (same | overflown).all():
            return name
    return None


def _in_float64(arrays: Mapping[str, Array]) -> dict[str, Array]:
    return {name: a.astype(float) if a.dtype.kind == "f" else a for name, a in arrays.items()}


def spelled_layer_norm(
    call: Call, nodes: Sequence[NodeProto]
) -> tuple[Signal, list[NodeProto]] | None:
    """The layer norm that begins here, if one does, and the operators up to its end."""
    roots = any(node.op_type in ("Sqrt", "Pow") for node in nodes)
    if call.node.op_type not in ("ReduceMean", "ReduceSum") or not roots:
        return None
    signal, axes = call.signal(), tuple(call.reduced_axes())
    noise = np.random.default_rng(0).normal(1, 1, (4, *signal.shape))
    examples = (noise.T * [0, 1e-3, 1, 30]).T  # zeros show the shift, and faint values ε
    trials = [_tried(call, nodes, example) for example in examples]
    steps = [node for node in nodes if all(node.output[0] in trial for trial in trials)]
    added = [call.constants.get(n) for step in steps if step.op_type == "Add" for n in step.input]
    inner = tuple(axis + 1 for axis in axes)
    others = tuple(axis for axis in range(len(signal.shape)) if axis not in axes)
    for epsilon in (each.item() for each in added if each is not None and each.size == 1):
        z = T.standardise(T.Tensor(examples), axis=inner, epsilon=epsilon).value
        for count, step in enumerate(steps, 1):
            y = np.stack([trial[step.output[0]] for trial in trials])
            if y.shape[1 + bool(call.batch) :] != signal.shape:
                continue
            y = y[:, 0] if call.batch else y
            scale = ((y - y[0]) * z).sum((0, *(axis + 1 for axis in others)), keepdims=True)[0]
            scale /= (z**2).sum((0, *(axis + 1 for axis in others)), keepdims=True)[0]
            if np.allclose(y, scale * z + y[0], 1e-5, 1e-6):
                normed = call.sketch.scaled(layer_norm(call.sketch, signal, axes, epsilon), scale)
                return call.sketch.shifted(normed, y[0]), steps[:count]
    return None


def _tried(call: Call, nodes: Sequence[NodeProto], example: Array) -> dict[str, Array]:
    """The results of all the operators that follow from this one input."""
    batch, constants = [call.batch] * bool(call.batch), dict(call.constants)
    if call.batch == ANY_BATCH:
        batch, constants = [1], constants | call.constants.of_batch
    x = np.broadcast_to(example, (*batch, *example.shape))
    values = {call.node.input[0]: x}
    for node in (node for node in nodes if node.op_type in MEASURING | CELLWISE):
        with suppress(Exception):  # it needs another signal, or is refused in its own turn
            arrays = {n: values[n] if n in values else constants[n] for n in node.input if n}
            arrays = _in_float64(arrays)
            if call.constants.size_made(node, arrays) <= x.size:
                values[node.output[0]] = call.constants.evaluated(node, arrays)
    return values
