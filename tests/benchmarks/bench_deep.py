"""The deep landmark networks, on the real published weights. The first run downloads those."""

import subprocess
import sys
import time
from itertools import product

import numpy as np
from PIL import Image, ImageOps

import playground
from playground.data.photos import PHOTOS
from playground.data.pictures import read_picture
from playground.engine.published import file_of
from playground.engine.threads import one_blas_thread
from playground.topics.photos.dreaming import USUAL_LAYER, dream
from playground.topics.photos.imagenet import centre_of
from playground.topics.photos.styling import STYLES, read_style, stylise
from tests.benchmarks.measuring import Row, duration, interleaved, median_seconds, within
from tests.stand_in import pytorch_logits

ALEXNET_STEP = """
import resource, sys, numpy as np, playground
from playground.training.trainer import Trainer
pictures = np.random.default_rng(0).integers(0, 256, (8, 3, 227, 227), np.uint8)
from msgspec.structs import replace
from playground.data.sources import Pictures
document = playground.load("alexnet").document
data = Pictures(classes=document.data.schema.classes, inputs=pictures, answers=np.arange(8),
                tuning_share=0, test_share=0)
trainer = Trainer(replace(document, data=data), 1)
assert trainer.finish().run.updates == 1
unit = 1 if sys.platform == "darwin" else 1024
print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit)
"""


def rows():
    document = playground.load("resnet18").document
    photo = centre_of(read_picture(PHOTOS["Cat"]), 224) / np.float32(255)
    yield from beside_pytorch(document, photo)
    yield from pictures_made(document, photo)
    yield from transfer()
    peak = int(subprocess.check_output([sys.executable, "-c", ALEXNET_STEP]))
    yield Row(
        "AlexNet, peak memory of a step on 8 pictures",
        f"{peak / 1e9:.2f} GB",
        "under 3 GB",
        peak < 3e9,
    )
    reader = playground.load("street-view-narrow")
    seconds, accuracy = reader.train().seconds, reader.evaluate()["test"].accuracy
    yield Row(
        "Number reader, whole test numbers",
        f"{accuracy:.1%} after {duration(seconds)}",
        "90%",
        accuracy >= 0.9,
    )


def beside_pytorch(document, photo):
    import torch
    from safetensors.torch import load_file

    tensors, model = load_file(file_of(document.published)), document.model()

    def peer(threads, layout):
        arranged = {
            name: each.contiguous(memory_format=layout) if each.ndim == 4 else each
            for name, each in tensors.items()
        }
        return lambda: (torch.set_num_threads(threads), pytorch_logits(arranged, photo[None]))

    choices = product((1, 2), (torch.contiguous_format, torch.channels_last))
    best = min((peer(*choice) for choice in choices), key=median_seconds)
    with one_blas_thread:
        ours, theirs = model.read(photo[None], ["fc"], "sums"), pytorch_logits(tensors, photo[None])
        # Several in a row, because PyTorch's idle threads spin for a while on the second core.
        times = interleaved(
            {
                "ours": lambda: [model.predict(photo[None]) for _ in range(10)],
                "theirs": lambda: [best() for _ in range(10)],
            }
        )
    apart = np.abs(ours["fc"] - theirs).max()
    yield Row("ResNet-18, logits against PyTorch's", f"{apart:.1e} apart", "1e-3", apart < 1e-3)
    ratio = times["theirs"] / times["ours"]
    measured = (
        f"{ratio:.1f}× ({duration(times['ours'] / 10)} against {duration(times['theirs'] / 10)})"
    )
    yield Row("ResNet-18 on one picture, beside PyTorch at its best", measured, "1×", ratio >= 1)


def pictures_made(document, photo):
    for work, frames, sign in (
        ("DeepDream", dream(document, photo, USUAL_LAYER), 1),
        ("Style transfer", stylise(document, photo, read_style(STYLES["Swirls"])), -1),
    ):
        began = time.perf_counter()
        with one_blas_thread:
            first, *_, last = (frame.measure for frame in frames)
        yield within(f"{work} at 224 pixels", time.perf_counter() - began, 30)
        wanted = "rises" if sign > 0 else "falls"
        yield Row(
            f"{work}, its measure", f"{first:.3g} to {last:.3g}", wanted, sign * (last - first) > 0
        )


def transfer():
    """The classes are crops of three photos: a test of speed, and an easy one of learning."""
    random, pictures, names = np.random.default_rng(0), [], []
    for name, path in PHOTOS.items():
        photo = read_picture(path).convert("RGB")
        for borders in random.integers(0, 60, (50, 4)).tolist():
            crop = ImageOps.crop(photo, tuple(borders)).resize((224, 224), Image.Resampling.BICUBIC)
            pictures.append(np.asarray(crop).transpose(2, 0, 1))
            names.append(name)
    network = playground.load("resnet18").set_data(np.stack(pictures), names)
    yield within("A new last layer on 150 pictures, 10 epochs", network.train().seconds, 60)
    yield Row("Its test accuracy", f"{network.evaluate()['test'].accuracy:.0%}")
