"""A formula as ONNX operators: one for each step of its recording, as a rule."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import onnx
from numpy.typing import ArrayLike
from onnx import helper, numpy_helper

from playground.arrays import PAPER_ZERO, Shape
from playground.formats.formulas import (
    EXAMPLES,
    PerExample,
    Unknown,
    Unwritable,
    fixed_sizes,
    flattens,
    for_any_batch,
)
from playground.formats.layers import unused
from playground.tensor import Tensor
from playground.tensor.primitives import add
from playground.tensor.rearranging import reshape
from playground.tensor.replay.rewriting import operands_of
from playground.tensor.tensor import Primitive, in_order

OPSET = 17  # old enough for the runtimes that people have installed
FAR = 2**62  # the end of a slice that has none


class Operators:
    """Collects operators. Each method gives the name of the tensor that it made."""

    def __init__(self, scope: str) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.scope, self.taken = scope, {"input", "output"}

    def operator(self, name: str, *inputs: str, **attributes: Any) -> str:
        output = unused(f"{self.scope}/{name}", self.taken)
        self.nodes.append(helper.make_node(name, inputs, [output], output, **attributes))
        return output

    def constant(self, value: ArrayLike, dtype: type = np.float32) -> str:
        return self.operator("Constant", value=numpy_helper.from_array(np.asarray(value, dtype)))

    def formula(
        self,
        formula: Callable[..., Tensor],
        arguments: Sequence[tuple[str, Shape]],
        parameters: Mapping[str, str] = {},
    ) -> str:
        """Each argument is a tensor's name, and the shape of one example in it."""
        shapes = [shape for _, shape in arguments]
        (result,) = for_any_batch(lambda *xs: [formula(*xs)], shapes, _has_operator)
        names: dict[Tensor, str] = {}
        for step in in_order([_with_bias_inside(result)]):
            if step is EXAMPLES:
                count = self.operator("Squeeze", self._examples_count())
                name = self.operator("Cast", count, to=onnx.TensorProto.FLOAT)
            elif isinstance(step, Unknown):
                name = arguments[step.key][0] if isinstance(step.key, int) else parameters[step.key]
            elif step.primitive:
                name = self._step(step, step.primitive, *(names[x] for x in step.operands))
            else:
                name = self.constant(step.value)
            names[step] = name
        return name

    def _step(self, step: Tensor, primitive: Primitive, *xs: str) -> str:
        options, name = step.options, primitive.onnx
        match name or primitive.name:
            case "square":
                return self.operator("Mul", *xs, *xs)
            case "Greater" | "GreaterOrEqual":
                margin = PAPER_ZERO[np.dtype("float32")] * (1 if name == "Greater" else -1)
                holds = self.operator(
                    name, xs[0], self.operator("Add", xs[1], self.constant(margin))
                )
                return self.operator("Cast", holds, to=onnx.TensorProto.FLOAT)
            case "Where":
                holds = self.operator("Cast", xs[0], to=onnx.TensorProto.BOOL)
                return self.operator(name, holds, *xs[1:])
            case "ReduceSum":
                axes = self._integers(options["axis"])
                return self.operator(name, *xs, axes, noop_with_empty_axes=1)
            case "ReduceMax":
                return self.operator(name, *xs, axes=options["axis"])
            case "Transpose":
                return self.operator(name, *xs, perm=np.mod(options["axes"], len(step.shape)))
            case "Reshape" if flattens(step):
                return self.operator("Flatten", *xs)
            case "Reshape" if sizes := fixed_sizes(step):
                return self.operator(name, *xs, self._integers(sizes))
            case "Reshape" | "Expand":
                return self.operator(name, *xs, self._shape(options["shape"]))
            case "Pad":
                pads = self._integers(np.transpose(options["borders"]).ravel())
                return self.operator(name, *xs, pads, self.constant(options["fill"]))
            case "Slice":
                return self._indexed(xs[0], options["at"])
            case "unfold":
                return self._unfolded(xs[0], step)
        if (attributes := _attributes(step)) is None:
            raise Unwritable(f"uses “{primitive.name}”, which has no ONNX form.")
        return self.operator(name, *xs, **attributes)

    def _indexed(self, x: str, parts: tuple[Any, ...]) -> str:
        """Cut, then drop the axes that a number picked from, then add those that None asks for."""
        old = [part for part in parts if part is not None]
        cuts = [_limits(part, axis) for axis, part in enumerate(old) if part != slice(None)]
        if cuts:
            x = self.operator("Slice", x, *map(self._integers, zip(*cuts, strict=True)))
        if picked := [axis for axis, part in enumerate(old) if not isinstance(part, slice)]:
            x = self.operator("Squeeze", x, self._integers(picked))
        new = [part for part in parts if part is None or isinstance(part, slice)]
        added = [axis for axis, part in enumerate(new) if part is None]
        return self.operator("Unsqueeze", x, self._integers(added)) if added else x

    def _unfolded(self, maps: str, step: Tensor) -> str:
        """Pick the rows and then the columns that lie under the window in each of its places."""
        for axis, window, side in zip(
            (2, 4), step.options["windows"], step.operands[0].shape[2:], strict=True
        ):
            under = window.slide(np.arange(side), 0)
            maps = self.operator("Gather", maps, self._integers(under), axis=axis)
        return self.operator("Transpose", maps, perm=[0, 1, 2, 4, 3, 5])

    def _integers(self, values: ArrayLike) -> str:
        return self.constant(values, np.int64)

    def _examples_count(self) -> str:
        return self.operator("Shape", "input", end=1)

    def _shape(self, sizes: Sequence[int | PerExample]) -> str:
        each = self._integers([getattr(size, "each", 0) for size in sizes])
        fixed = self._integers([0 if isinstance(size, PerExample) else size for size in sizes])
        return self.operator("Add", self.operator("Mul", self._examples_count(), each), fixed)


