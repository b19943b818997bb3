"""Mapping star-shaped parts onto a disc, by their angles about a center."""

import numpy as np

from ..errors import TexelStackError
from .arrays import (
    TINY,
    Floats,
    Indices,
    Mask,
    Points,
    as_points,
    cross,
    dot3,
    group_argmax,
    marked,
    unit,
    unit3,
)
from .geometry import Geometry
from .graph import components
from .neighbors import Neighbors
from .projection import upright_axes
from .topology import following


def onto_discs(geometry: Geometry, faces: Mask) -> Points:
    """(corners,) each loose part of some faces on the unit disc, as seen from its front."""
    topology, place = geometry.topology, Neighbors(geometry).place
    inside = faces[topology.triangle_face]
    vertex = place[topology.side_vertex[:, inside]]
    part, parts = components(vertex[:2].ravel(), vertex[1:].ravel(), len(place))
    twin = geometry.twin[:, inside]
    open_ = (twin < 0) | ~inside[twin % len(inside)]
    start, end = vertex[open_], following(vertex)[open_]
    used = marked(part[vertex[0]], parts)
    if (used & ~marked(part[start], parts)).any():
        raise TexelStackError("A closed surface has no rim. Radial is for discs, blobs and caps")

    normal = unit3(_sums(part[vertex[0]], geometry.triangle_normal[:, inside], parts))
    flat = as_points(*(dot3(geometry.point, axis[:, part]) for axis in upright_axes(normal)))
    corners = place[topology.corner_vertex[topology.corners_of(faces)]]
    valence = np.bincount(corners, minlength=len(part)) * ~marked(start, len(part))  # off the rim
    flat -= _centers(flat, vertex, valence, part, parts)[part]
    turn = np.angle(flat[end] * flat[start].conj())
    hidden = np.count_nonzero(cross(unit(flat[start]), unit(flat[end])) <= 1e-9)
    if hidden or np.bincount(part[start], turn).max() > 3 * np.pi:
        raise TexelStackError(
            "The center cannot see all of the rim"
            + f": {hidden:,} of its edges face away" * bool(hidden)
            + ". Move the center, or smooth the rim"
        )

    # Each vertex lies in the sector of the last rim edge that starts before its angle.
    key = 8 * part + np.angle(flat)
    order = np.argsort(key[start])
    start, end = start[order], end[order]
    sector = np.searchsorted(key[start], key, "right") - 1
    last = np.searchsorted(part[start], part, "right") - 1
    sector = np.where((sector < 0) | (part[start][sector] != part), last, sector)
    a, b = flat[start[sector]], flat[end[sector]]
    share = cross(flat, b - a) / (cross(a, b) + TINY)
    # The rim's UV edge is a chord of the circle, and nothing may lie beyond it.
    chord = cross(unit(a), unit(b)) / (cross(unit(flat), unit(b) - unit(a)) + TINY)
    return (unit(flat) * share * chord)[place[topology.corner_vertex]]


def _centers(flat: Points, vertex: Indices, valence: Indices, part: Indices, parts: int) -> Points:
    """The hub of a fan or of rings, where a part has just one, or else the center of its area."""
    a, b, c = flat[vertex]
    area = cross(b - a, c - a)
    x, y, total = _sums(
        part[vertex[0]],
        np.stack([(a + b + c).real / 3, (a + b + c).imag / 3, 0 * area + 1]) * area,
        parts,
    )
    hub = group_argmax(part, valence.astype(float), parts)
    rivals = np.bincount(part, 1.25 * valence > valence[hub][part], parts)
    return np.where(rivals == 1, flat[hub], as_points(x, y) / np.where(total == 0, 1, total))


def _sums(group: Indices, rows: Floats, count: int) -> Floats:
    return np.stack([np.bincount(group, row, count) for row in rows])
