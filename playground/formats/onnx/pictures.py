"""The ONNX operators that work on maps. One that slides along a line has maps of one row."""

from collections.abc import Callable, Sequence
from functools import partial
from math import ceil, prod

import numpy as np
from msgspec.structs import replace

from playground.formats.onnx.call import Call, as_typed
from playground.formats.onnx.sketch import Signal, Sketch, Unsupported, numbered
from playground.formats.onnx.unfolding import WEIGHING, unfolding_filters
from playground.nn import layers as kinds
from playground.tensor.windows import Window, Windows


def _conv(call: Call) -> Signal:
    sketch, signal, filters = call.sketch, _maps(call), call.constant(1)
    windows, groups = (
        _windows(call, call.get("kernel_shape", filters.shape[2:])),
        call.get("group", 1),
    )
    filters = filters.reshape(*filters.shape[:2], windows[0].size, windows[1].size)
    if filters.shape[1] * groups != signal.shape[0]:
        raise Unsupported("has filters that do not fit the channels of its input.")
    padded = any(any(window.border) for window in windows)
    if signal.shape[1:] == (1, 1) and groups == 1 and not padded:  # as after global pooling
        layer = sketch.dense(signal, filters.reshape(len(filters), -1).T, call.layer_name)
        maps = layer.reshape(-1, 1, 1)
    else:
        source = sketch.nodes[sketch.arranged(signal)]
        pad, feeding = source.kind, [source.id]
        if isinstance(pad, kinds.Pad) and pad.fill == "constant" and not (padded or source.off):
            feeding, (down, across) = sketch.sources[source.id], windows
            windows = _padded(down, pad.top, pad.bottom), _padded(across, pad.left, pad.right)
        kind = kinds.Convolution.of(
            windows, filters=len(filters), activation="identity", bias=False, groups=groups
        )
        maps = sketch.add(kind, feeding, call.layer_name, filters=filters)
    if call.has(2):
        maps = sketch.shifted(maps, call.constant(2)[:, None, None])
    return _in_rank(call, maps)


def _pool(call: Call, method: str) -> Signal:
    sketch, signal = call.sketch, _maps(call)
    down, across = stated = _windows(call, call.get("kernel_shape"))
    _, height, width = signal.shape
    windows = stated
    if call.get("ceil_mode"):
        windows = _rounding_up(down, height), _rounding_up(across, width)
    counts_padding = method == "max" or call.get("count_include_pad")
    padded = any(any(window.border) for window in windows)
    if method == "average" and not padded and (down.size, across.size) == (height, width):
        return _in_rank(call, _global_pool(sketch, signal, method))
    if method == "average" and padded and not (counts_padding and windows == stated):
        method = "inner_average"
        if counts_padding and any(borders := (*down.border, *across.border)):
            # The stated padding counts in a mean, but not what the last window hangs over by.
            signal = sketch.add(kinds.Pad(*borders), [sketch.arranged(signal)])
            windows = (
                _padded(down, 0, windows[0].overhang - down.overhang),
                _padded(across, 0, windows[1].overhang - across.overhang),
            )
    kind = kinds.Pooling.of(windows, method=method)
    return _in_rank(call, sketch.add(kind, [sketch.arranged(signal)]))


def _pad(call: Call) -> Signal:
    signal, rank = call.signal(), len(call.signal().shape)
    given = np.reshape(call.setting(1, "pads", []), (2, -1)).T.tolist()
    axes = call.setting(3, "axes", range(len(given)))
    borders = {call.axis(axis): each for axis, each in zip(axes, given, strict=True) if any(each)}
    fill, (value,) = call.get("mode", "constant"), call.setting(2, "value", 0)
    if not borders:
        return signal
    if fill == "constant" and value:
        raise Unsupported("fills its border with another number than 0.")
    if rank > 3 or len(borders) == 3:
        raise Unsupported("pads more than a height and a width.")
    # The channels are an axis without a border: the one that the node has for them, if possible.
    signal, extra = signal.reshape(*[1] * (3 - rank), *signal.shape), 3 - rank
    orders = [o for o in ((0, 1, 2), (2, 0, 1), (1, 0, 2)) if o[0] - extra not in borders]
    order = max(orders, key=lambda order: call.sketch.in_order(signal.transpose(*order)))
    (top, bottom), (left, right) = (borders.get(axis - extra, (0, 0)) for axis in order[1:])
    source = call.sketch.arranged(signal.transpose(*order))
    maps = call.sketch.add(kinds.Pad(top, bottom, left, right, fill), [source])
    maps = maps.transpose(*np.argsort(order))
    return maps.reshape(*maps.shape[extra:])


def _einsum(call: Call) -> Signal:
    """A locally connected layer, as the playground exports one."""
    sketch, weights = call.sketch, call.constant(1)
    node = sketch.nodes[sketch.arranged(_maps(call))]
    patches = node.kind
    if call.get("equation") == WEIGHING and isinstance(patches, kinds.Convolution):
        filters = sketch.blocks[node.key("filters")]
        plain = node.activation == "identity" and not (patches.bias or node.off)
        if plain and np.array_equal(filters, unfolding_filters(patches.groups, patches.size)):
            kind = kinds.LocallyConnected.of(
                patches.windows, filters=len(weights), activation="identity"
            )
            weights = weights.reshape(*weights.shape[:3], patches.groups, *filters.shape[2:])
            return sketch.add(kind, sketch.sources[node.id], call.layer_name, weights=weights)
    raise Unsupported("is supported only as part of a locally connected layer.")


