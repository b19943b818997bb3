"""The exact test for an island that lies on itself, and the easing of seams that barely do.

If no triangle is flipped, one border loop runs counterclockwise and no two border sides cross,
then no two triangles overlap.
"""

import numpy as np

from ..arrays import (
    Floats,
    Indices,
    Mask,
    Points,
    cross,
    group_min,
    group_sum,
    mix,
    mix_floats,
    unit,
)
from ..crossings import crossings
from ..surface import Surface
from .metric import Metric

_CLEARANCE = 2e-5  # of an island's size: borders keep this far apart, for float32's sake
_SAME = 1e-4  # of a triangle's height: seam sides this close are one
_REACH = 0.7  # of a triangle's height: how deep an overlap is eased rather than cut
_OPENING = 0.02  # of a triangle's height: how far an eased seam stands open


def ease_seams(surface: Surface, metric: Metric, uv: Points) -> Points:
    """Part the two sides of a seam where they slightly overlap, and join them where they agree.

    A seam that ends in flat or saddle-shaped ground does not open by itself.
    """
    wedge, _ = surface.border_wedges
    place, count = _places(surface)
    if count == len(wedge):
        return uv
    height = _heights(surface, metric)[wedge]
    here, inward = uv[wedge], _inward(surface, uv)
    members = np.bincount(place)
    middle = (group_sum(place, here, count) / members)[place]
    away = here - middle
    room = group_min(place, height, count)[place]

    def everyone(test: Mask) -> Mask:
        return (members > 1)[place] & (np.bincount(place, test) == members)[place]

    clear = (away * inward.conj()).real - np.abs(cross(inward, away)) * 0.1 > _OPENING * room
    agree = everyone(np.abs(away) < _SAME * room)
    touch = everyone(np.abs(away) < _REACH * height) & ~everyone(clear)
    eased = uv.copy()
    eased[wedge] = np.where(agree, middle, np.where(touch, middle + _OPENING * room * inward, here))
    return eased


def crossing_sides(surface: Surface, metric: Metric, uv: Points) -> tuple[Indices, Indices]:
    """Pairs of border sides of one island that cross, or come too close to be sure."""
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
    _, spot, users = np.unique(
        mix_floats(np.stack([here.real, here.imag])) + mix(_place_keys(surface)),
        return_inverse=True,
        return_counts=True,
    )
    growth[users[spot] > 1] *= -1e-3  # joined seam sides round alike, so they may touch
    grown = here - growth * _inward(surface, uv)
    one, other = crossings(grown, grown[surface.border_next], island, count)
    return surface.border[one], surface.border[other]


def wound_twice(surface: Surface, uv: Points) -> Mask:
    """(islands,) those without exactly one outer border."""
    start, end = surface.border_wedges
    loop, loop_island = surface.loops
    area = np.bincount(loop, cross(uv[start], uv[end]))
    total = np.bincount(loop_island, np.abs(area))
    outer = area > 1e-9 * total[loop_island]
    return np.bincount(loop_island, outer, surface.islands[1]) != 1


def _place_keys(surface: Surface) -> Indices:
    """For each border side, a hash of its island and of the point in space where it starts."""
    island = surface.wedge_island[surface.border_wedges[0]]
    point = surface.point.take(surface.vertex.ravel()[surface.border], axis=1)
    return mix_floats(point) + mix(island)


def _places(surface: Surface) -> tuple[Indices, int]:
    keys, place = np.unique(_place_keys(surface), return_inverse=True)
    return place, len(keys)


def _inward(surface: Surface, uv: Points) -> Points:
    """At the start of each border side, the direction that halves the angle inside."""
    start, end = surface.border_wedges
    ahead = unit(uv[end] - uv[start])
    behind = np.empty_like(ahead)
    behind[surface.border_next] = -ahead
    half = np.sqrt(behind * ahead.conj())
    return ahead * np.where(half.imag < 0, -half, half)


def _heights(surface: Surface, metric: Metric) -> Floats:
    """How far each wedge is from the nearest opposite side."""
    wedge, count = surface.wedges
    height = 2 * metric.area / metric.length[[1, 2, 0]]
    return group_min(wedge.ravel(), height.ravel(), count)
