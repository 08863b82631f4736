"""One use of an ONNX operator: its inputs and attributes, checked as they are asked for."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import onnx

from playground.arrays import Array
from playground.errors import PlaygroundError, SettingError
from playground.formats.onnx.constants import Constants
from playground.formats.onnx.sketch import Signal, Sketch, Unsupported

FLOATS = (onnx.TensorProto.FLOAT, onnx.TensorProto.DOUBLE)
ANY_BATCH = 7919  # stands for a free batch size: a prime, so no reshaping fits it by chance
# These steer only training, 8-bit numbers, or results that must not be in use.
IDLE_ATTRIBUTES = {"momentum", "seed", "saturate", "round_mode", "stash_type", "storage_order"}


def attribute(node: onnx.NodeProto, name: str, default: Any = None) -> Any:
    found = (each for each in node.attribute if each.name == name)
    value = next(map(onnx.helper.get_attribute_value, found), default)
    return value.decode() if isinstance(value, bytes) else value


def as_typed(number: float) -> float:
    """1e-05 rather than float32's 9.99999974e-06."""
    return float(str(np.float32(number)))


@contextmanager
def naming(node: onnx.NodeProto) -> Iterator[None]:
    """Say which operator a refusal is about."""
    name = f"{node.op_type} “{node.name or ''.join(node.output[:1])}”"
    try:
        yield
    except SettingError as error:
        raise PlaygroundError(f"{name} is beyond a limit. {error}") from error
    except PlaygroundError as error:
        raise PlaygroundError(f"{name} {error}") from error
    except Exception as error:  # NumPy and the reference operators raise all kinds
        raise PlaygroundError(f"{name} does not fit its inputs. ({error})") from error


@dataclass(frozen=True)
class Call:
    node: onnx.NodeProto
    signals: dict[str, Signal]
    constants: Constants
    sketch: Sketch
    batch: int  # the size of the first axis; 0 if the model takes one example without that axis
    _asked: set[str] = field(default_factory=IDLE_ATTRIBUTES.copy)

    def get(self, name: str, default: Any = None) -> Any:
        self._asked.add(name)
        return attribute(self.node, name, default)

    def refuse_unread(self) -> None:
        """An attribute that nothing has asked for would change the answers unnoticed."""
        if unread := [each.name for each in self.node.attribute if each.name not in self._asked]:
            raise Unsupported(f"has the unsupported attribute {unread[0]}.")

    def has(self, index: int) -> bool:
        return any(self.node.input[index : index + 1])

    def signal(self, index: int = 0) -> Signal:
        if (name := self.node.input[index]) in self.constants:
            raise Unsupported(f"has a constant as input {index + 1}, where a signal should be.")
        return self.signals[name]

    def constant(self, index: int) -> Array:
        if (name := self.node.input[index]) in self.signals or name in self.constants.of_batch:
            raise Unsupported(f"computes its input {index + 1}, which should be a constant.")
        return self.constants[name]

    def operands(self) -> tuple[list[Signal], list[Array]]:
        """The inputs of an operator that does not mind their order."""
        names = self.node.input
        constants = [self.constant(n) for n, name in enumerate(names) if name not in self.signals]
        return [self.signals[name] for name in names if name in self.signals], constants

    def setting(self, index: int, name: str, default: Any) -> list[Any]:
        """Numbers that are an input or an attribute, depending on the operator set."""
        return list(np.ravel(self.constant(index) if self.has(index) else self.get(name, default)))

    def axis(self, axis: int, added: int = 0) -> int:
        """An axis of the first input, as an axis of one of its examples."""
        rank = len(self.signal().shape) + added
        inner = axis + rank if axis < 0 else axis - bool(self.batch)
        if not 0 <= inner < max(rank, 1):
            raise Unsupported("works across the examples of a batch.")
        return int(inner)

    def reduced_axes(self) -> list[int]:
        axes = self.setting(1, "axes", [])
        if self.get("noop_with_empty_axes") and not axes:
            return []
        return sorted(map(self.axis, axes or range(len(self.signal().shape) + bool(self.batch))))

    @property
    def layer_name(self) -> str:
        """`conv1` from weights called `conv1.weight`; empty if they have no such name."""
        name, _, block = self.node.input[1].rpartition(".")
        return name if block == "weight" and not name.isdigit() else ""
