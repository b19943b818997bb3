"""The triangle surface that cutting and flattening work on."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from .arrays import (
    TINY,
    Floats,
    Indices,
    Mask,
    blockwise,
    chance,
    cross3,
    dot3,
    group_first,
    marked,
    mix,
    mix_floats,
    starts,
)
from .geometry import Geometry
from .graph import regular_components
from .topology import following, next_side


@dataclass(frozen=True, eq=False)
class Surface:
    """Triangles joined side to side. See `topology` for how sides are indexed.

    Whatever is computed for one island must not depend on the others, or caching by island
    would change results. So ties are broken by `salt`, never by an index into the whole.
    """

    point: Floats  # (3, vertices), shared with the whole mesh
    vertex: Indices  # (3, triangles) where each side starts
    twin: Indices  # (3, triangles) the side that runs back, or -1 on a border
    diagonal: Mask  # (3, triangles) sides inside a face, which are never cut
    salt: Indices  # (triangles,) each one's rank within its part
    avoid: Floats | None = None  # (3, triangles) from 0 to 1: how much a cut here would show

    @classmethod
    def of(cls, geometry: Geometry) -> Surface:
        """A whole mesh, uncut, as if it were one part."""
        topology = geometry.topology
        diagonal, salt = topology.side_edge < 0, np.arange(topology.triangle_count)
        return cls(geometry.point, topology.side_vertex, geometry.twin, diagonal, salt)

    @classmethod
    def joined(cls, surfaces: Sequence[Surface]) -> Surface:
        """One after another. Either all have `avoid`, or none."""
        if len(surfaces) == 1:
            return surfaces[0]
        sizes = np.array([each.size for each in surfaces])
        points = np.array([each.point.shape[1] for each in surfaces])
        point, vertex, twin, diagonal, salt = (
            np.concatenate([getattr(each, name) for each in surfaces], axis=-1)
            for name in ("point", "vertex", "twin", "diagonal", "salt")
        )
        side, triangle = np.divmod(twin, np.repeat(sizes, sizes))
        moved = side * sizes.sum() + triangle + np.repeat(starts(sizes), sizes)
        avoid = [each.avoid for each in surfaces if each.avoid is not None]
        return cls(
            point,
            vertex + np.repeat(starts(points), sizes),
            np.where(twin < 0, -1, moved),
            diagonal,
            salt,
            np.hstack(avoid) if avoid else None,
        )

    @property
    def size(self) -> int:
        """The number of triangles."""
        return self.vertex.shape[1]

    def subset(self, triangles: Indices) -> Surface:
        """Only these triangles, in this order."""
        renamed = np.full(3 * self.size + 1, -1)
        sides = triangles + self.size * np.arange(3)[:, None]
        renamed[sides] = np.arange(sides.size).reshape(3, -1)
        return Surface(
            self.point,
            self.vertex.take(triangles, axis=1),
            renamed[self.twin.take(triangles, axis=1)],
            self.diagonal.take(triangles, axis=1),
            self.salt[triangles],
            None if self.avoid is None else self.avoid.take(triangles, axis=1),
        )

    def span(self, first: int, last: int) -> Surface:
        """Consecutive triangles that make whole islands. Unlike `subset`, it costs no more in a
        larger surface."""
        if last - first == self.size:
            return self
        vertex, twin, diagonal = (
            np.ascontiguousarray(each[:, first:last])
            for each in (self.vertex, self.twin, self.diagonal)
        )
        side, triangle = np.divmod(twin, self.size)
        twin = np.where(twin < 0, -1, side * (last - first) + triangle - first)
        avoid = None if self.avoid is None else np.ascontiguousarray(self.avoid[:, first:last])
        return Surface(self.point, vertex, twin, diagonal, self.salt[first:last], avoid)

    def of_islands(self, chosen: Mask) -> tuple[Indices, Surface]:
        """Some islands' triangles, and a surface of them. Islands and wedges keep their order."""
        island, _ = self.islands
        triangles = np.flatnonzero(chosen[island])
        if len(triangles) == self.size:
            return triangles, self
        part = self.subset(triangles)
        # Whole islands need no new search: what is known of them is only numbered anew.
        vars(part)["islands"] = np.cumsum(chosen)[island[triangles]] - 1, int(chosen.sum())
        if "wedges" in vars(self):
            rank = np.cumsum(chosen[self.wedge_island])
            vars(part)["wedges"] = rank[self.wedges[0].take(triangles, axis=1)] - 1, int(rank[-1])
        return triangles, part

    def cut(self, sides: Mask) -> Surface:
        """The surface opened along `sides`; marking either side of an edge is enough."""
        opened = (sides | sides.ravel()[self.twin]) & ~self.diagonal
        return replace(self, twin=np.where(opened, -1, self.twin))

    def cut_islands(self, chosen: Mask, cutter: Callable[[Surface], Mask]) -> Surface:
        """The surface with some islands cut where `cutter` says."""
        if not chosen.any():
            return self
        triangles, part = self.of_islands(chosen)
        cuts = np.zeros((3, self.size), bool)
        cuts[:, triangles] = cutter(part)
        return self.cut(cuts)

    @cached_property
    def neighbor(self) -> Indices:
        """(3, triangles) the triangle across each side; at a border, the triangle itself."""
        own = np.arange(self.size)
        return np.where(self.twin < 0, own, np.tile(own, 3)[self.twin])

    @cached_property
    def islands(self) -> tuple[Indices, int]:
        """The island of each triangle, and the number of islands."""
        return regular_components(self.neighbor)

    @cached_property
    def faces(self) -> tuple[Indices, int]:
        """The face of each triangle, and the number of faces."""
        if not self.diagonal.any():
            return np.arange(self.size), self.size
        return regular_components(np.where(self.diagonal, self.neighbor, np.arange(self.size)))

    @cached_property
    def wedges(self) -> tuple[Indices, int]:
        """The wedge at the start of each side, and their number.

        A wedge is a fan of corners around a vertex that no cut divides: one point of the layout.
        """
        twin = self.twin.ravel()
        around = np.where(twin < 0, np.arange(len(twin)), next_side(twin, self.size))
        wedge, count = regular_components(around[None])
        return wedge.reshape(3, -1), count

    @cached_property
    def wedge_side(self) -> Indices:
        """A side that starts at each wedge."""
        wedge, count = self.wedges
        return group_first(wedge.ravel(), count)

    @cached_property
    def wedge_island(self) -> Indices:
        """The island of each wedge."""
        return self.islands[0][self.wedge_side % self.size]

    @cached_property
    def border(self) -> Indices:
        """The sides that have no twin."""
        return np.flatnonzero(self.twin < 0)

    @cached_property
    def border_wedges(self) -> tuple[Indices, Indices]:
        """The wedges at the start and at the end of each border side."""
        wedge = self.wedges[0].ravel()
        return wedge[self.border], wedge[next_side(self.border, self.size)]

    @cached_property
    def border_next(self) -> Indices:
        """For each border side, the place in `border` of the one that continues it."""
        start, end = self.border_wedges
        leaving = np.empty(self.wedges[1], np.intp)
        leaving[start] = np.arange(len(start))
        return leaving[end]

    @cached_property
    def border_places(self) -> tuple[Indices, int]:
        """Number the border sides alike that start at one point in space in one island."""
        island = self.wedge_island[self.border_wedges[0]]
        point = self.point.take(self.vertex.ravel()[self.border], axis=1)
        keys, place = np.unique(mix_floats(point) + mix(island), return_inverse=True)
        return place, len(keys)

    @cached_property
    def loops(self) -> tuple[Indices, Indices]:
        """The loop of each border side, and the island of each loop."""
        loop, count = regular_components(self.border_next[None])
        return loop, self.islands[0][self.border[group_first(loop, count)] % self.size]

    @cached_property
    def side_vector(self) -> Floats:
        """(3 axes, 3, triangles) each side in space."""
        start = self.point.take(self.vertex, axis=1)
        vector = np.empty_like(start)
        np.subtract(start[:, 1:], start[:, :2], out=vector[:, :2])
        np.subtract(start[:, 0], start[:, 2], out=vector[:, 2])
        return vector

    @cached_property
    def length(self) -> Floats:
        """(3, triangles) the length of each side."""
        return np.sqrt(dot3(self.side_vector, self.side_vector))

    @cached_property
    def normal(self) -> Floats:
        """(3, triangles) normals, each twice as long as its triangle's area."""
        return cross3(self.side_vector[:, 0], self.side_vector[:, 1])

    @cached_property
    def face_normal(self) -> Floats:
        """(3, triangles) the unit normal of each triangle's face; zero if it has no area."""
        face, count = self.faces
        normal = np.stack([np.bincount(face, axis, count) for axis in self.normal])
        return (normal / (np.sqrt(dot3(normal, normal)) + TINY)).take(face, axis=1)

    def bend_at(self, sides: Indices) -> Floats:
        """The angle between the faces at the given sides; negative where concave."""

        def bend(some: Indices) -> Floats:
            own, other = (self.face_normal.take(end, axis=1) for end in self.across(some))
            axis, along = cross3(own, other), self.side_vector.reshape(3, -1).take(some, axis=1)
            # Beside a face without a normal both arguments are zero, and so is the angle.
            angle = np.arctan2(np.sqrt(dot3(axis, axis)), dot3(own, other) + 0.0)
            return np.copysign(angle, dot3(axis, along))

        return blockwise(bend, sides)

    def jitter_at(self, sides: Indices) -> Floats:
        """A repeatable number from 0 to 1 for each side, the same on both sides of an edge."""
        corner, triangle = np.divmod(np.maximum(sides, self.twin.ravel()[sides]), self.size)
        return chance(3 * self.salt[triangle] + corner)

    @cached_property
    def inner_edges(self) -> Indices:
        """One side of every edge between two faces."""
        twin = self.twin.ravel()
        return np.flatnonzero((twin > np.arange(len(twin))) & ~self.diagonal.ravel())

    def across(self, sides: Indices) -> tuple[Indices, Indices]:
        """The triangles on the near and on the far side of the given sides."""
        return sides % self.size, self.neighbor.ravel()[sides]

    def mask(self, sides: Indices) -> Mask:
        """(3, triangles) true at the given sides."""
        return marked(sides, 3 * self.size).reshape(3, -1)

    def links(self, sides: Indices) -> tuple[Indices, Indices]:
        """The wedges at the start and at the end of the given sides."""
        wedge = self.wedges[0]
        return wedge.ravel()[sides], following(wedge).ravel()[sides]
