"""How closely exported and imported networks agree, and how long the exchange takes."""

import tempfile
from pathlib import Path

import numpy as np
import onnxruntime

import playground
from playground.formats.examples import example_paths
from tests.benchmarks.measuring import Row, duration, median_seconds
from tests.formats import torch_models
from tests.formats.networks import raw_examples

TOLERANCE = 1e-4


def agreement(work, differences):
    largest = max(differences)
    return Row(f"{work}, largest difference", f"{largest:.1e}", "under 1e-4", largest < TOLERANCE)


def examples_in_onnxruntime(path):
    for name in example_paths():
        (network := playground.load(name)).export(path)
        inputs = raw_examples(network.document, 3)
        (outputs,) = onnxruntime.InferenceSession(path).run(None, {"input": inputs})
        yield np.abs(outputs - network.predict(inputs).outputs).max()


def pytorch_models_here(path, dynamo, seeds):
    for family in (torch_models.mlp, torch_models.cnn, torch_models.residual):
        for seed in range(seeds):
            model, inputs = torch_models.random_model(family, seed)
            torch_models.export(model, inputs, path, dynamo, any_batch=seed % 2)
            outputs = playground.load(path).predict(inputs.numpy()).outputs
            yield np.abs(outputs - model(inputs).detach().numpy()).max()


def rows():
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "model.onnx"
        yield agreement("Every example in onnxruntime", examples_in_onnxruntime(path))
        yield agreement(
            "90 models from PyTorch's TorchScript exporter", pytorch_models_here(path, False, 30)
        )
        yield agreement(
            "18 models from PyTorch's dynamo exporter", pytorch_models_here(path, True, 6)
        )
        lenet = playground.load("lenet5")
        path.unlink()  # it is not an export, so none may replace it
        yield Row("Export LeNet-5 as ONNX", duration(median_seconds(lambda: lenet.export(path))))
        yield Row("Open LeNet-5 from ONNX", duration(median_seconds(lambda: playground.load(path))))
