"""An ONNX model as a document that can be edited, given data and trained."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from math import prod
from pathlib import Path

import numpy as np
import onnx
from google.protobuf.message import DecodeError  # type: ignore[import-untyped]
from onnx import numpy_helper
from onnx.reference import ReferenceEvaluator

from playground.arrays import Shape
from playground.data.dataset import Schema
from playground.data.sources import Rows
from playground.document.building import input_nodes
from playground.document.document import Document
from playground.document.settings import Settings
from playground.engine.plan import MOST_ACTIVATIONS, Plan, plan_of
from playground.engine.weights import Weights
from playground.errors import MissingPart, PlaygroundError, SettingError
from playground.formats.onnx import notes, outline
from playground.formats.onnx.call import FLOATS, Call, Constant
from playground.formats.onnx.operators import OPERATORS
from playground.formats.onnx.sketch import Signal, Sketch, Unsupported
from playground.formats.onnx.writing import PRODUCER
from playground.nn.activations import ACTIVATIONS
from playground.nn.losses import LOSSES

# What exporters use to work out shapes and to prepare weights. These run once, on opening.
PLUMBING = {
    "Constant", "ConstantOfShape", "Shape", "Gather", "Expand", "CastLike", "Transpose", "Equal",
    "Sqrt", "Mod",
}  # fmt: skip
ANY_BATCH = 7919  # stands for a free batch size: a prime, so no reshaping fits it by chance
OLDEST_OPSET = 7  # before this, broadcasting followed other rules


def load(path: Path) -> Document:
    try:
        model = onnx.load(path, format="protobuf")
        with np.errstate(all="ignore"):  # the weights are checked at the end
            return document_of(model, path.stem)
    except OSError as error:
        reason = f"{error.strerror or error}."
    except DecodeError:
        reason = "it is not an ONNX model, or it is damaged."
    except (onnx.checker.ValidationError, ValueError, TypeError, LookupError) as error:
        reason = f"it is damaged, or the file of weights beside it is missing. ({error})"
    except MissingPart as error:
        raise MissingPart(f"Cannot open {path}: {error}") from error
    except PlaygroundError as error:
        reason = str(error)
    raise PlaygroundError(f"Cannot open {path}: {reason}")


def document_of(model: onnx.ModelProto, title: str) -> Document:
    ours = model.producer_name == PRODUCER
    if ours:
        outline.fold(model)
        _bypass_preprocessing(model.graph)
    _refuse_unknown(model.graph)
    sketch, entrance = Sketch(), _entrance(model.graph)
    batch, shape = _batch_and_shape(entrance)
    schema = Schema((1, *shape) if len(shape) == 2 else shape)
    inputs = [sketch.add(node.kind, [], node.name).nodes[0] for node in input_nodes(schema)]
    graph = sketch.graph(_follow(model, sketch, entrance, Signal(tuple(inputs), shape), batch))
    plan = plan_of(graph)
    schema, loss = notes.stated(model) if ours else _likely_task(plan, schema)
    precision = "float64" if entrance.type.tensor_type.elem_type == FLOATS[1] else "float32"
    start = Weights.loose(sketch.blocks).fitted(plan, precision)
    if not np.isfinite(start.vector).all():
        raise PlaygroundError("some of its weights are not numbers.")
    return Document(
        title=model.graph.name if ours else title,
        description=model.doc_string,
        data=_no_examples(schema),
        # Small steps of Adam suit most networks, and spoil little of what this one has learned.
        settings=Settings(
            learning_rate=0.001, batch_size=32, optimizer="adam", precision=precision,
            loss=loss if loss in LOSSES else "auto",
            epochs=10 if schema.pictures else Settings().epochs,
        ),
        graph=graph,
        hand_set=True,
        start=start,
    )  # fmt: skip


def _bypass_preprocessing(graph: onnx.GraphProto) -> None:
    """In a document, a table's preprocessing belongs to the data rather than to the graph."""
    for node in graph.node:
        if node.name.startswith(f"{notes.SCOPE}/"):
            signal = node.input[-1 if node.op_type == "Where" else 0]
            node.CopyFrom(onnx.helper.make_node("Identity", [signal], node.output))


def _refuse_unknown(graph: onnx.GraphProto) -> None:
    if not graph.output:
        raise PlaygroundError("it holds no network.")
    used = set(map(_operator_of, graph.node))
    if unknown := sorted(used - OPERATORS.keys() - PLUMBING):
        operators = "operators" if unknown[1:] else "operator"
        raise PlaygroundError(f"it uses the unsupported {operators} {', '.join(unknown)}.")


def _operator_of(node: onnx.NodeProto) -> str:
    return str(node.op_type if node.domain in ("", "ai.onnx") else f"{node.domain}.{node.op_type}")


def _entrance(graph: onnx.GraphProto) -> onnx.ValueInfoProto:
    weights = {tensor.name for tensor in graph.initializer}
    inputs = [each for each in graph.input if each.name not in weights]
    if len(inputs) != 1:
        raise PlaygroundError(f"it has {len(inputs)} inputs. It needs one, and its weights.")
    if inputs[0].type.tensor_type.elem_type not in FLOATS:
        raise PlaygroundError("its input is neither float32 nor float64.")
    entrance: onnx.ValueInfoProto = inputs[0]
    return entrance


