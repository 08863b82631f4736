"""Units that answer to how near the input is to a point of their own, not to a weighted sum."""

import numpy as np

from playground import tensor as T
from playground.arrays import Array
from playground.tensor import Tensor
from playground.tensor.replay.replay import computed

FAINTEST = 40  # exp(−this); arithmetic on much smaller numbers is very slow
NARROWEST = 1e-6
MOST_ROUNDS = 30  # of k-means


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
