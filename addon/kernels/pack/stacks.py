"""Islands that lie on each other on purpose."""

import numpy as np

from ..arrays import Indices, Points, as_points, mix_floats
from ..graph import components
from .shapes import Shapes
from .spans import WIDEST, inner_spans

_ROWS = 4096


def overlapping(shapes: Shapes) -> tuple[Indices, int]:
    """Label shapes that overlap, directly or through others, and count the labels."""
    low, high = shapes.bounds
    corner = complex(low.real.min(), low.imag.min())
    extent = max(high.real.max() - corner.real, high.imag.max() - corner.imag)

    def on_grid(points: Points) -> Points:
        points = (points - corner) / extent
        return as_points(points.real * WIDEST, points.imag * _ROWS)

    start, end, shape = inner_spans(on_grid(shapes.start), on_grid(shapes.end), shapes.shape)
    order = np.argsort(start)
    covered = np.flatnonzero(start[order[1:]] < np.maximum.accumulate(end[order])[:-1])
    # Copies too small for the grid are known by their bounds.
    bounds = mix_floats(np.stack([low.real, low.imag, high.real, high.imag]))
    bounds[shape] = shape
    _, first, copy = np.unique(bounds, return_index=True, return_inverse=True)
    tail = np.r_[shape[order[covered]], np.arange(shapes.count)]
    return components(tail, np.r_[shape[order[covered + 1]], first[copy]], shapes.count)