def _batch_and_shape(entrance: onnx.ValueInfoProto) -> tuple[int, Shape]:
    sizes = [axis.dim_value for axis in entrance.type.tensor_type.shape.dim]
    batch, shape = (max(sizes[0], 0) or ANY_BATCH, sizes[1:]) if sizes[1:] else (0, sizes)
    if not 1 <= len(shape) <= 3 or min(shape) < 1:
        raise PlaygroundError(
            "its input must be N × features or N × channels × height × width, with only N free."
        )
    if prod(shape) > MOST_ACTIVATIONS:
        raise PlaygroundError(f"its input has more than {MOST_ACTIVATIONS:,} values.")
    return batch, tuple(shape)


def _follow(
    model: onnx.ModelProto, sketch: Sketch, entrance: onnx.ValueInfoProto, first: Signal, batch: int
) -> list[str]:
    """Draw every operator into the sketch, and give the nodes that hold the outputs."""
    graph = model.graph
    opset = max(
        (each.version for each in model.opset_import if each.domain in ("", "ai.onnx")), default=0
    )
    if opset < OLDEST_OPSET:
        raise PlaygroundError(f"its operator set, {opset}, is older than {OLDEST_OPSET}.")
    readers = Counter(name for node in graph.node if node.op_type != "Shape" for name in node.input)
    readers.update(output.name for output in graph.output)
    tensors: dict[str, Signal | Constant] = {
        tensor.name: Constant(numpy_helper.to_array(tensor)) for tensor in graph.initializer
    }
    # A few bytes can ask for gigabytes, so what is computed must be in proportion to the file.
    allowance = MOST_ACTIVATIONS + 4 * sum(prod(tensor.dims) for tensor in graph.initializer)
    tensors[entrance.name] = first._replace(private=False)
    for node in graph.node:
        with _naming(node):
            if any(readers[name] for name in node.output[1:] if name):
                raise Unsupported("has a second result that is in use.")
            inputs = [tensors[name] if name else None for name in node.input]
            call = Call(node, inputs, sketch, first.nodes, opset, batch)
            if any(isinstance(each, Signal) for each in inputs):
                result = _result(call)
            elif (allowance := allowance - _size_made(call)) >= 0:
                result = _computed(call)
            else:
                raise Unsupported(f"makes more than {MOST_ACTIVATIONS:,} values in all.")
            if isinstance(result, Signal) and readers[node.output[0]] > 1:
                result = result._replace(private=False)
            tensors[node.output[0]] = result
    ends = [tensors[output.name] for output in graph.output]
    if not all(isinstance(end, Signal) for end in ends):
        raise PlaygroundError("one of its outputs does not depend on its input.")
    return [node for end in ends if isinstance(end, Signal) for node in end.nodes]


def _result(call: Call) -> Signal | Constant:
    operator = _operator_of(call.node)
    if operator == "Shape":
        whole = [call.batch] * bool(call.batch) + list(call.signal().shape)
        return Constant(np.array(whole[call.get("start") : call.get("end")], np.int64), True)
    if operator not in OPERATORS:
        raise Unsupported("is supported on constants only, and here it works on a signal.")
    return OPERATORS[operator](call)


def _constants(call: Call) -> dict[str, Constant]:
    given = zip(call.node.input, call.inputs, strict=True)
    return {name: each for name, each in given if isinstance(each, Constant)}


def _size_made(call: Call) -> int:
    """How many values an operator would make from its constants, found without making them."""
    if call.node.op_type == "Constant":  # those are in the file
        return 0
    arrays = {name: each.array for name, each in _constants(call).items()}
    types = {
        name: onnx.helper.make_tensor_type_proto(
            onnx.helper.np_dtype_to_tensor_dtype(array.dtype), array.shape
        )
        for name, array in arrays.items()
    }
    sizes = {name: numpy_helper.from_array(each) for name, each in arrays.items() if each.ndim < 2}
    schema = onnx.defs.get_schema(call.node.op_type, call.opset)
    made = onnx.shape_inference.infer_node_outputs(schema, call.node, types, sizes).values()
    return sum(prod(max(n.dim_value, 1) for n in each.tensor_type.shape.dim) for each in made)


def _computed(call: Call) -> Constant:
    node, constants = call.node, _constants(call)
    # Only as part of a graph does an operator follow the rules of the model's operator set.
    untyped = onnx.helper.make_empty_tensor_value_info
    inputs, outputs = list(map(untyped, constants)), list(map(untyped, node.output))
    graph = onnx.helper.make_graph([node], "constant", inputs, outputs)
    evaluator = ReferenceEvaluator(graph, opsets={node.domain: call.opset})
    results = list(evaluator.run(None, {name: each.array for name, each in constants.items()}))
    return Constant(np.asarray(results[0]), any(each.measured for each in constants.values()))


@contextmanager
def _naming(node: onnx.NodeProto) -> Iterator[None]:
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


def _no_examples(schema: Schema) -> Rows:
    answers = np.empty(0, int) if schema.classes else np.empty((0, len(schema.target_names)))
    return Rows(schema, np.empty((0, *schema.shape)), answers, np.empty(0, np.uint8))


def _likely_task(plan: Plan, schema: Schema) -> tuple[Schema, str]:
    """Several outputs are taken for classes, and so is one that is a chance or a decision."""
    activation, size = plan.outputs[0].activation, plan.output_size
    decides = size > 1 or activation == "sigmoid" or ACTIVATIONS[activation].threshold
    classes = tuple(map(str, range(max(size, 2)))) if decides else ()
    names = () if schema.pictures else tuple(f"x{n + 1}" for n in range(schema.size))
    bare = decides and activation == "identity" and len(plan.output_stages) == 1
    return Schema(schema.shape, classes, names), "logits" if bare else "auto"
