"""UV maps as islands in square texels."""

from __future__ import annotations

from collections.abc import Callable
from copy import copy
from dataclasses import dataclass, replace
from enum import Flag, auto
from functools import cache, cached_property, partial

import numpy as np

from .arrays import (
    Floats,
    Indices,
    Mask,
    Points,
    blockwise,
    cross,
    group_bounds,
    mix_floats,
    order_by,
    renumber,
)
from .geometry import Geometry
from .graph import listed_components
from .neighbors import Neighbors
from .topology import following, next_side

_SAME_UV = 2.0**16  # UVs of one vertex that round alike at this scale are one point


class Trait(Flag):
    """What earlier steps mean later ones to know of a face's UVs."""

    UNWRAPPED = auto()  # not made by hand, so no overlap is deliberate
    AUTOMATIC = auto()  # its seams were automatic, so more may be added
    ALIGNED = auto()  # its rotation has a meaning
    TILING = auto()  # its island may move by whole tiles


@dataclass(frozen=True, eq=False)
class Islands:
    """The islands of some faces. Faces that are left out have the island `count`."""

    count: int
    faces: Mask
    triangle_island: Indices
    corner_island: Indices
    trace: Callable[[], Indices]  # gives the outline, which only some steps need
    boxed: bool = False  # each is already turned to its smallest box

    @classmethod
    def of(cls, geometry: Geometry, island: Indices, count: int, outline: Indices) -> Islands:
        """From the island of each triangle, and (2, n) outline corners in any order."""
        topology = geometry.topology
        corner_island = np.empty(len(topology.corner_vertex), np.intp)
        corner_island[topology.side_corner] = island
        outline = outline.take(order_by(corner_island[outline[0]], count), axis=1)
        faces = corner_island[topology.face_start[:-1]] < count
        return cls(count, faces, island, corner_island, lambda: outline)

    @property
    def outline(self) -> Indices:
        """(2, n) corners of border sides, island by island, with the inside on the left."""
        return self.trace()

    @cached_property
    def outline_island(self) -> Indices:
        """The island of each outline side."""
        return self.corner_island[self.outline[0]]

    def sums(self, per_triangle: Floats) -> Floats:
        """Add up a value over each island's triangles."""
        return np.bincount(self.triangle_island, per_triangle, self.count + 1)[:-1]


