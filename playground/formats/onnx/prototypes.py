"""Radial basis units and Kohonen maps, as functions that a model defines for itself.

A runtime expands them into standard operators, and the playground reads each back as one node.
"""

from collections.abc import Callable, Iterable

import onnx

from playground.formats.onnx.call import Call
from playground.formats.onnx.sketch import Signal, Unsupported
from playground.nn import layers as kinds

DOMAIN = "playground"

_HEAD = f'<domain: "{DOMAIN}", opset_import: ["" : 17]>'
_DISTANCES = """
    axis = Constant <value_ints = [1]> ()
    points = Unsqueeze (x, axis)
    apart = Sub (points, prototypes)
    distances = ReduceSumSquare <axes = [2], keepdims = 0> (apart)
"""
_FUNCTIONS = {
    "RadialBasis": f"""{_HEAD} RadialBasis (x, prototypes, widths) => (y) {{ {_DISTANCES}
        factor = Constant <value_float = -0.5> ()
        scaled = Mul (distances, factor)
        variances = Mul (widths, widths)
        exponents = Div (scaled, variances)
        y = Exp (exponents)
    }}""",
    "KohonenMap": f"""{_HEAD} KohonenMap <rows> (x, prototypes) => (y) {{ {_DISTANCES}
        nearness = Neg (distances)
        y = Hardmax <axis = 1> (nearness)
    }}""",
}


def functions_for(nodes: Iterable[onnx.NodeProto]) -> list[onnx.FunctionProto]:
    used = sorted({node.op_type for node in nodes if node.domain == DOMAIN})
    return [onnx.parser.parse_function(_FUNCTIONS[name]) for name in used]


def _radial_basis(call: Call) -> Signal:
    centres, widths = call.constant(1), call.constant(2)
    kind = kinds.RadialBasis(len(centres))
    return call.sketch.add(kind, call.signal().nodes, centres=centres, widths=widths)


def _kohonen_map(call: Call) -> Signal:
    prototypes, rows = call.constant(1), call.get("rows", 1)
    if len(prototypes) % rows:
        raise Unsupported("has units that do not fill its grid.")
    kind = kinds.KohonenMap(rows, len(prototypes) // rows)
    return call.sketch.add(kind, call.signal().nodes, prototypes=prototypes, progress=1)


PROTOTYPE_OPERATORS: dict[str, Callable[[Call], Signal]] = {
    f"{DOMAIN}.RadialBasis": _radial_basis,
    f"{DOMAIN}.KohonenMap": _kohonen_map,
}
