"""The lines of the `nn.Module`: a layer to declare and a line of `forward` for each layer."""

import keyword
import re
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from playground.data.dataset import Schema
from playground.errors import PlaygroundError
from playground.formats.layers import Layer, columns_of, translation, unused
from playground.nn import layers as kinds
from playground.nn.activations import ACTIVATIONS, LEAK
from playground.tensor.windows import Window

# What `forward` needs for itself, and what every `nn.Module` has already.
RESERVED = """
    self x torch nn step sign sums activate predict add_module apply bfloat16 buffers
    call_super_init children compile cpu cuda double dump_patches eval extra_repr float forward
    get_buffer get_extra_state get_parameter get_submodule half ipu load_state_dict modules mtia
    named_buffers named_children named_modules named_parameters parameters requires_grad
    set_extra_state set_submodule share_memory state_dict to to_empty train training type xpu
    zero_grad
"""


class Form(NamedTuple):
    argument: str  # an expression
    module: str = ""  # the layer that it goes through, if any


class Module:
    def __init__(self, layers: Sequence[Layer], schema: Schema) -> None:
        self.layers, self.schema = layers, schema
        taken = {*RESERVED.split(), *keyword.kwlist}
        self.names = {layer: unused(_identifier(layer), taken) for layer in layers}
        self.variables = dict(self.names)
        self.declarations: list[str] = []
        self.statements: list[str] = []
        self.scales_dropout = False
        self._first_twins: dict[str, Layer] = {}
        # A plain chain passes one `x` along, as PyTorch's tutorials do.
        chain = all(layer.sources == (layers[index],) for index, layer in enumerate(layers[1:]))
        for layer in layers:
            self._add(layer, "x" if chain else self.names[layer])
        self.outputs = [layer for layer in layers if layer.output]

    @property
    def sums(self) -> str:
        """What `forward` returns."""
        return self.row(self.outputs)

    @property
    def heads(self) -> list[tuple[Layer, str]]:
        """Each output layer, and what picks its columns out of all the outputs."""
        heads, start = [], 0
        for layer in self.outputs:
            stop = start + layer.size
            heads.append((layer, f"[:, {start}:{stop}]" if self.outputs[1:] else ""))
            start = stop
        return heads

    @property
    def activated(self) -> str:
        """The outputs, from `sums`."""
        parts = []
        for layer, columns in self.heads:
            if layer.shape[1:] and (layer.switches is not None):
                maps = f"sums{columns}.view(-1, {_listed(layer.shape)})"
                parts.append(f"({self._finished(layer, maps, maps=True)}).flatten(1)")
            else:
                parts.append(self._finished(layer, f"sums{columns}", maps=False))
        return _concatenated(parts)

    def heard(self, layer: Layer) -> list[str]:
        return [self.variables[source] for source in layer.sources]

    def row(self, layers: Sequence[Layer]) -> str:
        """Some layers flattened and laid end to end."""
        return _concatenated(
            [self.variables[each] + ".flatten(1)" * (len(each.shape) > 1) for each in layers]
        )

    def _add(self, layer: Layer, variable: str) -> None:
        value, module = translation(KIND_FORMS, layer, "PyTorch")(self, layer, layer.node.kind)
        if module:
            self.declarations.append(f"self.{self.names[layer]} = {self._twin(layer) or module}")
            value = f"self.{self.names[layer]}({value})"
        if not layer.output:
            value = self._finished(layer, value, maps=len(layer.shape) > 1)
        if value == "x":  # the whole input needs no other name
            variable = "x"
        else:
            self.statements.append(f"{variable} = {value}")
        self.variables[layer] = variable

    def _twin(self, layer: Layer) -> str:
        """The earlier module that holds its parameters, if it shares any."""
        first = self._first_twins.setdefault(layer.node.shares or layer.node.id, layer)
        if first is layer:
            return ""
        cells = np.arange(layer.plan.size, dtype=np.int32)
        if not all(map(np.array_equal, first.blocks(cells).values(), layer.blocks(cells).values())):
            raise PlaygroundError(
                f"{layer.name} shares the weights of {first.name}, but takes its inputs in another "
                "order, which a PyTorch module cannot. Link both in the order of their sources."
            )
        return f"self.{self.names[first]}"

    def _finished(self, layer: Layer, value: str, maps: bool) -> str:
        """Activation, switched-off units and dropout, as in the engine."""
        node, form = layer.node, ACTIVATION_FORMS[layer.node.activation]
        activation = ACTIVATIONS[node.activation]
        if activation.joint and maps:
            value = f"{form.format(f'({value}).flatten(1)')}.view(-1, {_listed(layer.shape)})"
        else:
            value = form.format(value + ", slope=1" * (activation.threshold and layer.output))
        if (switches := layer.switches) is not None:
            on = f"{'sums' if layer.output else 'x'}.new_tensor({switches.ravel().tolist()})"
            value = f"({value}) * {on}{'[:, None, None]' * maps}"
        if node.keep < 1:
            value = f"F.dropout({value}, {1 - node.keep:.12g}, self.training)"
            if not getattr(node.kind, "rescale", False):
                value, self.scales_dropout = f"{node.keep} * {value}", True
        return value


def _identifier(layer: Layer) -> str:
    """Letters, digits and underscores only, so that no name can ever be read as code."""
    name = "_".join(re.findall(r"[a-z0-9]+", layer.name.lower()))[:40].rstrip("_")
    usable = name[:1].isalpha() and not name.startswith("register_")
    return name if usable else f"{layer.node.kind.prefix}_{name}".rstrip("_")


def _concatenated(parts: Sequence[str]) -> str:
    return f"torch.cat([{', '.join(parts)}], dim=1)" if parts[1:] else parts[0]


