"""Gradient ascent on the input: the weights stand still, and the picture learns."""

from collections.abc import Callable, Iterator, Mapping

import numpy as np

from playground.engine.backward import BackwardPass, origin_at
from playground.engine.forward import ForwardPass, Quantity
from playground.engine.plan import Plan
from playground.graph.kinds import Input
from playground.nn.arrays import Array

# From a node's values, (N, *shape), to the gradient there of whatever should grow.
Wish = Callable[[Array], Array]
# From pictures and the gradient at them to better pictures.
Step = Callable[[Array, Array], Array]


class InputGradient:
    """The gradient at the pictures of the sum of some wishes, each on the node that is its key."""

    def __init__(
        self,
        plan: Plan,
        weights: Array,
        wishes: Mapping[str, Wish],
        quantity: Quantity = "outputs",
        batch: int = 1,
    ) -> None:
        self._wishes, self._quantity = wishes, quantity
        self._forward = forward = ForwardPass(plan, weights, batch)
        self._at = {node_id: np.zeros_like(forward.read(node_id)) for node_id in wishes}
        origins = [
            origin_at(forward, node_id, gradient, at_sums=quantity == "sums")
            for node_id, gradient in self._at.items()
        ]
        self._backward = BackwardPass(forward, origins, to_inputs=True, to_weights=False)
        heard = plan.graph.upstream(wishes)
        self._first_columns = {
            node.id: node.kind.column - 1
            for node in plan.graph.nodes
            if isinstance(node.kind, Input) and node.id in heard
        }

    def __call__(self, pictures: Array) -> Array:
        self._forward.run(pictures)
        for node_id, wish in self._wishes.items():
            self._at[node_id][...] = wish(self._forward.read(node_id, self._quantity))
        self._backward.run()
        total = np.zeros((len(pictures), pictures[0].size), self._forward.weights.dtype)
        for node_id, first in self._first_columns.items():  # an input may read just some columns
            part = self._backward.at_sums(node_id).reshape(len(total), -1)
            total[:, first : first + part.shape[1]] += part
        return total.reshape(pictures.shape)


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
