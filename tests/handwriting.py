"""Digits as a person might write them, for the tests and the benchmark of the drawing pad."""

import numpy as np
from PIL import Image, ImageDraw

# Strokes of (x, y) points, in a square that runs from 0 to 1.
SEVEN = [[(0.15, 0.03), (0.5, 0.02), (0.85, 0.0), (0.62, 0.5), (0.4, 1.0)]]
BARRED_SEVEN = [*SEVEN, [(0.3, 0.55), (0.9, 0.5)]]
CONTINENTAL_ONE = [[(0.2, 0.5), (0.62, 0.0), (0.6, 1.0)], [(0.3, 1.0), (0.9, 0.98)]]
ZERO = [[(0.5 + 0.33 * np.sin(a), 0.5 - 0.5 * np.cos(a)) for a in np.linspace(0, 2 * np.pi, 21)]]


def written(strokes, height=180, corner=(50, 50), pen=10):
    """Black on a white canvas of 280 pixels."""
    picture = Image.new("L", (280, 280), 255)
    canvas = ImageDraw.Draw(picture)
    for stroke in strokes:
        points = [tuple(point) for point in np.array(stroke) * height + corner]
        canvas.line(points, 0, pen)
        for point in points:
            canvas.circle(point, pen / 2, 0)
    return picture


def photographed(picture, darkness=0.7):
    """On grainy grey paper that is lit from one side, with a shadow, specks and a table's edge."""
    random = np.random.default_rng(0)
    ink = np.pad(1 - np.asarray(picture.resize((420, 420))) / 255, ((0, 0), (90, 90)))
    down, across = np.mgrid[:420, :600] / 600
    light = (190 - 70 * across) * (1 - 0.35 / (1 + np.exp(60 * (0.8 - across - down))))
    light[:, :35] *= 0.3
    for row, column in ((15, 80), (400, 560), (200, 570)):
        light[row : row + 3, column : column + 3] *= 0.3
    colours = (light * (1 - darkness * ink))[..., None] * (1, 0.97, 0.9)
    return Image.fromarray((colours + random.normal(0, 3, colours.shape)).astype(np.uint8))