@dataclass(frozen=True, eq=False)
class Layout:
    """A UV map in pixels, so that turning an island never shears it on a non-square texture."""

    geometry: Geometry
    points: Points  # (corners,)
    size: tuple[int, int]
    faces: Mask  # (faces,) those that may move
    traits: Indices  # (faces,) the sum of each one's Trait values
    known: Islands | None = None

    @property
    def corners(self) -> Mask:
        """(corners,) those of `faces`."""
        return self.geometry.topology.corners_of(self.faces)

    def has(self, trait: Trait) -> Mask:
        """For each of `faces`, whether it has a trait."""
        return self.traits[self.faces] & trait.value > 0

    def with_traits(self, given: Trait, taken: Trait = ~Trait(0)) -> Layout:
        """The layout with traits of `faces` removed, by default all, and then some added."""
        changed = self.traits & ~taken.value | given.value
        return replace(self, traits=np.where(self.faces, changed, self.traits))

    @cached_property
    def islands(self) -> Islands:
        """The islands of `faces`."""
        return self.known or _find_islands(self)

    @cached_property
    def wedge(self) -> Indices:
        """For each corner, one that stands for all of `faces` at its vertex with its UV."""
        topology = self.geometry.topology
        place, wedge = Neighbors(self.geometry).place, np.arange(len(self.points))
        vertex = blockwise(place.take, topology.corner_vertex)
        inside = slice(None) if self.faces.all() else self.corners
        # Most vertices have one UV, so only the corners that differ from one of theirs are sorted.
        chosen = np.zeros(len(place), np.intp)
        chosen[vertex[inside]] = wedge[inside]
        wedge[inside] = chosen[vertex[inside]]
        points, scale = self.points, _SAME_UV / np.array(self.size, float)
        others = np.flatnonzero(blockwise(lambda own, at: own != points.take(at), points, wedge))
        spot, theirs = (
            np.rint([each.real * scale[0], each.imag * scale[1]])
            for each in (points[others], points[wedge[others]])
        )
        apart = (spot != theirs).any(axis=0)
        others = others[apart]
        key = mix_floats(np.vstack([vertex[others], spot[:, apart]]))
        _, first, label = np.unique(key, return_index=True, return_inverse=True)
        wedge[others] = others[first][label]
        return wedge

    @cached_property
    def signed_area(self) -> Floats:
        """(triangles,) in square pixels; negative where mirrored."""

        def areas(corner: Indices) -> Floats:
            a, b, c = self.points.take(corner)
            return cross(b - a, c - a) / 2

        return blockwise(areas, self.geometry.topology.side_corner)

    def bounds(self) -> tuple[Points, Points]:
        """The lower left and upper right corner of each island."""
        low, high = group_bounds(self.islands.corner_island, self.points, self.islands.count + 1)
        return low[:-1], high[:-1]

    def moved(self, factor: Points, shift: Points, boxed: bool = False) -> Layout:
        """Each island turned and scaled by a complex factor, then shifted. See `Islands.boxed`."""
        factor, shift = np.append(factor, 1), np.append(shift, 0)
        points = blockwise(
            lambda own, island: own * factor[island] + shift[island],
            self.points,
            self.islands.corner_island,
        )
        return replace(self, points=points, known=replace(self.islands, boxed=boxed))

    def outline_area(self) -> float:
        """The islands' area in square pixels, from their outlines alone."""
        start, end = self.points[self.islands.outline]
        return float(cross(start, end).sum() / 2)

    def only(self, faces: Mask) -> Layout:
        """The layout of some of the faces. Islands are divided where they reach beyond them."""
        if faces is self.faces:
            return self
        return replace(self, faces=faces, known=None)

    def with_points(self, points: Points) -> Layout:
        """The layout with new (corners,) points on `faces`."""
        if not self.faces.all():
            points = np.where(self.corners, points, self.points)
        return replace(self, points=points, known=None)

    def with_part(self, part: Layout) -> Layout:
        """The layout with the faces of `part` as they are there."""
        if part.faces is self.faces:
            return part
        return replace(
            self,
            points=np.where(part.corners, part.points, self.points),
            traits=np.where(part.faces, part.traits, self.traits),
            known=None,
        )

    def uv(self) -> Floats:
        """(corners, 2) UV coordinates."""
        uv = np.empty((len(self.points), 2))
        np.divide(self.points.real, self.size[0], out=uv[:, 0])
        np.divide(self.points.imag, self.size[1], out=uv[:, 1])
        return uv


def to_pixels(uv: Floats, size: tuple[int, int]) -> Points:
    """(n, 2) UV coordinates as points in pixels."""
    points = np.empty(len(uv), complex)
    np.multiply(uv[:, 0], size[0], out=points.real, dtype=float)
    np.multiply(uv[:, 1], size[1], out=points.imag, dtype=float)
    return points


def _find_islands(layout: Layout) -> Islands:
    """Faces belong together where they share a point both in space and in the map."""
    topology = layout.geometry.topology
    face = topology.corner_face
    part, count = listed_components(topology.face_start, face[layout.wedge])
    if not layout.faces.all():
        inside, count = renumber(part[layout.faces], count)
        part = np.full(topology.face_count, count)
        part[layout.faces] = inside
    island = part[topology.triangle_face]
    # The layout itself would make a cycle, and keep its arrays until the garbage collector came.
    trace = cache(partial(_outline, copy(layout), island, count))
    return Islands(count, layout.faces, island, part[face], trace)


def _outline(layout: Layout, island: Indices, count: int) -> Indices:
    geometry, topology, spot = layout.geometry, layout.geometry.topology, layout.wedge
    # Where a map folds over, the fold is part of the outline too.
    start, end = topology.side_corner, following(topology.side_corner)
    twin, mirrored = geometry.twin, layout.signed_area < 0
    across = twin % len(island)
    inner = (twin >= 0) & (island[across] == island) & (mirrored[across] == mirrored)
    inner &= spot[start] == spot[start.ravel()[next_side(twin, len(island))]]
    inner &= inner.ravel()[twin]
    # An island that has shrunk to a point or a line keeps all its sides, or it would have none.
    empty = np.bincount(island, (~inner).sum(axis=0), count + 1) == 0
    outer = (~inner | empty[island]) & (island < count)
    outline = np.stack(
        [np.where(mirrored, end, start)[outer], np.where(mirrored, start, end)[outer]]
    )
    return outline.take(order_by(np.broadcast_to(island, outer.shape)[outer], count), axis=1)
