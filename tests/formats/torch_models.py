"""Random PyTorch models, as students write them, and both of PyTorch's ways to export them."""

import logging
import random
import warnings

import torch
import torch.nn.functional as F
from torch import nn

ACTIVATIONS = [
    nn.ReLU, nn.Tanh, nn.Sigmoid, nn.LeakyReLU, nn.Hardtanh, nn.ReLU6, lambda: nn.LeakyReLU(0.2),
    nn.GELU, lambda: nn.GELU("tanh"), nn.ELU, nn.SiLU, nn.Softplus, nn.SELU, nn.PReLU,
]  # fmt: skip
ENDINGS = [nn.Identity, lambda: nn.Softmax(1), lambda: nn.LogSoftmax(-1), nn.Sigmoid]


class Apply(nn.Module):
    """A function of the input and of some layers."""

    def __init__(self, function, *layers):
        super().__init__()
        self.function, self.layers = function, nn.ModuleList(layers)

    def forward(self, x):
        return self.function(x, *self.layers)


def mlp(dice):
    layers, width = [], (inputs := dice.randint(1, 12))
    for _ in range(dice.randint(0, 3)):
        layers.append(nn.Linear(width, width := dice.randint(2, 9), bias=dice.random() < 0.7))
        extras = [dice.choice(ACTIVATIONS)(), nn.BatchNorm1d(width), nn.Dropout(0.3)]
        extras.append(nn.LayerNorm(width))
        layers += dice.sample(extras, dice.randint(1, 3))
        if dice.random() < 0.4:
            layers.append(Apply(lambda x, inner: x + torch.tanh(inner(x)), nn.Linear(width, width)))
    return nn.Sequential(*layers, nn.Linear(width, dice.randint(2, 5))), (inputs,)


def cnn(dice):
    shape = (dice.choice([1, 3]), dice.randint(18, 22), dice.randint(18, 22))
    layers, channels = [Apply(lambda x: (x - 0.13) / 0.31)], shape[0]
    for _ in range(dice.randint(1, 2)):
        size, groups = dice.choice([1, 3]), 2 if channels % 2 == 0 and dice.random() < 0.5 else 1
        padding = dice.choice([0, 1, "same"])
        layers.append(
            nn.Conv2d(channels, channels := dice.choice([2, 4]), size, 1, padding, groups=groups)
        )
        pool = dice.choice([nn.MaxPool2d, nn.AvgPool2d])(*dice.choice([(2,), (3, 2, 1)]))
        extras = [dice.choice(ACTIVATIONS)(), nn.BatchNorm2d(channels), pool]
        layers += dice.sample(extras, dice.randint(2, 3))
    flatten = [nn.Flatten(), Apply(lambda x: x.view(x.size(0), -1))]
    return nn.Sequential(*layers, dice.choice(flatten), nn.LazyLinear(4)), shape


def residual(dice):
    layers, channels = [nn.Conv2d(3, 4, 3, padding=1, bias=False), nn.BatchNorm2d(4), nn.ReLU()], 4
    for _ in range(dice.randint(1, 3)):
        stride = dice.choice([1, 2])
        inner = nn.Sequential(
            nn.Conv2d(channels, out := channels * stride, 3, stride, 1, bias=False),
            nn.BatchNorm2d(out), nn.ReLU(), nn.Conv2d(out, out, 3, 1, 1), nn.BatchNorm2d(out),
        )  # fmt: skip
        skip = nn.Conv2d(channels, out, 1, stride) if stride > 1 else nn.Identity()
        layers.append(Apply(lambda x, inner, skip: F.relu(inner(x) + skip(x)), inner, skip))
        channels = out
    if dice.random() < 0.5:
        layers.append(Apply(lambda x, more: torch.cat([x, more(x)], 1), nn.LazyConv2d(2, 1)))
    pools = [
        nn.Sequential(nn.AdaptiveAvgPool2d(1), nn.Flatten()),
        nn.Sequential(nn.AdaptiveMaxPool2d(1), nn.Flatten()),
        Apply(lambda x: x.mean((2, 3))),
    ]
    return nn.Sequential(*layers, dice.choice(pools), nn.LazyLinear(3)), (3, 12, 12)


def random_model(family, seed):
    """A model whose batch norms have seen some data, and a batch of inputs for it."""
    dice = random.Random(seed)
    torch.manual_seed(seed)
    body, shape = family(dice)
    model, inputs = nn.Sequential(body, dice.choice(ENDINGS)()), torch.rand(5, *shape)
    with torch.no_grad():
        for _ in range(3):
            model(3 * torch.randn_like(inputs))
    return model.eval(), inputs


def export(model, inputs, path, dynamo, any_batch=True, **options):
    if any_batch:
        options |= {"input_names": ["x"], "dynamic_axes": {"x": {0: "N"}}}
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(model, (inputs,), path, dynamo=dynamo, verbose=False, **options)
    return path
