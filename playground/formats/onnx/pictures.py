"""The ONNX operators that work on maps."""

from collections.abc import Callable
from functools import partial

import numpy as np

from playground.formats.onnx.call import Call
from playground.formats.onnx.sketch import Signal, Unsupported
from playground.formats.onnx.unfolding import WEIGHING, unfolding_filters
from playground.nn import layers as kinds
from playground.tensor.windows import Window


def _conv(call: Call) -> Signal:
    signal, filters, groups = call.signal(), call.constant(1), call.get("group", 1)
    size, stride, padding, overhang, _ = _window(call, filters.shape[2:])
    if overhang:
        raise Unsupported("pads some sides more than others.")
    if filters.shape[1] * groups != signal.shape[0]:
        raise Unsupported("has filters that do not fit the channels of its input.")
    if signal.shape[1:] == (1, 1) and (padding, groups) == (0, 1):  # as after global pooling
        layer = call.sketch.dense(signal, filters.reshape(len(filters), -1).T, call.layer_name)
        maps = layer._replace(shape=(len(filters), 1, 1))
    else:
        kind = kinds.Convolution(len(filters), size, stride, padding, "identity", False, groups)
        maps = call.sketch.add(kind, [call.maps()], call.layer_name, filters=filters)
    return call.sketch.shifted(maps, call.constant(2)[:, None, None]) if call.has(2) else maps


def _pool(call: Call, method: str) -> Signal:
    sides = tuple(call.get("kernel_shape"))
    if method == "average" and sides == call.signal().shape[1:] and not any(call.get("pads", [])):
        return _global_pool(call, method)
    window = _window(call, sides)
    size, stride, padding, overhang, _ = window
    if method == "average" and any(window.border) and not call.get("count_include_pad"):
        raise Unsupported("leaves the padding out of its means (count_include_pad=0).")
    if call.get("ceil_mode"):
        extents = call.signal().shape[1:]
        # The last window may hang over the edge, but must begin inside the map.
        places = [
            min(window.places(side + stride - 1), (side + padding - 1) // stride + 1)
            for side in extents
        ]
        hanging = (window._replace(overhang=more) for more in range(overhang, size))
        fitting = (each for each in hanging if [*map(each.places, extents)] == places)
        window = next(fitting, window)
        exact = method == "max" or window.overhang == overhang
        if not exact or [*map(window.places, extents)] != places:
            raise Unsupported("averages a last window that hangs over the edge (ceil_mode).")
    return call.sketch.add(kinds.Pooling(method, *window[:4]), [call.maps()])


def _einsum(call: Call) -> Signal:
    """A locally connected layer, as the playground exports one."""
    sketch, weights = call.sketch, call.constant(1)
    node = sketch.changeable(call.signal())
    if call.get("equation").decode() == WEIGHING and node and node.activation == "identity":
        patches, channels = node.kind, getattr(node.kind, "groups", 0)
        if isinstance(patches, kinds.Convolution) and not patches.bias:
            size, stride, padding, *_ = patches.window
            if np.array_equal(
                sketch.blocks[node.key("filters")], unfolding_filters(channels, size)
            ):
                kind = kinds.LocallyConnected(len(weights), size, stride, padding, "identity")
                weights = weights.reshape(*weights.shape[:3], channels, size, size)
                return sketch.add(kind, sketch.sources[node.id], call.layer_name, weights=weights)
    raise Unsupported("is supported only as part of a locally connected layer.")


def _response_norm(call: Call) -> Signal:
    usual = {"alpha": 1e-4, "beta": 0.75, "bias": 1}
    numbers = (call.decimal(name, default) for name, default in usual.items())
    kind = kinds.ResponseNorm(call.get("size"), *numbers)
    return call.sketch.add(kind, [call.maps()])


def _global_pool(call: Call, method: str) -> Signal:
    maps = call.maps()
    channels, height, width = call.signal().shape
    if method == "max" and height != width:
        raise Unsupported(f"has a {height}×{width} window, and windows must be square.")
    kind = kinds.GlobalPooling() if method == "average" else kinds.Pooling(size=height)
    return call.sketch.add(kind, [maps])._replace(shape=(channels, 1, 1))


def _reduce(call: Call, method: str) -> Signal:
    shape = call.signal().shape
    if len(shape) != 3 or sorted(call.axes(len(shape))) != [1, 2]:
        raise Unsupported("runs over other axes than the height and width of each map.")
    pooled = _global_pool(call, method)
    return pooled if call.get("keepdims", 1) else pooled._replace(shape=shape[:1])


def _window(call: Call, sides: tuple[int, ...]) -> Window:
    extents = call.signal().shape[1:]
    if len(sides) != 2 or len(extents) != 2:
        raise Unsupported(f"slides in {len(sides)} directions, and windows slide in 2.")
    if set(call.get("dilations", [1])) != {1}:
        raise Unsupported("has gaps in its window (dilations).")
    if len(set(sides)) > 1:
        raise Unsupported(f"has a {kinds.shape_text(sides)} window, and windows must be square.")
    if len(strides := set(call.get("strides", [1]))) > 1:
        raise Unsupported("has different strides down and across.")
    size, stride, pads = sides[0], strides.pop(), call.get("pads", [0] * 4)
    if (mode := call.get("auto_pad", b"")).startswith(b"SAME"):
        totals = [max(size - 1 - (extent - 1) % stride, 0) for extent in extents]
        less, more = [each // 2 for each in totals], [each - each // 2 for each in totals]
        pads = less + more if mode == b"SAME_UPPER" else more + less
    top, left, bottom, right = pads
    if top != left or bottom != right or bottom < top:
        raise Unsupported("pads some sides more than others.")
    return Window(size, stride, top, bottom - top)


PICTURE_OPERATORS: dict[str, Callable[[Call], Signal]] = {
    "Conv": _conv,
    "Einsum": _einsum,
    "LRN": _response_norm,
    "MaxPool": partial(_pool, method="max"),
    "AveragePool": partial(_pool, method="average"),
    "GlobalMaxPool": partial(_global_pool, method="max"),
    "GlobalAveragePool": partial(_global_pool, method="average"),
    "ReduceMax": partial(_reduce, method="max"),
    "ReduceMean": partial(_reduce, method="average"),
}
