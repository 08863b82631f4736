"""Layers whose units each stand for a point among the inputs."""

from collections.abc import Mapping
from typing import Annotated

import numpy as np

from playground import tensor as T
from playground.arrays import Array
from playground.fields import setting
from playground.nn.layers.base import FittedLayer, Layer, layer
from playground.nn.parameters import Parameters
from playground.randomness import stream
from playground.tensor import Tensor
from playground.tensor.replay.replay import computed

FAINTEST = 40  # exp(−this); arithmetic on much smaller numbers is very slow
NARROWEST = 1e-6
MOST_ROUNDS = 30  # of k-means


@layer("radial_basis", "Radial basis", "rbf", icon="bullseye")
class RadialBasis(FittedLayer, frozen=True):
    """Units that each answer to the inputs near one centre. k-means places the centres."""

    units: Annotated[int, setting("Units", "How many centres: the k of k-means.", 1, 500)] = 10
    spread: Annotated[
        float, setting("Spread", "Widens every bump. At 1, σ is half the distance from a centre "
                       "to its nearest others.", 0.05, 20)
    ] = 1.0  # fmt: skip

    def forward(self, own: Parameters, *sources: Tensor) -> Tensor:
        x = T.concatenate([T.flatten(source) for source in sources])
        centres = own.statistic("centres", (self.units, x.shape[1]))
        widths = own.statistic("widths", (self.units,))  # 0 until the centres are placed
        sigma = T.named(T.maximum(widths * self.spread, NARROWEST), "σ", "the unit's width")
        far = T.named(T.squared_distances(x, centres), "d²") / (2 * sigma**2)
        return T.exp(-T.on_paper(T.minimum(far, FAINTEST), far))

    def is_fitted(self, own: Mapping[str, Array]) -> bool:
        return bool(own["widths"].all())

    def fitted(self, inputs: Array, seed: int, attempt: int) -> dict[str, Array]:
        centres = k_means(inputs, self.units, stream(seed, "k-means", attempt))
        return {"centres": centres, "widths": widths_of(centres)}


@layer("kohonen", "Kohonen map", "map", icon="grid")
class KohonenMap(Layer, frozen=True):
    """A grid of units that compete for each input, and learn without targets to map the data."""

    clocks = ("progress",)
    supervised = False
    heat_maps = False  # each unit wins a mere speck of the plane, which would look like dirt

    rows: Annotated[int, setting("Rows", "The height of the grid; 1 makes a chain.", 1, 50)] = 10
    columns: Annotated[int, setting("Columns", "The width of the grid.", 1, 100)] = 10
    first_radius: Annotated[
        float, setting("First radius", "How far along the grid the winner's neighbours are "
                       "pulled with it, at the start.", 0.01, 100)
    ] = 5.0  # fmt: skip
    last_radius: Annotated[
        float, setting("Last radius", "What that radius shrinks to.", 0.01, 100)
    ] = 1.0
    steps: Annotated[
        int, setting("Shrink over", "How many examples the shrinking takes.", 1, 1_000_000)
    ] = 10_000

    def forward(self, own: Parameters, *sources: Tensor) -> Tensor:
        """1 for the unit that is nearest to the input, and 0 for all others."""
        x = T.stop_gradient(T.concatenate([T.flatten(source) for source in sources]))
        (batch, features), places = x.shape, Tensor(grid_places(self.rows, self.columns))
        prototypes = own.weights("prototypes", (places.shape[0], features), max(features, 16), 1)
        progress = own.statistic("progress", (1,))
        distances = T.squared_distances(x, prototypes)
        winners = T.named(T.winner(-distances, axis=1), "m", "1 for the nearest unit, else 0")
        if own.training:
            # Going down this term's gradient is Kohonen's rule: Δw = α h (x − w).
            radius = shrunk_radius(self.first_radius, self.last_radius, progress)
            rule = "exp(−d² / 2r²), d steps from the winner: Kohonen's rule"
            shares = T.named(neighbourhood(places, winners, radius), "h", rule)
            own.add_loss(T.sum(shares * distances) / (2 * batch))
            own.update(progress, T.minimum(progress + batch / self.steps, 1))
        return winners


def squared_distances(prototypes: Array, points: Array) -> Array:
    """(units, N) from (units, features) and (features, N)."""
    return computed(T.squared_distances, points.T, prototypes).T


def k_means(points: Array, k: int, random: np.random.Generator) -> Array:
    """(k, features) centres, each the mean of those (N, features) points that are nearest to it."""
    centres, nearest = np.empty((k, points.shape[1])), np.ones(len(points))
    for number, centre in enumerate(centres):  # k-means++ prefers points far from all so far
        centre[...] = points[random.choice(len(points), p=nearest / nearest.sum())]
        distances = squared_distances(centre[None], points.T)[0] + NARROWEST**2
        nearest = np.minimum(nearest, distances) if number else distances
    for _ in range(MOST_ROUNDS):
        owns = np.arange(k)[:, None] == squared_distances(centres, points.T).argmin(axis=0)
        counts = owns.sum(axis=1, keepdims=True)
        means = np.where(counts, owns @ points / np.maximum(counts, 1), centres)
        if np.array_equal(means, centres):
            break
        centres = means
    return centres


def widths_of(centres: Array) -> Array:
    """Half the distance from each centre to its two nearest others; 1 if it has none."""
    places = np.unique(centres, axis=0)
    if len(places) == 1:
        return np.ones(len(centres))
    distances = np.sort(squared_distances(places, centres.T), axis=0)[1:3]
    widths: Array = np.sqrt(distances.mean(axis=0)) / 2
    return widths.clip(NARROWEST)


def grid_places(rows: int, columns: int) -> Array:
    """(units, 2): the row and the column of each unit of a map."""
    return np.indices((rows, columns)).reshape(2, -1).T


def neighbourhood(places: Tensor, winners: Tensor, radius: Tensor) -> Tensor:
    """(N, units): h = exp(−d² / 2r²), where d is how far a unit is from the winner on the grid."""
    apart = T.squared_distances(winners @ places, places)
    return T.exp(-T.minimum(apart / (2 * radius**2), FAINTEST))


def shrunk_radius(first: float, last: float, progress: Tensor) -> Tensor:
    return first * (last / first) ** T.clip(progress, 0, 1)
