"""Seams with one island on both sides.

On a dome such a slit gapes. On flat or saddle-shaped ground it stays shut or overlaps itself,
which would cost a cut right across the island if it were not mended here.
"""

from dataclasses import replace

import numpy as np

from ..arrays import Floats, Mask, Points, cross, group_min, group_sum, marked, unit
from ..surface import Surface
from ..topology import paired
from .metric import Metric

_SAME = 1e-4  # of a triangle's height: sides this close are one
_REACH = 0.5  # of a triangle's height: how deep an overlap can simply be pushed apart
_OPENING = 0.02  # of a triangle's height: how far a mended slit stands open
_DEEPEST = 0.9  # of an island's width: a deeper overlap is not a slit's
_NARROW = 0.1  # of its length: a gap that may close once the slits around it are shut


def shut_slits(surface: Surface, metric: Metric, uv: Points) -> tuple[Surface, Mask]:
    """The surface with slits shut in the islands where some overlap deeply, and those islands."""
    place, count = surface.border_places
    start, end = surface.border_wedges
    island, islands = surface.wedge_island[start], surface.islands[1]
    if count == len(start):
        return surface, np.zeros(islands, bool)
    after = place[surface.border_next]
    _, edge = np.unique(
        np.minimum(place, after) * count + np.maximum(place, after), return_inverse=True
    )
    mate, triangle = paired(edge, place < after), surface.border % surface.size
    sides = np.flatnonzero((mate >= 0) & (triangle != triangle[mate]))
    start, end, mate = start[sides], end[sides], mate[sides]
    along = uv[end] - uv[start]
    gap = uv[surface.border_wedges[1][mate]] - uv[start]
    opening = cross(gap, unit(along))
    # The two sides of a tube's seam also lie past each other, but by the island's whole width.
    perimeter = np.bincount(island, metric.length.ravel()[surface.border])
    width = 2 * np.bincount(surface.islands[0], metric.area) / perimeter
    narrow = (opening < _NARROW * np.abs(along)) & (np.abs(gap) < _DEEPEST * width[island[sides]])
    deep = narrow & (opening < 0) & (np.abs(gap) > _REACH * _heights(surface, metric)[start])
    chosen = marked(island[sides[deep]], islands)
    # Shutting all of an island's border would make a closed shell of it.
    stays_open = np.bincount(island[sides[narrow]], minlength=islands) < np.bincount(island) / 2
    chosen &= stays_open
    narrow &= chosen[island[sides]]
    twin = surface.twin.ravel().copy()
    near, far = surface.border[sides[narrow]], surface.border[mate[narrow]]
    twin[near], twin[far] = far, near
    return replace(surface, twin=twin.reshape(3, -1)), chosen


def eased_slits(surface: Surface, metric: Metric, uv: Points, reopen: Mask | None = None) -> Points:
    """Part the two sides of a slit where they slightly overlap, and join them where they agree.

    In the `reopen` islands, sides that agree are parted too.
    """
    wedge, _ = surface.border_wedges
    place, count = surface.border_places
    if count == len(wedge):
        return uv
    members = np.bincount(place)
    shared = np.flatnonzero(members[place] > 1)
    wedge, place, inward = wedge[shared], place[shared], inward_directions(surface, uv)[shared]
    height, here = _heights(surface, metric)[wedge], uv[wedge]
    middle = (group_sum(place, here, count) / members)[place]
    away, room = here - middle, group_min(place, height, count)[place]

    def everyone(test: Mask) -> Mask:
        return (np.bincount(place, test, count) == members)[place]

    clear = (away * inward.conj()).real - 0.1 * np.abs(cross(inward, away)) > _OPENING * room
    agree = everyone(np.abs(away) < _SAME * room)
    if reopen is not None:
        agree &= ~reopen[surface.wedge_island[wedge]]
    touch = everyone(np.abs(away) < _REACH * height) & ~everyone(clear)
    eased = uv.copy()
    eased[wedge] = np.where(agree, middle, np.where(touch, middle + _OPENING * room * inward, here))
    return eased


def inward_directions(surface: Surface, uv: Points) -> Points:
    """At the start of each border side, the direction that halves the angle inside."""
    start, end = surface.border_wedges
    ahead = unit(uv[end] - uv[start])
    behind = np.empty_like(ahead)
    behind[surface.border_next] = -ahead
    # The sum of the two sides' normals vanishes at a spike, and that of the sides when straight.
    return unit(1j * (ahead - behind) + np.sign(cross(ahead, behind)) * (ahead + behind))


def _heights(surface: Surface, metric: Metric) -> Floats:
    """How far each wedge is from the nearest opposite side."""
    wedge, count = surface.wedges
    height = 2 * metric.area / metric.length[[1, 2, 0]]
    return group_min(wedge.ravel(), height.ravel(), count)
