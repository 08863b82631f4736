"""Stand-ins for published weights, so that no test needs the network or the real file."""

import hashlib

import numpy as np
from msgspec.structs import replace
from PIL import Image
from safetensors.numpy import save_file

from playground.engine.published import Published
from playground.formats import nnpg
from playground.formats.opening import open_source
from playground.nn.layers import Convolution, Input

NAME = "timm/resnet18.a1_in1k"


def random_tensors(width):
    """ResNet-18's tensors under PyTorch's names; the real one has a width of 64."""
    random, tensors = np.random.default_rng(0), {}

    def layer(convolution, norm, inputs, filters, size):
        spread = (inputs * size**2) ** -0.5
        tensors[f"{convolution}.weight"] = random.normal(0, spread, (filters, inputs, size, size))
        for name, low in (("weight", 0.9), ("running_var", 0.7), ("bias", 0), ("running_mean", 0)):
            tensors[f"{norm}.{name}"] = random.uniform(low, low + 0.3, filters)

    layer("conv1", "bn1", 3, width, 7)
    inputs = width
    for stage, block in np.ndindex(4, 2):
        name, filters = f"layer{stage + 1}.{block}", width * 2**stage
        layer(f"{name}.conv1", f"{name}.bn1", inputs, filters, 3)
        layer(f"{name}.conv2", f"{name}.bn2", filters, filters, 3)
        if inputs != filters:
            layer(f"{name}.downsample.0", f"{name}.downsample.1", inputs, filters, 1)
        inputs = filters
    tensors["fc.weight"] = random.normal(0, 0.3, (1000, inputs))
    tensors["fc.bias"] = random.normal(0, 0.3, 1000)
    return {name: tensor.astype(np.float32) for name, tensor in tensors.items()}


def stand_in(folder, width=4, side=48):
    """Writes the bundled ResNet-18, narrower and smaller, and its weights. Gives both paths."""
    network, weights = folder / "small.nnpg", folder / "model.safetensors"
    # The folder's name makes the hash new, so that no test sees what another has loaded.
    save_file(random_tensors(width), weights, {"made in": str(folder)})

    def smaller(kind):
        if isinstance(kind, Convolution):
            return replace(kind, filters=kind.filters * width // 64)
        return Input((3, side, side)) if isinstance(kind, Input) else kind

    document = open_source("resnet18")
    nodes = tuple(replace(node, kind=smaller(node.kind)) for node in document.graph.nodes)
    published = Published(NAME, hashlib.sha256(weights.read_bytes()).hexdigest())
    graph, data = replace(document.graph, nodes=nodes), replace(document.data, side=side)
    nnpg.save(replace(document, graph=graph, data=data, published=published), network)
    return network, weights


def picture_folder(folder, classes=("blue", "red"), each=8):
    """Noise, tinted differently in each class."""
    random = np.random.default_rng(0)
    for number, name in enumerate(classes):
        (folder / name).mkdir(parents=True)
        for index in range(each):
            pixels = random.integers(0, 80, (60, 70, 3), np.uint8)
            pixels[..., 2 - 2 * number] += 170
            Image.fromarray(pixels).save(folder / name / f"{index}.png")
    return folder


def pytorch_logits(tensors, pictures):
    """ResNet-18 written out in PyTorch, with no part of the playground."""
    import torch
    from torch.nn import functional

    def layer(maps, convolution, norm, stride):
        filters = tensors[f"{convolution}.weight"]
        maps = functional.conv2d(maps, filters, None, stride, filters.shape[-1] // 2)
        parts = ("running_mean", "running_var", "weight", "bias")
        return functional.batch_norm(maps, *(tensors[f"{norm}.{part}"] for part in parts))

    mean, deviation = torch.tensor([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]])[..., None, None]
    maps = layer((torch.from_numpy(pictures) - mean) / deviation, "conv1", "bn1", 2)
    maps = functional.max_pool2d(maps.relu(), 3, 2, 1)
    for stage, block in np.ndindex(4, 2):
        name, stride = f"layer{stage + 1}.{block}", 2 if stage and not block else 1
        inner = layer(maps, f"{name}.conv1", f"{name}.bn1", stride).relu()
        if stride == 2:
            maps = layer(maps, f"{name}.downsample.0", f"{name}.downsample.1", 2)
        maps = (maps + layer(inner, f"{name}.conv2", f"{name}.bn2", 1)).relu()
    return functional.linear(maps.mean((2, 3)), tensors["fc.weight"], tensors["fc.bias"]).numpy()
