"""Small picture networks, with data of their own."""

import numpy as np

from playground.data.dataset import Schema
from playground.data.sources import Rows
from playground.document.building import chain
from playground.document.document import Document
from playground.document.settings import Settings
from playground.nn.layers import Convolution, Neurons, Pooling

SMALL_LENET = (
    Convolution(3, 3, padding=1),
    Pooling(),
    Convolution(4, 3),
    Neurons(12, "relu"),
    Neurons(3, "softmax"),
)


def bands(layers=SMALL_LENET, shape=(1, 12, 12), **settings):
    """Noisy pictures whose class is which third of them is brighter."""
    random = np.random.default_rng(0)
    answers = np.arange(120) % 3
    bright = np.arange(shape[1]) * 3 // shape[1] == answers[:, None]
    pictures = random.uniform(0, 0.4, (120, *shape)) + 0.5 * bright[:, None, :, None]
    membership = np.repeat(np.uint8([0, 1, 2]), [60, 30, 30])
    data = Rows(Schema(shape, ("top", "middle", "bottom")), pictures, answers, membership)
    settings = Settings(**{"precision": "float64", "learning_rate": 0.1, "epochs": 10} | settings)
    return Document(data=data, graph=chain(data.schema, layers), settings=settings)
