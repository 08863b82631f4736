"""Gradient ascent on the input: the weights stand still, and the picture learns."""

from collections.abc import Callable, Iterator

import numpy as np

from playground import tensor as T
from playground.arrays import Array
from playground.engine.plan import Plan
from playground.engine.recording import Recording
from playground.tensor import Tensor
from playground.tensor.replay.program import Program
from playground.tensor.replay.replay import Replay
from playground.tensor.replay.tuning import tuned

# From pictures and the gradient at them to better pictures.
Step = Callable[[Array, Array], Array]


class InputGradient:
    """The gradient at the pictures of an objective: any formula of a network's signals."""

    def __init__(
        self,
        plan: Plan,
        weights: Array,
        objective: Callable[[Recording], Tensor],
        batch: int = 1,
        measure: Callable[[Recording], Tensor] | None = None,
    ) -> None:
        """`measured` is the objective's value after each call, or else that of `measure`."""
        self._plan, recording = plan, Recording(plan, batch)
        self._examples, goal = recording.examples, objective(recording)
        goal, self._measure = tuned([goal, measure(recording) if measure else goal])
        (self._gradient,) = T.gradient(goal, [self._examples])
        program = Program([self._measure, self._gradient], {}, weights.dtype, [self._examples])
        parameters = {tensor: slot.view(weights) for slot, tensor in recording.parameters.items()}
        self._replay = Replay(program, parameters)

    def __call__(self, pictures: Array) -> Array:
        self._replay[self._examples][...] = self._plan.laid_out(pictures)
        self._replay.run()
        gradient, columns = self._replay[self._gradient], self._plan.input_columns
        total = np.zeros((len(pictures), pictures[0].size), gradient.dtype)
        if isinstance(columns, slice):
            total[:, columns] = gradient
        else:  # several inputs may read one column
            np.add.at(total.T, columns, gradient.T)
        return total.reshape(pictures.shape)

    @property
    def measured(self) -> float:
        return float(self._replay[self._measure].sum())


def ascend(gradient: Callable[[Array], Array], pictures: Array, step: Step) -> Iterator[Array]:
    """The (N, C, H, W) pictures after each step, without end. They stay between 0 and 1."""
    while True:
        pictures = step(pictures, gradient(pictures)).clip(0, 1)
        yield pictures


def normalised(gradient: Array) -> Array:
    """Scale each picture's gradient to a largest value of 1, so one rate suits every layer."""
    largest = np.abs(gradient).max(axis=(1, 2, 3), keepdims=True)
    scaled: Array = gradient / np.where(largest > 0, largest, 1)
    return scaled


def blurred(pictures: Array) -> Array:
    """Mix each pixel with its neighbours, 1 : 2 : 1, down the columns and along the rows."""
    padded = np.pad(pictures, ((0, 0), (0, 0), (1, 1), (1, 1)), mode="edge")
    down = padded[:, :, :-2] + 2 * padded[:, :, 1:-1] + padded[:, :, 2:]
    mixed: Array = (down[..., :-2] + 2 * down[..., 1:-1] + down[..., 2:]) / 16
    return mixed


def resized(pictures: Array, height: int, width: int) -> Array:
    """(..., H, W) at another size, each new pixel a blend of the four nearest old ones."""

    def blend(old: int, new: int) -> Array:
        places = ((np.arange(new) + 0.5) * old / new - 0.5).clip(0, old - 1)
        shares: Array = (1 - np.abs(places[:, None] - np.arange(old))).clip(0)
        return shares.astype(pictures.dtype)

    scaled: Array = (
        blend(pictures.shape[-2], height) @ pictures @ blend(pictures.shape[-1], width).T
    )
    return scaled
