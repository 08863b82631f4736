"""What users import: load a network, train it, ask it, save it."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from playground.document.checks import require_working
from playground.document.document import Document
from playground.document.edits import with_seed
from playground.document.options import with_options
from playground.engine.threads import one_blas_thread
from playground.errors import PlaygroundError, SettingError
from playground.formats import nnpg
from playground.formats.opening import open_source
from playground.graph.kinds import shape_text
from playground.nn.arrays import Array, Shape
from playground.training.scores import Scores, scores
from playground.training.trainer import Stop, Trainer


class Layer(NamedTuple):
    name: str
    kind: str
    shape: Shape | None  # None while the node cannot work
    parameters: int


class Training(NamedTuple):
    epochs: int
    seconds: float
    stopped: Stop


class Answers(NamedTuple):
    labels: list[str] | list[float]  # class names or, in regression, the first output
    outputs: Array  # (N, outputs), after the last activation


class Network:
    """A document that changes as it is trained and set."""

    def __init__(self, document: Document) -> None:
        self.document = document

    @property
    def layers(self) -> list[Layer]:
        plan = self.document.plan
        return [
            Layer(node.name, node.kind.tag(), plan.shapes.get(node.id), plan.parameters[node.id])
            for node in plan.graph.nodes
        ]

    @property
    def parameters(self) -> int:
        return sum(self.document.plan.parameters.values())

    def set(self, **options: object) -> "Network":
        """Change any setting, as in `set(learning_rate=0.1, hidden="8x8")`."""
        self.document = with_options(self.document, options)
        return self

    def train(
        self, epochs: int | None = None, watch: Callable[[Trainer], bool | None] | None = None
    ) -> Training:
        """Train on, for exactly so many epochs or else until a stop rule of the settings holds.

        `watch` is called every few milliseconds, and interrupts training by returning True.
        """
        if epochs is not None and epochs < 0:
            raise SettingError("The number of epochs cannot be negative.")
        first_epoch = self.document.epoch
        self.document.dataset  # noqa: B018  (loading the data is not training time)
        began = time.perf_counter()
        with one_blas_thread:
            trainer = Trainer(self.document, epochs)
            try:
                while not trainer.stopped and not (watch and watch(trainer)):
                    trainer.advance()
            finally:  # an interrupted notebook cell keeps what was learned
                self.document = trainer.document()
        seconds = time.perf_counter() - began
        return Training(
            self.document.epoch - first_epoch, seconds, trainer.stopped or "interrupted"
        )

    def evaluate(self) -> Scores:
        """The loss and accuracy on each whole set; None for a set that does not exist."""
        return scores(self.document)

    def predict(self, inputs: ArrayLike) -> Answers:
        """Answer for (N, features) numbers or (N, C, H, W) pictures from 0 to 1."""
        require_working(self.document)
        schema = self.document.data.schema
        outputs, classes = self.document.model().predict(_as_examples(inputs, schema.shape))
        if not schema.classes:
            return Answers(outputs[:, 0].tolist(), outputs)
        return Answers([schema.classes[number] for number in classes], outputs)

    def save(self, path: str | Path) -> None:
        nnpg.save(self.document, Path(path))


def load(source: str | Path, *, seed: int | None = None, **options: object) -> Network:
    """Open an example by name, or a file, and change any of its settings."""
    document = open_source(source)
    if seed is not None:
        if seed < 0:
            raise SettingError("The seed cannot be negative.")
        document = with_seed(document, seed)
    return Network(document).set(**options)


def _as_examples(inputs: ArrayLike, shape: Shape) -> Array:
    """One example or many, with or without the single channel of a grey picture."""
    array = np.asarray(inputs)
    if array.dtype.kind not in "biuf" or not np.isfinite(array).all():
        raise PlaygroundError("The inputs must all be finite numbers.")
    forms = [shape, shape[1:] if shape[0] == 1 else shape, (int(np.prod(shape)),)]
    if array.shape not in forms and array.shape[1:] not in forms:
        raise PlaygroundError(
            f"The network takes inputs shaped N×{shape_text(shape)}, not {shape_text(array.shape)}."
        )
    return array.reshape(-1, *shape)
