"""Measuring a UV map, and finding the faces at fault. Every mask is over faces."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..errors import TexelStackError
from .arrays import (
    TINY,
    Floats,
    Indices,
    Mask,
    Points,
    blockwise,
    dot3,
    marked,
    mix,
    spread,
    squared,
)
from .crossings import crossings
from .density import densities
from .geometry import triangle_sides
from .layout import Layout
from .rays import parallel_hits

_COLLAPSED = 1e-3  # of the area that a triangle would have at the layout's density
_ROUNDING = 1e-6  # of the largest UV; float32 gives no winding to anything thinner


class _Triangles(NamedTuple):
    """Measures of each triangle. u and v are the vectors that a pixel along U and V stands for."""

    resolved: Floats  # 1 if it is thick enough for its UVs to mean something
    weight: Floats  # its area if it is also not collapsed, or else 0
    uu: Floats  # dot products
    vv: Floats
    uv: Floats


@dataclass(frozen=True, eq=False)
class Audit:
    """What can be said of a layout's faces. Each measure is taken when first asked for."""

    layout: Layout

    @cached_property
    def face_texels(self) -> Floats:
        """(faces,) areas in square pixels."""
        return self._per_face(np.abs(self.layout.signed_area))

    @cached_property
    def face_surface(self) -> Floats:
        """(faces,) areas in square meters."""
        return self._per_face(self.layout.geometry.triangle_area)

    @cached_property
    def density(self) -> float:
        """Pixels per meter."""
        return float(densities(self.face_texels.sum(), self.face_surface.sum()))

    @cached_property
    def coverage(self) -> float:
        """The islands' area, as a share of one texture."""
        return float(self.face_texels.sum() / np.prod(self.layout.size))

    @cached_property
    def face_island(self) -> Indices:
        """The island of each face."""
        return self.layout.islands.corner_island[self.layout.geometry.topology.face_start[:-1]]

    @cached_property
    def island_densities(self) -> Floats:
        """Pixels per meter, of the islands that have a surface."""
        texels, surface = (
            np.bincount(self.face_island, each) for each in (self.face_texels, self.face_surface)
        )
        return densities(texels, surface)[surface > 1e-12 * surface.sum()]

    def over_islands(self, per_face: Floats) -> Floats:
        """(faces,) the sum of a value over each face's island."""
        return np.bincount(self.face_island, per_face)[self.face_island]

    @cached_property
    def face_stretch(self) -> Floats:
        """(faces,) how many times too long or too short texels are, against their island's."""
        longest, shortest = self._texel_lengths
        island = densities(*map(self.over_islands, (self.face_texels, self.face_surface)))
        scale = island[self.layout.geometry.topology.triangle_face]
        worst = np.maximum(longest * scale, 1 / (shortest * scale + 1e-9)).clip(1, 1e3)
        weight = self._triangles.weight
        return np.maximum(self._per_face(worst * weight) / (self._per_face(weight) + TINY), 1)

    @cached_property
    def stretch(self) -> float:
        """The L2 stretch of Sander et al. 2001, where 1 is none. Collapsed faces are left out."""
        longest, shortest = self._texel_lengths
        weight = self._triangles.weight
        mean = (weight * (longest**2 + shortest**2)).sum() / (2 * weight.sum() + TINY)
        return max(float(np.sqrt(mean) * self.density), 1.0)

    @cached_property
    def collapsed(self) -> Mask:
        """Faces that have an area, but none in the map."""
        real = self._per_face(self._triangles.resolved) > 0
        return real & (self.face_texels <= _COLLAPSED * self.face_surface * self.density**2)

    @cached_property
    def flipped(self) -> Mask:
        """Faces that are folded over: wound against the rest of their island."""
        signed = self._per_face(self.layout.signed_area * (self._triangles.weight > 0))
        return signed * self.over_islands(signed) < 0

    @cached_property
    def overlapping(self) -> Mask:
        """Faces that share texels with another."""
        layout, topology = self.layout, self.layout.geometry.topology
        sound = np.flatnonzero(self._triangles.weight)
        corners, face = topology.side_corner[:, sound], topology.triangle_face[sound]
        found = np.zeros(topology.face_count, bool)
        try:
            for ray, triangle in triangles_at(
                layout.points[corners].mean(axis=0), layout.points, corners
            ):
                other = face[ray] != face[triangle]
                found[face[ray[other]]] = found[face[triangle[other]]] = True
        except TexelStackError:  # Hundreds of layers lie on each other.
            return marked(face, len(found))
        # Faces that only graze each other hold no center, but their outlines cross.
        outline = layout.islands.outline
        outline = outline[:, ~(found | self.collapsed)[topology.corner_face[outline[0]]]]
        if outline.size:
            owner, (start, end) = topology.corner_face[outline[0]], layout.points[outline]
            one, other = crossings(start, end, np.zeros(len(start), np.intp), 1, owner)
            deep = (
                np.minimum(_depth(start, end, one, other), _depth(start, end, other, one))
                > 10 * self._rounding
            )
            found[owner[one[deep]]] = found[owner[other[deep]]] = True
        return found

    def crowded(self, margin: float) -> Mask:
        """Faces within `margin` pixels of another island, overlaps apart. Near misses may pass."""
        from scipy.spatial import KDTree

        islands, topology = self.layout.islands, self.layout.geometry.topology
        apart = ~(self.overlapping | self.collapsed)[topology.corner_face[islands.outline[0]]]
        outline, island = islands.outline[:, apart], islands.outline_island[apart]
        (start, end), face = self.layout.points[outline], topology.corner_face[outline[0]]
        length = np.abs(end - start)
        spacing = max(margin / 2, length.sum() / 2e6, 1e-9)
        counts = (length / spacing).astype(np.intp) + 1
        side, step = spread(counts)
        point = start[side] + (end - start)[side] * step / counts[side]
        column, row = (
            np.floor(2 * each / spacing).clip(-1e15, 1e15).astype(np.int64)
            for each in (point.real, point.imag)
        )
        _, kept = np.unique(
            mix(mix(mix(column) + row.view(np.uint64)) + island[side].astype(np.uint64)),
            return_index=True,
        )
        side, place = side[kept], point[kept].view(float).reshape(-1, 2)
        pairs = KDTree(place, balanced_tree=False, compact_nodes=False).query_pairs(
            0.98 * margin, output_type="ndarray"
        )
        one, other = island[side][pairs.T]
        return marked(face[side[pairs[one != other]]], topology.face_count)

    def beyond(self, low: float, high: float) -> Mask:
        """Faces with a UV coordinate outside a range."""
        uv, topology = self.layout.uv(), self.layout.geometry.topology
        corners = np.flatnonzero((uv < low) | (uv > high)) // 2
        return marked(topology.corner_face[corners], topology.face_count) & self.layout.faces

    @cached_property
    def axis_densities(self) -> tuple[float, float]:
        """Pixels per meter along U and along V, as means over the surface."""
        _, weight, uu, vv, _ = self._triangles
        u, v = (
            np.einsum("i,i", np.sqrt(each), weight) / (weight.sum() + TINY) for each in (uu, vv)
        )
        return (float(1 / u), float(1 / v)) if u and v else (0.0, 0.0)

    def _per_face(self, per_triangle: Floats) -> Floats:
        topology = self.layout.geometry.topology
        return (
            np.bincount(topology.triangle_face, per_triangle, topology.face_count)
            * self.layout.faces
        )

    @cached_property
    def _rounding(self) -> float:
        """In pixels."""
        pixels = self.layout.points.view(float)
        return _ROUNDING * max(*self.layout.size, pixels.max(initial=0), -pixels.min(initial=0))

    @cached_property
    def _triangles(self) -> _Triangles:
        layout, geometry = self.layout, self.layout.geometry
        density, rounding = self.density, self._rounding

        def measure(vertex: Indices, corner: Indices, area: Floats, signed: Floats) -> Floats:
            first, second = triangle_sides(geometry.point, vertex)
            # The first fundamental form along the two sides
            e, f, g = dot3(first, first), dot3(first, second), dot3(second, second)
            resolved = area * (density or 1e9) > rounding * np.sqrt(np.maximum(e, g))
            sound = resolved & (np.abs(signed) > _COLLAPSED * density**2 * area)
            a, b, c = layout.points.take(corner)
            scale = 1 / np.where(sound, 2 * signed, np.inf)
            (bx, by), (cx, cy) = (
                ((each.real - a.real) * scale, (each.imag - a.imag) * scale) for each in (b, c)
            )
            # The tangents are u = first * cy - second * by and v = second * bx - first * cx.
            u_first, u_second = e * cy - f * by, f * cy - g * by
            vv = (e * cx - 2 * f * bx) * cx + g * bx * bx
            uu, uv = u_first * cy - u_second * by, u_second * bx - u_first * cx
            return np.array([resolved, area * sound, np.abs(uu), np.abs(vv), uv])

        topology = geometry.topology
        area = geometry.triangle_area * layout.faces[topology.triangle_face]
        return _Triangles(
            *blockwise(
                measure, topology.side_vertex, topology.side_corner, area, layout.signed_area
            )
        )

    @cached_property
    def _texel_lengths(self) -> tuple[Floats, Floats]:
        """(triangles,) the longest and the shortest that a pixel is on the surface."""
        *_, uu, vv, uv = self._triangles
        spread_ = np.sqrt((uu - vv) ** 2 + 4 * uv**2)
        return np.sqrt((uu + vv + spread_) / 2), np.sqrt(np.maximum(uu + vv - spread_, 0) / 2)


def triangles_at(places: Points, points: Points, corners: Indices) -> list[tuple[Indices, Indices]]:
    """Batches of (place, triangle) where a place lies in one of the (3, triangles) of `points`."""
    if not (len(places) and corners.size):
        return []
    start = np.stack([places.real, places.imag, np.zeros(len(places))])
    point = np.stack([points.real, points.imag, np.ones(len(points))])
    return [(hits.ray, hits.triangle) for hits in parallel_hits(start, 2, point, corners)]


def _depth(start: Points, end: Points, one: Indices, other: Indices) -> Floats:
    """How far the nearer end of each `other` segment is from the line of `one`."""
    along = (end - start)[one]
    ends = (np.stack([start[other], end[other]]) - start[one]) * along.conj()
    return np.abs(ends.imag).min(axis=0) / np.sqrt(squared(along))
