"""An ONNX model as bytes, with its weights laid in by NumPy.

Protobuf would copy them three times, and keep every other thread waiting meanwhile. Its format
allows this: a message is its fields end to end, and a long field is a header and then its bytes.
"""

from collections.abc import Mapping

import numpy as np
from onnx import GraphProto, ModelProto, TensorProto, helper

from playground.arrays import Array
from playground.errors import PlaygroundError

MOST_BYTES = 2**31 - 1  # protobuf reads no more

Parts = list[bytes | memoryview]


def serialised(model: ModelProto, constants: Mapping[str, Array]) -> memoryview:
    """The constants become the initialisers of the model's graph."""
    graph: Parts = [model.graph.SerializeToString()]
    for name, values in constants.items():
        graph += _field(GraphProto.INITIALIZER_FIELD_NUMBER, _tensor(name, values))
    rest = ModelProto()
    rest.CopyFrom(model)
    rest.ClearField("graph")
    parts = [rest.SerializeToString(), *_field(ModelProto.GRAPH_FIELD_NUMBER, graph)]
    if sum(map(len, parts)) > MOST_BYTES:
        raise PlaygroundError("This network would take more than the 2 GB of an ONNX file.")
    return np.concatenate([np.frombuffer(part, np.uint8) for part in parts]).data


def _tensor(name: str, values: Array) -> Parts:
    kind = helper.np_dtype_to_tensor_dtype(values.dtype)
    head = TensorProto(name=name, dims=values.shape, data_type=kind).SerializeToString()
    raw = values.astype(values.dtype.newbyteorder("<"), copy=False).ravel().view(np.uint8)
    return [head, *_field(TensorProto.RAW_DATA_FIELD_NUMBER, [raw.data])]


def _field(number: int, parts: Parts) -> Parts:
    """Wire type 2 says that a length follows."""
    return [_varint(number << 3 | 2) + _varint(sum(map(len, parts))), *parts]


def _varint(number: int) -> bytes:
    """Seven bits to a byte, the lowest first. The eighth says that more follow."""
    more, low = divmod(number, 128)
    return bytes([low + 128]) + _varint(more) if more else bytes([low])
