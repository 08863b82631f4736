"""Seeded random networks of units and layers, with skip links and missing links."""

import numpy as np
from msgspec.structs import replace

from playground.data.dataset import Schema
from playground.data.sources import Rows
from playground.document.document import Document
from playground.document.edits import with_vector
from playground.document.settings import Settings
from playground.graph.model import Graph, Link, Node
from playground.nn.activations import ACTIVATIONS
from playground.nn.layers import Input, Neurons

SLOPED = [name for name, activation in ACTIVATIONS.items() if not activation.threshold]


def random_document(seed, activations=SLOPED, **settings):
    """A float64 regression network with random weights, on twelve random examples."""
    random = np.random.default_rng(seed)
    nodes, links, widths, column = [], [], {}, 1
    for number in range(random.integers(1, 4)):
        widths[name := f"x{number + 1}"] = int(random.integers(1, 3))
        nodes.append(Node(name, name, Input((widths[name],), column)))
        column += widths[name]
    hidden = [f"h{number + 1}" for number in range(random.integers(0, 7))]
    outputs = [f"y{number + 1}" for number in range(random.integers(1, 4))]
    for name in hidden + outputs:
        activation = str(random.choice(activations))
        joint = ACTIVATIONS[activation].joint
        units = int(random.integers(2, 4) if joint else random.choice([1, 1, 3]))
        earlier = [node.id for node in nodes if not node.output]
        for source in random.permutation(earlier)[: random.integers(1, 5)].tolist():
            absent = ((0, 0),) if units > 1 and random.random() < 0.3 else ()
            links.append(Link(source, name, absent))
        kind = Neurons(units, activation, bias=bool(random.random() < 0.85))
        nodes.append(Node(name, name, kind, output=name in outputs))
        widths[name] = units
    targets = sum(widths[name] for name in outputs)
    schema = Schema((column - 1,), (), _names("x", column - 1), _names("t", targets))
    inputs, answers = random.normal(size=(12, column - 1)), random.normal(size=(12, targets))
    document = Document(
        graph=Graph(tuple(nodes[i] for i in random.permutation(len(nodes))), tuple(links)),
        data=Rows(schema, inputs, answers, np.zeros(12, np.uint8)),
        settings=replace(Settings(precision="float64", loss="squared_error"), **settings),
        seed=seed,
    )
    return with_vector(document, random.normal(size=document.plan.size) * document.plan.trainable)


def _names(prefix, count):
    return tuple(f"{prefix}{number + 1}" for number in range(count))