def _limits(part: slice | int, axis: int) -> tuple[int, int, int, int]:
    cut = part if isinstance(part, slice) else slice(part, part + 1 or None)
    stride = cut.step or 1
    first, last = (0, FAR) if stride > 0 else (-1, -FAR)
    start, stop = first if cut.start is None else cut.start, last if cut.stop is None else cut.stop
    return start, stop, axis, stride


def _has_operator(step: Tensor) -> bool:
    return _attributes(step) is not None


def _attributes(step: Tensor) -> dict[str, Any] | None:
    """A step's options are its operator's attributes. None if no operator takes them all."""
    name, options = step.primitive.onnx if step.primitive else "", dict(step.options)
    if not name or not onnx.defs.has(name, OPSET):
        return None
    allowed = onnx.defs.get_schema(name, OPSET).attributes
    if windows := options.pop("windows", None):
        sizes, strides, _, _, dilations = zip(*windows, strict=True)
        if "group" in allowed:
            options["group"] = options.pop("groups", 1)
        elif any(max(window.border) >= window.size for window in windows):
            return None  # runtimes refuse to pool with so much padding
        pads = [window.border[end] for end in (0, 1) for window in windows]
        options |= {"kernel_shape": sizes, "strides": strides, "pads": pads}
        options |= {"dilations": dilations} if max(dilations) > 1 else {}
        options |= {"count_include_pad": 1} if "count_include_pad" in allowed else {}
    if not options.keys() <= allowed.keys():
        return None
    decimals = {key for key in options if allowed[key].type == onnx.defs.OpSchema.AttrType.FLOAT}
    if any(options[key] == 0 for key in decimals):
        return None  # some runtimes refuse 0 where the definition is content with it
    return options | {key: float(options[key]) for key in decimals}


def _with_bias_inside(result: Tensor) -> Tensor:
    """ONNX's Conv takes a bias for each map as a third input."""
    if terms := operands_of(result, add):
        maps, (bias, *_) = terms[0], operands_of(terms[1], reshape) or terms[1:]
        fits = terms[1].shape == (*bias.shape, 1, 1) and bias.shape == maps.shape[1:2]
        if fits and maps.primitive and maps.primitive.onnx == "Conv":
            return Tensor.made(maps.shape, maps.primitive, (*maps.operands, bias), maps.options)
    return result
