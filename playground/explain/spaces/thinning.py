"""Long curves cut down to what a few hundred pixels can show."""

import numpy as np

from playground.arrays import Array


def envelope(points: Array) -> Array:
    """Of (N, 2) pixels from left to right, only the lowest and highest in each column.

    Unlike taking every n-th point, this loses no spike. What was not measured stays a gap.
    """
    if not (finite := np.isfinite(points)).all():
        points = np.where(finite, points, np.nan)[finite[:, 0]]
    if len(points) < 3 or len(points) <= 2 * (points[-1, 0] - points[0, 0]):
        return points
    columns = np.floor(points[:, 0])
    starts = np.append(0, np.flatnonzero(columns[1:] > columns[:-1]) + 1)
    heights = points[:, 1]
    ends = np.column_stack([each.reduceat(heights, starts) for each in (np.minimum, np.maximum)])
    falling = heights[starts] > heights[np.append(starts[1:], len(points)) - 1]
    ends[falling] = ends[falling, ::-1]
    return np.column_stack([points[starts, 0].repeat(2), ends.ravel()])
