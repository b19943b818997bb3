"""Reading an image between its pixels."""

from typing import Literal

import numpy as np

from .arrays import Floats, Indices

Filter = Literal["nearest", "bilinear", "bicubic"]
Wrap = Literal["repeat", "clamp"]


def sample(pixels: Floats, u: Floats, v: Floats, filter_: Filter, wrap: Wrap) -> Floats:
    """(channels, n) values of (height, width, channels) pixels, whose first row is at v = 0."""
    height, width, channels = pixels.shape
    flat, columns = pixels.reshape(-1, channels), _taps(u, width, filter_, wrap)
    total = np.zeros((len(u), channels))
    for row, row_weight in _taps(v, height, filter_, wrap):
        for column, weight in columns:
            total += flat.take(row * width + column, axis=0) * (row_weight * weight)[:, None]
    return np.ascontiguousarray(total.T)


def _taps(place: Floats, size: int, filter_: Filter, wrap: Wrap) -> list[tuple[Indices, Floats]]:
    """The pixels along one axis that count, with their weights."""
    place = (place % 1 if wrap == "repeat" else place.clip(0, 1)) * size
    first, t = np.divmod(place if filter_ == "nearest" else place - 0.5, 1)
    if filter_ == "nearest":
        weights = [np.ones_like(t)]
    elif filter_ == "bilinear":
        weights = [1 - t, t]
    else:  # Catmull and Rom's spline, which passes through the pixels
        first, s = first - 1, 1 - t
        weights = [
            -t * s * s / 2,
            1 + t * t * (1.5 * t - 2.5),
            1 + s * s * (1.5 * s - 2.5),
            -s * t * t / 2,
        ]
    indices = (first.astype(np.intp) + step for step in range(len(weights)))
    return [
        (index % size if wrap == "repeat" else index.clip(0, size - 1), weight)
        for index, weight in zip(indices, weights, strict=True)
    ]
