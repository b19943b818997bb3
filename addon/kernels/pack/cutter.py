"""Cutting islands that are too long or too hollow to pack well.

After Box Cutter (Limper, Vining and Sheffer, 2018), but along the mesh's own edges.
"""

from dataclasses import replace

import numpy as np

from ..arrays import Floats, Mask, Points, group_bounds, marked, order_by, renumber
from ..cut.smooth import smooth_cuts
from ..layout import Islands, Layout
from ..surface import Surface
from ..topology import following, next_side
from .orient import box_turns
from .shapes import Sheet

_LONGEST = 0.95  # of the texture's side
_PIECE = 0.87  # the length that an overlong island is cut to
_ROUNDS = 4
_CRUMB = 0.05  # of a piece's area
_HOLLOW = 0.7  # of its box: an island that fills less is halved,
_WASTE = 0.04  # if the rest of the box is this much of the texture


def cut_awkward(layout: Layout, scale: Floats, sheet: Sheet, may_turn: bool) -> Layout:
    """The layout with awkward islands in pieces, or itself. Each is packed at about `scale`."""
    islands, geometry = layout.islands, layout.geometry
    low, high = layout.bounds()
    area = islands.sums(layout.signed_area) * scale**2
    awkward = _pieces((high - low) * scale, area, sheet, may_turn) > 1
    if not awkward.any():
        return layout
    chosen = np.flatnonzero(np.append(awkward, False)[islands.triangle_island])
    corner = geometry.topology.side_corner.take(chosen, axis=1)
    whole = Surface.of(geometry).subset(chosen)
    surface = whole = whole.cut(marked(islands.outline[0], len(layout.points))[corner])
    stretch = scale[islands.triangle_island[chosen]]
    uv, area = layout.points[corner] * stretch, layout.signed_area[chosen] * stretch**2
    for _ in range(_ROUNDS):
        cuts = _cuts(surface, uv, area, sheet, may_turn)
        if not cuts.any():
            break
        surface = surface.cut(smooth_cuts(surface, cuts))
    if surface.islands[1] == whole.islands[1]:
        return layout

    island = islands.triangle_island.copy()
    island[island == islands.count] += surface.islands[1]
    island[chosen] = islands.count + surface.islands[0]
    island, count = renumber(
        np.append(island, islands.count + surface.islands[1]), 2 * len(island) + 1
    )
    added = np.flatnonzero((surface.twin < 0) & (whole.twin >= 0))
    outline = np.hstack(
        [islands.outline, [corner.ravel()[added], following(corner).ravel()[added]]]
    )
    known = Islands.of(geometry, island[:-1], count - 1, outline)
    return replace(layout, known=known)


def _cuts(surface: Surface, uv: Points, area: Floats, sheet: Sheet, may_turn: bool) -> Mask:
    """Cuts straight across the long axis of each awkward island."""
    (island, count), (face, faces) = surface.islands, surface.faces
    sides = surface.border[order_by(island[surface.border % surface.size], count)]
    owner, start = island[sides % surface.size], uv.ravel()[sides]
    turn = np.ones(count, complex)
    if may_turn:
        turn = box_turns(start, uv.ravel()[next_side(sides, surface.size)], owner, count)
    low, high = group_bounds(owner, start * turn[owner], count)
    size = high - low
    pieces = _pieces(size, np.bincount(island, area), sheet, may_turn)
    center = uv.mean(axis=0) * turn[island] - low[island]
    along = np.where((size.real >= size.imag)[island], center.real, center.imag)
    along /= np.maximum(size.real, size.imag)[island]
    piece = ((np.bincount(face, along, faces) / np.bincount(face))[face] * pieces[island]).astype(
        int
    )
    cuts = piece != piece[surface.neighbor]
    # A line along a ragged border would also shave off crumbs.
    part, _ = surface.cut(cuts).islands
    whole = np.bincount(part, area)[part] > _CRUMB * (np.bincount(island, area) / pieces)[island]
    return cuts & whole & whole[surface.neighbor]


def _pieces(size: Points, area: Floats, sheet: Sheet, may_turn: bool) -> Floats:
    """Into how many pieces each island should go."""
    length = np.maximum(size.real / sheet.width, size.imag / sheet.height)
    if may_turn:
        length = np.maximum(size.real, size.imag) / max(sheet.width, sheet.height)
    box = size.real * size.imag
    hollow = (box - area > _WASTE * sheet.width * sheet.height) & (area < _HOLLOW * box)
    return np.where(
        length > _LONGEST, np.maximum(np.round(length / _PIECE), 2), np.where(hollow, 2, 1)
    )