def _response_norm(call: Call) -> Signal:
    usual = {"alpha": 1e-4, "beta": 0.75, "bias": 1}
    numbers = (as_typed(call.get(name, default)) for name, default in usual.items())
    kind = kinds.ResponseNorm(call.get("size"), *numbers)
    return _in_rank(call, call.sketch.add(kind, [call.sketch.arranged(_maps(call))]))


def _global_pool(sketch: Sketch, maps: Signal, method: str) -> Signal:
    _, height, width = maps.shape
    whole = kinds.Pooling.of((Window(height, 2, 0), Window(width, 2, 0)))
    kind = whole if method == "max" else kinds.GlobalPooling()
    return sketch.add(kind, [sketch.arranged(maps)]).reshape(-1, 1, 1)


def _whole_maps(call: Call, method: str) -> Signal:
    return _in_rank(call, _global_pool(call.sketch, _maps(call), method))


def _reduce(call: Call, method: str) -> Signal:
    signal, axes = call.signal(), call.reduced_axes()
    pooled = _global_pool(call.sketch, _grouped(signal, axes)[0], method)
    if method == "sum":
        pooled = call.sketch.scaled(pooled, signal.cells.size // pooled.cells.size)
    return pooled.reshape(
        *signal.cells.max(tuple(axes), keepdims=call.get("keepdims", 1) > 0).shape
    )


def layer_norm(sketch: Sketch, signal: Signal, axes: Sequence[int], epsilon: float) -> Signal:
    groups, order = _grouped(signal := sketch.one(signal), axes)
    kind, held = kinds.LayerNorm(epsilon=as_typed(epsilon)), sketch.shapes[signal.nodes[0]]
    if len(groups.cells) == 1:
        return sketch.cellwise(kind, signal)
    if np.array_equal(
        groups.reshape(len(groups.cells), -1).cells.T, numbered(held).reshape(held[0], -1)
    ):
        return sketch.cellwise(replace(kind, over="channels"), signal)
    maps = sketch.add(replace(kind, over="maps"), [sketch.arranged(groups)])
    return maps.reshape(*signal.transpose(*order).shape).transpose(*np.argsort(order))


def _grouped(signal: Signal, axes: Sequence[int]) -> tuple[Signal, list[int]]:
    """As maps that each hold the cells along these axes, and the order of axes that makes them."""
    order = [*(axis for axis in range(len(signal.shape)) if axis not in axes), *axes]
    *heights, width = [1, *(signal.shape[axis] for axis in axes)]
    return signal.transpose(*order).reshape(-1, prod(heights), width), order


def _maps(call: Call) -> Signal:
    shape = call.signal().shape
    if len(shape) not in (2, 3) or not call.batch:
        raise Unsupported("works on something other than N × channels × height × width.")
    return call.signal().reshape(shape[0], -1, shape[-1])


def _in_rank(call: Call, maps: Signal) -> Signal:
    return maps if len(call.signal().shape) == 3 else maps.reshape(maps.shape[0], -1)


def _windows(call: Call, sizes: Sequence[int]) -> Windows:
    sides, mode = call.signal().shape[1:], call.get("auto_pad", "NOTSET")
    strides, gaps = (call.get(name, [1] * len(sides)) for name in ("strides", "dilations"))
    borders = np.reshape(call.get("pads", [0, 0] * len(sides)), (2, -1)).T.tolist()
    windows = [Window(1, 1, 0)]
    for side, size, stride, gap, border in zip(sides, sizes, strides, gaps, borders, strict=True):
        window = Window(size, stride, 0, 0, gap)
        if mode != "NOTSET":
            total = window.reach - 1 - (side - 1) % stride
            if total < -1 and mode != "VALID" and call.node.op_type != "Conv":
                raise Unsupported("needs less than no padding, on which runtimes disagree.")
            less, more = max(total, 0) // 2, max(total + 1, 0) // 2
            border = {"VALID": (0, 0), "SAME_UPPER": (less, more), "SAME_LOWER": (more, less)}[mode]
        windows.append(_padded(window, *border))
    return windows[-2], windows[-1]


def _padded(window: Window, before: int, after: int) -> Window:
    return window._replace(padding=before, overhang=after - before)


def _rounding_up(window: Window, side: int) -> Window:
    """A last window may hang over the far edge, as long as it begins before the map ends."""
    room = side + sum(window.border) - window.reach
    last = ceil(room / window.stride) * window.stride
    if last < side + window.padding:
        return window._replace(overhang=window.overhang + last - room)
    return window


PICTURE_OPERATORS: dict[str, Callable[[Call], Signal]] = {
    "Conv": _conv,
    "Pad": _pad,
    "Einsum": _einsum,
    "LRN": _response_norm,
    "MaxPool": partial(_pool, method="max"),
    "AveragePool": partial(_pool, method="average"),
    "GlobalMaxPool": partial(_whole_maps, method="max"),
    "GlobalAveragePool": partial(_whole_maps, method="average"),
    "ReduceMax": partial(_reduce, method="max"),
    "ReduceMean": partial(_reduce, method="average"),
    "ReduceSum": partial(_reduce, method="sum"),
}
