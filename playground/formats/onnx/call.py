"""One use of an ONNX operator: its inputs and attributes, checked as they are asked for."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import onnx

from playground.arrays import Array
from playground.formats.onnx.sketch import Signal, Sketch, Unsupported

FLOATS = (onnx.TensorProto.FLOAT, onnx.TensorProto.DOUBLE)


class Constant(NamedTuple):
    """A tensor that does not depend on the input's values."""

    array: Array
    measured: bool = False  # it follows from a signal's shape, so perhaps from the batch size


@dataclass(frozen=True)
class Call:
    node: onnx.NodeProto
    inputs: list[Signal | Constant | None]
    sketch: Sketch
    network_inputs: tuple[str, ...]
    opset: int
    batch: int  # the size of the first axis; 0 if the model takes one example without that axis

    def get(self, attribute: str, default: Any = None) -> Any:
        found = (each for each in self.node.attribute if each.name == attribute)
        return next(map(onnx.helper.get_attribute_value, found), default)

    def decimal(self, attribute: str, default: float) -> float:
        """An attribute as it was typed: 1e-05 rather than float32's 9.99999974e-06."""
        return float(str(np.float32(self.get(attribute, default))))

    def has(self, index: int) -> bool:
        return index < len(self.inputs) and self.inputs[index] is not None

    def signal(self, index: int = 0) -> Signal:
        if not isinstance(signal := self.inputs[index], Signal):
            raise Unsupported(f"has a constant as input {index + 1}, where a signal should be.")
        return signal

    def maps(self) -> str:
        """The node that holds the first input as channels × height × width."""
        if len(shape := self.signal().shape) != 3:
            raise Unsupported("works on something other than channels × height × width.")
        return self.sketch.one(self.signal(), shape)

    def constant(self, index: int) -> Array:
        if not isinstance(constant := self.inputs[index], Constant) or constant.measured:
            raise Unsupported(f"computes its input {index + 1}, which should be a constant.")
        return constant.array

    def sizes(self, index: int) -> list[int]:
        """A shape, which unlike other constants may hold the size of the batch."""
        given = self.inputs[index]
        return list(given.array if isinstance(given, Constant) else self.constant(index))

    def operands(self) -> tuple[list[Signal], list[Array]]:
        """The inputs of an operator that does not mind their order."""
        signals = [each for each in self.inputs if isinstance(each, Signal)]
        others = (index for index, each in enumerate(self.inputs) if not isinstance(each, Signal))
        return signals, [self.constant(index) for index in others]

    def number(self, index: int, attribute: str, default: float) -> float:
        """A setting that is an input or an attribute, depending on the operator set."""
        return float(
            self.constant(index).item() if self.has(index) else self.get(attribute, default)
        )

    def axis(self, axis: int, rank: int) -> int:
        """An axis of a batch, as an axis of one example that has `rank` of them."""
        inner = axis + rank if axis < 0 else axis - bool(self.batch)
        if not 0 <= inner < max(rank, 1):
            raise Unsupported("works across the examples of a batch.")
        return inner

    def axes(self, rank: int, adding: bool = False) -> tuple[int, ...]:
        axes = np.ravel(self.constant(1) if self.has(1) else self.get("axes", [])).tolist()
        return tuple(self.axis(axis, rank + adding * len(axes)) for axis in axes)

    @property
    def casts_to_float(self) -> bool:
        return self.get("to") in FLOATS

    @property
    def layer_name(self) -> str:
        """`conv1` from weights called `conv1.weight`; empty if they have no such name."""
        name, _, block = self.node.input[1].rpartition(".")
        return name if block == "weight" and not name.isdigit() else ""
