"""The quickest arrangement that overlaps nothing."""

import numpy as np

from ..arrays import Points, as_points, starts


def side_by_side(size: Points, aspect: float) -> Points:
    """Lower left corners for boxes, tallest first, in rows that form about the given aspect."""
    gap = 0.1 * np.sqrt((size.real * size.imag).mean()) + 1e-3 * size.real.mean()
    gap = min(gap, 0.01 * np.sqrt((size.real * size.imag).sum()) + 1e-3 * size.real.mean())
    order = np.argsort(-size.imag, kind="stable")
    width, height = size.real[order] + gap, size.imag[order] + gap
    along = starts(width)
    row_width = np.sqrt((width * height).sum() * aspect)
    _, first, row = np.unique(
        (along + width / 2) // row_width, return_index=True, return_inverse=True
    )
    place = np.empty_like(size)
    place[order] = as_points(along - along[first][row], starts(height[first])[row])
    return place
