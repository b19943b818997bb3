"""How much a seam would show along an edge."""

import numpy as np

from ..arrays import Floats, Indices
from ..surface import Surface

_CREASE = 0.6  # radians; a convex edge bent this far hides half of a seam
_CONCAVE = 1.6  # a valley hides a seam as well as a ridge this many times sharper
_LEAST = 0.15
_AVOIDED = 40.0


def visibility(surface: Surface, sides: Indices) -> Floats:
    """1 on flat ground, less along creases and in valleys, far more on edges to avoid."""
    bend = surface.bend_at(sides)
    sharpness = np.where(bend < 0, -_CONCAVE * bend, bend) / _CREASE
    shows = _LEAST + (1 - _LEAST) / (1 + sharpness * np.sqrt(sharpness))
    if surface.avoid is None:
        return shows
    return shows + _AVOIDED * surface.avoid.ravel()[sides]


def cut_cost(surface: Surface, sides: Indices) -> Floats:
    """The visible length of a seam along each side. No two costs are equal, and none is zero."""
    length = surface.length.ravel()[sides] + 1e-12
    return length * visibility(surface, sides) * (1 + 0.002 * surface.jitter_at(sides))
