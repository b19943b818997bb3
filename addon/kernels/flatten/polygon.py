"""The layout of last resort for a single face that lies on itself when unfolded."""

import numpy as np

from ..arrays import Points, group_first
from ..graph import path_sums
from ..surface import Surface
from .metric import Metric


def convex_faces(surface: Surface, metric: Metric) -> Points:
    """(3, triangles) corners of one-face islands, each on a circle of the face's area."""
    start, _ = surface.border_wedges
    island, count = surface.wedge_island[start], surface.islands[1]
    length = metric.length.ravel()[surface.border]
    # Every side gets some of the circle, so that none is lost to rounding.
    arc = length / np.bincount(island, length)[island] + 1 / np.bincount(island)[island]
    after, roots = surface.border_next.copy(), group_first(island, count)
    after[roots], arc[roots] = roots, 0
    radius = np.sqrt(np.bincount(surface.islands[0], metric.area) / np.pi)
    uv = np.empty(len(start), complex)
    uv[start] = radius[island] * np.exp(-1j * np.pi * path_sums(after, arc))
    return uv[surface.wedges[0]]
