import numpy as np
import pytest

from playground.data.sources import Points
from playground.document.building import chain
from playground.document.document import Document
from playground.document.settings import Settings
from playground.engine.plan import plan_of
from playground.graph.model import Graph, Link, Node
from playground.nn.activations import ACTIVATIONS
from playground.nn.layers import BatchNorm, Convolution, Input, Neurons, Pooling, ResponseNorm
from playground.nn.losses import LOSSES
from playground.training.trainer import Trainer
from tests.gradients import Probe, replayed

torch = pytest.importorskip("torch")
functional = torch.nn.functional

OPTIMISERS = {
    "sgd": torch.optim.SGD,
    "momentum": lambda *groups, lr: torch.optim.SGD(*groups, lr=lr, momentum=0.9),
    "rmsprop": torch.optim.RMSprop,
    "adam": torch.optim.Adam,
    "adamw": torch.optim.AdamW,
}


@pytest.mark.parametrize("penalty", [0, 0.01])
@pytest.mark.parametrize("name", OPTIMISERS)
def test_the_first_ten_steps_of_each_optimiser(name, penalty):
    data = Points(classes=3)
    document = Document(
        data=data,
        graph=chain(data.schema, [Neurons(5), Neurons(3, "softmax")]),
        settings=Settings(optimizer=name, precision="float64", l1=penalty, l2=2 * penalty),
    )
    theirs = {
        key: torch.tensor(block, requires_grad=True) for key, block in document.weights.items()
    }
    links = [tensor for key, tensor in theirs.items() if "->" in key]
    biases = [tensor for key, tensor in theirs.items() if "->" not in key]
    optimiser = OPTIMISERS[name](
        [{"params": links}, {"params": biases, "weight_decay": 0}],
        lr=document.settings.learning_rate,
    )
    trainer, dataset = Trainer(document), document.dataset
    for _ in range(10):
        rows = trainer.upcoming().rows[0]
        first = torch.cat([theirs["x1->h1"], theirs["x2->h1"]])
        hidden = torch.tanh(torch.tensor(dataset.inputs[rows]) @ first + theirs["h1.bias"])
        sums = hidden @ theirs["h1->y"] + theirs["y.bias"]
        loss = functional.cross_entropy(sums, torch.tensor(dataset.answers[rows]))
        optimiser.zero_grad()
        (loss + penalty * sum(w.abs().sum() + w.square().sum() for w in links)).backward()
        optimiser.step()
        trainer.advance(1)
        for key, block in trainer.document().weights.items():
            np.testing.assert_allclose(block, theirs[key].detach(), rtol=1e-9, atol=1e-12)


def compare(kind, pictures, peer, random):
    """Run one node forward and backward, here and in PyTorch, from the same weights."""
    nodes = (Node("x", "x", Input(pictures.shape[1:])), Node("y", "y", kind))
    plan = plan_of(Graph(nodes, (Link("x", "y"),)))
    weights = random.uniform(0.1, 1, plan.size)
    theirs = [
        torch.tensor(slot.view(weights), requires_grad=slot.parameter.role != "statistic")
        for slot in plan.slots.values()
    ]
    inputs = torch.tensor(pictures, requires_grad=True)
    outputs = peer(inputs, *theirs)
    upstream = random.normal(size=outputs.shape)
    outputs.backward(torch.tensor(upstream))
    ours = Probe(plan, weights, pictures, {"y": upstream}, training=True)
    ours.run()
    np.testing.assert_allclose(ours.values[0], outputs.detach(), atol=1e-10)
    np.testing.assert_allclose(ours.at_examples.reshape(pictures.shape), inputs.grad, atol=1e-10)
    for slot, tensor in zip(plan.slots.values(), theirs, strict=True):
        np.testing.assert_allclose(slot.view(weights), tensor.detach())
        if tensor.requires_grad:
            np.testing.assert_allclose(slot.view(ours.gradient), tensor.grad, atol=1e-10)


@pytest.mark.parametrize("seed", range(60))
def test_convolution(seed):
    random = np.random.default_rng(seed)
    size, stride, padding, groups = random.integers([1, 1, 0, 1], [6, 5, 4, 3]).tolist()
    batch, channels, filters = random.integers(1, 4, 3).tolist()
    batch *= 40 if seed % 2 else 1  # wide rows and narrow ones are multiplied differently
    sides = random.integers(max(size - 2 * padding, 1), 12, 2).tolist()
    compare(
        Convolution(filters * groups, size, stride, padding, "identity", groups=groups),
        random.normal(size=(batch, channels * groups, *sides)),
        lambda *tensors: functional.conv2d(*tensors, stride, padding, groups=groups),
        random,
    )


@pytest.mark.parametrize("method", ["max", "average"])
@pytest.mark.parametrize("seed", range(40))
def test_pooling_with_many_ties(seed, method):
    random = np.random.default_rng(seed)
    size, stride = random.integers(1, 5, 2).tolist()
    padding, sides = int(random.integers(size // 2 + 1)), random.integers(size, 11, 2).tolist()
    if seed % 4 == 0:  # windows that tile the picture exactly
        stride, padding, sides = size, 0, [3 * size, 2 * size]
    pool = functional.max_pool2d if method == "max" else functional.avg_pool2d
    compare(
        Pooling(method, size, stride, padding),
        random.integers(-2, 1, (2, 3, *sides)).astype(float),
        lambda pictures: pool(pictures, size, stride, padding),
        random,
    )


def test_batch_norm_and_its_running_statistics():
    random = np.random.default_rng(0)

    def peer(pictures, scale, shift, mean, variance):
        return functional.batch_norm(pictures, mean, variance, scale, shift, training=True)

    compare(BatchNorm(), random.normal(size=(4, 3, 5, 2)), peer, random)


def test_response_norm():
    random = np.random.default_rng(0)
    peer = torch.nn.LocalResponseNorm(5, alpha=0.3, k=2)
    compare(ResponseNorm(alpha=0.3, offset=2), random.normal(size=(2, 8, 3, 4)), peer, random)


@pytest.mark.parametrize("name", ["gelu", "silu", "elu", "softplus", "leaky_relu", "sigmoid"])
def test_activations_and_their_slopes(name):
    sums = torch.tensor([[-800, -3, -0.5, 0, 0.5, 3, 800]], dtype=float, requires_grad=True)
    (outputs := getattr(functional, name)(sums)).sum().backward()
    ours = ACTIVATIONS[name]
    np.testing.assert_allclose(ours(sums.detach().numpy()), outputs.detach(), atol=1e-12)
    np.testing.assert_allclose(ours.slope(sums.detach().numpy()), sums.grad, atol=1e-12)


@pytest.mark.parametrize(("name", "peer"), [("absolute_error", "l1_loss"), ("huber", "huber_loss")])
def test_robust_losses(name, peer):
    outputs, targets = 2 * np.random.default_rng(0).normal(size=(2, 9, 3))
    theirs = torch.tensor(outputs, requires_grad=True)
    losses = getattr(functional, peer)(theirs, torch.tensor(targets), reduction="none")
    losses.sum().backward()
    _, (ours, gradient, _) = replayed(LOSSES[name].formula, outputs, targets, gradients=True)
    np.testing.assert_allclose(ours, losses.detach())
    np.testing.assert_allclose(gradient, theirs.grad)
