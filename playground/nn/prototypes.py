"""Units that answer to how near the input is to a point of their own, not to a weighted sum."""

import numpy as np

from playground.nn.arrays import Array
from playground.nn.operation import Gradients, Operation, Ports

NARROWEST = 1e-6
MOST_ROUNDS = 30  # of k-means


def squared_distances(prototypes: Array, points: Array) -> Array:
    """(units, N) from (units, features) and (features, N), as |p|² − 2 p·x + |x|²."""
    distances: Array = -2 * (prototypes @ points)
    distances += np.einsum("uf,uf->u", prototypes, prototypes)[:, None]
    distances += np.einsum("fn,fn->n", points, points)
    return distances.clip(0, out=distances)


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


def neighbourhood(places: Array, winners: Array, radius: float) -> Array:
    """(units, N): h = exp(−d² / 2r²), where d is how far a unit is from the winner on the grid."""
    apart = np.square(places[:, None] - places[winners]).sum(axis=2)
    shares: Array = np.exp(-np.minimum(apart / (2 * radius**2), 40))  # less would be denormal
    return shares


def shrunk_radius(first: float, last: float, progress: float) -> float:
    return float(first * (last / first) ** min(max(progress, 0), 1))


class Comparing(Operation):
    """Takes all its inputs as one point. Its first block of weights is (units, features)."""

    def __init__(self, ports: Ports) -> None:
        super().__init__(ports)
        self.prototypes = self.weights[0]
        self.outputs = self.sums[0, :, 0]  # (units, N)

    def points(self) -> Array:
        """(features, N), each picture in the order (C, H, W)."""
        batch = self.outputs.shape[1]
        return np.concatenate([maps.swapaxes(0, 1).reshape(-1, batch) for maps in self.inputs])


class Bumps(Comparing):
    """Radial basis units: a = exp(−|x − c|² / 2σ²)."""

    def __init__(self, ports: Ports, spread: float) -> None:
        super().__init__(ports)
        self.spread = spread

    def variances(self) -> Array:
        variances: Array = np.square(np.maximum(self.weights[1] * self.spread, NARROWEST))
        return variances[:, None]

    def forward(self) -> None:
        exponents = squared_distances(self.prototypes, self.points()) / (2 * self.variances())
        np.exp(-np.minimum(exponents, 40), self.outputs)

    def backward(self, gradients: Gradients) -> None:
        # ∂a/∂x = a (c − x) / σ²
        slopes = gradients.sums[0, :, 0] * self.outputs / self.variances()
        at_points, first = self.prototypes.T @ slopes - self.points() * slopes.sum(axis=0), 0
        for maps, at_maps in zip(self.inputs, gradients.inputs, strict=True):
            last = first + maps[..., 0].size
            if at_maps is not None:
                at_maps.swapaxes(0, 1).flat[:] = at_points[first:last]
            first = last


class Compete(Comparing):
    """A Kohonen map: the unit nearest to the input wins and outputs 1, and all others 0.

    No gradient passes through a choice. In training, the backward pass instead writes Kohonen's
    pull where the gradient would be, so that plain descent makes Δw = α h (x − w).
    """

    def __init__(self, ports: Ports, places: Array, radii: tuple[float, float], steps: int) -> None:
        super().__init__(ports)
        self.places, self.radii, self.steps = places, radii, steps
        self.progress = self.weights[1]  # kept with the weights, so that it is saved and rewound

    def forward(self) -> None:
        winners = squared_distances(self.prototypes, self.points()).argmin(axis=0)
        np.equal(np.arange(len(self.outputs))[:, None], winners, self.outputs)

    def backward(self, gradients: Gradients) -> None:
        for at_maps in gradients.inputs:
            if at_maps is not None:
                at_maps.fill(0)
        if gradients.weights is None or not self.training:
            return
        points, winners = self.points(), self.outputs.argmax(axis=0)
        radius = shrunk_radius(*self.radii, self.progress.item())
        shares = (neighbourhood(self.places, winners, radius) / len(winners)).astype(points.dtype)
        at_prototypes = gradients.weights[0]
        np.multiply(self.prototypes, shares.sum(axis=1, keepdims=True), at_prototypes)
        at_prototypes -= shares.dot(points.T)
        self.progress[...] = min(self.progress.item() + len(winners) / self.steps, 1)
