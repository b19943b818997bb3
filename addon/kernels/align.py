"""Turning islands so that a direction in space points up in the texture."""

import numpy as np

from .arrays import Floats, Points, dot3, group_sum, unit
from .layout import Layout
from .projection import LEVEL
from .topology import following, preceding


def upright_turns(layout: Layout, linear: Floats, direction: Floats) -> Points:
    """For each island, the unit factor that turns its steepest ascent along `direction` to +V."""
    islands, geometry = layout.islands, layout.geometry
    corner = layout.points[geometry.topology.side_corner]
    gradient = 0.5j * (preceding(corner) - following(corner)) * np.sign(layout.signed_area)
    full = np.sqrt(islands.sums(np.abs(layout.signed_area)) * islands.sums(geometry.triangle_area))
    position = geometry.position.T.astype(np.float64)

    turn, open_ = np.ones(islands.count, complex), np.ones(islands.count, bool)
    for axis in _axes(direction):
        height = dot3(axis @ linear, position)[geometry.topology.side_vertex]
        ascent = ((height - height[0]) * gradient).sum(axis=0)
        ascent = group_sum(islands.triangle_island, ascent, islands.count + 1)[:-1]
        steep = open_ & (np.abs(ascent) > LEVEL * full)
        turn[steep] = 1j * unit(ascent[steep]).conj()
        open_ &= ~steep
        if not open_.any():
            break
    return turn


def _axes(direction: Floats) -> tuple[Floats, Floats, Floats]:
    """The direction, then the axes that floors follow: +Y if it can be, else +Z."""
    first = direction / np.linalg.norm(direction)
    second = np.eye(3)[1 if abs(first[1]) < 0.9 else 2]
    second = second - first * (first @ second)
    second /= np.linalg.norm(second)
    return first, second, np.cross(second, first)