def _listed(numbers: Sequence[int]) -> str:
    return ", ".join(map(str, numbers))


def _call(name: str, *arguments: int, **options: tuple[object, object]) -> str:
    """A call that names only the options, each a (value, default), that differ from PyTorch's."""
    given = [f"{key}={value}" for key, (value, default) in options.items() if value != default]
    return f"nn.{name}({', '.join([*map(str, arguments), *given])})"


def _input(module: Module, layer: Layer, kind: kinds.Input) -> Form:
    value, whole, columns = "x", module.schema, columns_of(*layer.nodes)
    if layer.shape != whole.shape:
        value += ".flatten(1)" * whole.pictures
        value += f"[:, {columns.start}:{columns.stop}]" * (layer.size < whole.size)
        value += f".reshape(-1, {_listed(layer.shape)})" * (len(layer.shape) > 1)
    return Form(value)


def _neurons(module: Module, layer: Layer, kind: kinds.Neurons) -> Form:
    fan_in = sum(source.size for source in layer.sources)
    linear = _call("Linear", fan_in, layer.size, bias=(kind.bias, True))
    return Form(module.row(layer.sources), linear)


def _convolution(module: Module, layer: Layer, kind: kinds.Convolution) -> Form:
    options = {**_sliding(kind.window, 1), "groups": (kind.groups, 1), "bias": (kind.bias, True)}
    convolution = _call("Conv2d", layer.sources[0].shape[0], kind.filters, **options)
    return Form(module.heard(layer)[0], convolution)


def _locally_connected(module: Module, layer: Layer, kind: kinds.LocallyConnected) -> Form:
    channels, (size, stride, padding, *_) = layer.sources[0].shape[0], kind.window
    declaration = f"LocallyConnected({channels}, {layer.shape}, {size=}, {stride=}, {padding=})"
    return Form(module.heard(layer)[0], declaration)


def _response_norm(module: Module, layer: Layer, kind: kinds.ResponseNorm) -> Form:
    options = {"alpha": (kind.alpha, 1e-4), "beta": (kind.beta, 0.75), "k": (kind.offset, 1)}
    return Form(module.heard(layer)[0], _call("LocalResponseNorm", kind.size, **options))


def _pooling(module: Module, layer: Layer, kind: kinds.Pooling) -> Form:
    (maps,), (size, stride, padding, overhang, _) = module.heard(layer), kind.window
    if overhang or 2 * padding > size:  # more than PyTorch's pools will add by themselves
        border = "-torch.inf" if kind.method == "max" else 0
        maps, padding = f"F.pad({maps}, {(padding, padding + overhang) * 2}, value={border})", 0
    name = "MaxPool2d" if kind.method == "max" else "AvgPool2d"
    return Form(maps, _call(name, **_sliding(Window(size, stride, padding), size)))


def _sliding(window: Window, usual_stride: int) -> dict[str, tuple[object, object]]:
    size, stride, padding, *_ = window
    return {"kernel_size": (size, None), "stride": (stride, usual_stride), "padding": (padding, 0)}


def _global_pooling(module: Module, layer: Layer, kind: kinds.GlobalPooling) -> Form:
    return Form(module.heard(layer)[0] + ".mean(dim=(2, 3))" * (len(layer.sources[0].shape) > 1))


def _batch_norm(module: Module, layer: Layer, kind: kinds.BatchNorm) -> Form:
    name = "BatchNorm2d" if layer.shape[1:] else "BatchNorm1d"
    return Form(module.heard(layer)[0], _call(name, layer.shape[0], eps=(kind.epsilon, 1e-5)))


def _feature(module: Module, layer: Layer, kind: kinds.Feature) -> Form:
    forms = {"square": "{} ** 2", "product": "{} * {}", "sine": "torch.sin({})"}
    return Form(forms[kind.function].format(*module.heard(layer)))


def _radial_basis(module: Module, layer: Layer, kind: kinds.RadialBasis) -> Form:
    features = sum(source.size for source in layer.sources)
    return Form(module.row(layer.sources), f"RadialBasis({features}, {kind.units}, {kind.spread})")


def _kohonen(module: Module, layer: Layer, kind: kinds.KohonenMap) -> Form:
    raise PlaygroundError(
        f"{layer.name} is a Kohonen map, which learns by a rule that PyTorch's optimisers do not "
        "have. Export it as ONNX to use it elsewhere."
    )


KIND_FORMS: dict[str, Callable[[Module, Layer, Any], Form]] = {
    "input": _input,
    "neurons": _neurons,
    "convolution": _convolution,
    "locally_connected": _locally_connected,
    "response_norm": _response_norm,
    "pooling": _pooling,
    "global_pooling": _global_pooling,
    "dropout": lambda module, layer, kind: Form(module.heard(layer)[0]),
    "batch_norm": _batch_norm,
    "add": lambda module, layer, kind: Form(" + ".join(module.heard(layer))),
    "concatenate": lambda module, layer, kind: Form(_concatenated(module.heard(layer))),
    "feature": _feature,
    "radial_basis": _radial_basis,
    "kohonen": _kohonen,
}

ACTIVATION_FORMS = {
    "step": "step({})",
    "sign": "sign({})",
    "identity": "{}",
    "sigmoid": "torch.sigmoid({})",
    "tanh": "torch.tanh({})",
    "hard_tanh": "F.hardtanh({})",
    "relu": "F.relu({})",
    "leaky_relu": f"F.leaky_relu({{}}, {LEAK})",
    "softmax": "F.softmax({}, dim=1)",
    "log_softmax": "F.log_softmax({}, dim=1)",
}
