"""The exact test for an island that lies on itself.

If no triangle is flipped, only one border loop runs counterclockwise and no two border sides
cross, then no two triangles overlap.
"""

import numpy as np

from ..arrays import Indices, Points, cross, group_argmax, group_first, unit
from ..crossings import crossings
from ..surface import Surface
from .metric import Metric
from .slits import inward_directions

_CLEARANCE = 2e-5  # of an island's size: borders keep this far apart, for float32's sake


def overlapping_pairs(surface: Surface, metric: Metric, uv: Points) -> tuple[Indices, Indices]:
    """Pairs of triangles to part: at least one in each island that overlaps or nearly does."""
    start, end = surface.border_wedges
    island, count = surface.wedge_island[start], surface.islands[1]
    here = uv[start]
    length = np.abs(uv[end] - here)
    shortest = length.copy()
    shortest[surface.border_next] = np.minimum(length, length[surface.border_next])
    size = np.sqrt(np.bincount(surface.islands[0], metric.area, count))
    # The random share keeps the test away from ties on grids, where corners meet exactly.
    share = 0.5 + surface.jitter_at(surface.border) / 2
    growth = share * np.minimum(_CLEARANCE * size[island], 1e-3 * shortest)
    # The sides of a joined slit round alike, so they may touch.
    place, places = surface.border_places
    joined = np.bincount(place, here == here[group_first(place, places)][place]) > 1
    growth[joined[place]] *= -1e-3
    grown = here - growth * inward_directions(surface, uv)
    crossing = crossings(grown, grown[surface.border_next], island, count)
    pairs = np.hstack([crossing, _inverted_holes(surface, grown)])
    one, other = surface.border[pairs] % surface.size
    return one, other


def _inverted_holes(surface: Surface, start: Points) -> Indices:
    """(2, n) two facing border sides of each hole that is wound like an outer border."""
    (loop, loop_island), count = surface.loops, surface.islands[1]
    loops = len(loop_island)
    if loops == count:
        return np.zeros((2, 0), np.intp)
    first = group_first(loop, loops)
    start = start - start[first][loop]
    along = start[surface.border_next] - start
    area = np.bincount(loop, cross(start, along))
    inverted = area > 1e-7 * np.bincount(loop, np.abs(along)) ** 2
    inverted[group_argmax(loop_island, area, count)] = False
    facing = group_argmax(loop, -(unit(along) * along[first].conj()[loop]).real, loops)
    return np.stack([first, facing])[:, inverted]
