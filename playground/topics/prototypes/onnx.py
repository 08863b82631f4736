"""Radial basis units and Kohonen maps, as the files of release 0.1 hold them."""

from playground.formats.onnx.call import Call
from playground.formats.onnx.sketch import Signal, Unsupported
from playground.topics.prototypes.layers import KohonenMap, RadialBasis


def radial_basis(call: Call) -> Signal:
    centres, widths = call.constant(1), call.constant(2)
    kind = RadialBasis(len(centres))
    sources = call.sketch.end_to_end(call.signal())
    return call.sketch.add(kind, sources, centres=centres, widths=widths)


def kohonen_map(call: Call) -> Signal:
    prototypes, rows = call.constant(1), call.get("rows", 1)
    if len(prototypes) % rows:
        raise Unsupported("has units that do not fill its grid.")
    kind = KohonenMap(rows, len(prototypes) // rows)
    sources = call.sketch.end_to_end(call.signal())
    return call.sketch.add(kind, sources, prototypes=prototypes, progress=1)
