"""ONNX has no locally connected layer, so one is written as two steps.

A convolution first copies each cell under the window to a map of its own. Every place then
weighs those maps with its own weights.
"""

import numpy as np

from playground.arrays import Array

WEIGHING = "nphw,fhwp->nfhw"  # examples, cells of the patch, filters, height and width


def unfolding_filters(channels: int, size: int) -> Array:
    """For a convolution with a group for each channel."""
    return np.tile(np.eye(size**2), (channels, 1)).reshape(-1, 1, size, size)
