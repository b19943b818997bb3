"""A mesh's shape in world lengths, apart from where it stands and how it is turned."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .arrays import Floats, Indices, blockwise, cross3, dot3
from .topology import Topology, side_twin, welded_twin

_STRETCH_STEPS = 2.0**17  # well above the rounding in a float32 matrix


@dataclass(frozen=True, eq=False)
class Geometry:
    """Local positions, and the matrix that gives them their world lengths in meters."""

    topology: Topology
    position: Floats  # (vertices, 3)
    stretch: Floats  # (3, 3)

    @cached_property
    def point(self) -> Floats:
        """(3, vertices) positions at world size."""
        return transformed(self.stretch, self.position)

    @cached_property
    def corner_twin(self) -> Indices:
        """For each corner, the one whose edge runs back along its own, or -1."""
        return welded_twin(self.topology, self.position)

    @cached_property
    def twin(self) -> Indices:
        """The side that runs back along each side, or -1."""
        return side_twin(self.topology, self.corner_twin)

    @cached_property
    def triangle_normal(self) -> Floats:
        """(3, triangles) normals, each twice as long as its triangle's area."""
        return triangle_normals(self.point, self.topology.side_vertex)

    @cached_property
    def triangle_area(self) -> Floats:
        """Areas in square meters."""

        def areas(vertex: Indices) -> Floats:
            normal = cross3(*triangle_sides(self.point, vertex))
            return np.sqrt(dot3(normal, normal)) / 2

        return blockwise(areas, self.topology.side_vertex)


def triangle_sides(point: Floats, vertex: Indices) -> tuple[Floats, Floats]:
    """(3, n) vectors from the first of (3, n) vertices to the second, and to the third."""
    a, b, c = (point.take(each, axis=1, mode="clip") for each in vertex)  # quicker unchecked
    b -= a
    c -= a
    return b, c


def triangle_normals(point: Floats, vertex: Indices) -> Floats:
    """(3, n) normals, each twice as long as its triangle's area."""
    return blockwise(lambda part: cross3(*triangle_sides(point, part)), vertex)


def transformed(matrix: Floats, position: Floats) -> Floats:
    """(vertices, 3) positions through a 3x3 matrix, as (3, vertices).

    Written out because a BLAS product may round a row differently depending on where it stands.
    """
    columns = np.ascontiguousarray(position.T, np.float64)
    return np.stack([dot3(row, columns) for row in matrix])


def normal_matrix(linear: Floats) -> Floats:
    """The matrix that takes normals where `linear` takes points, apart from their length."""
    cofactors = np.cross(linear[[1, 2, 0]], linear[[2, 0, 1]])
    return -cofactors if np.linalg.det(linear) < 0 else cofactors


def stretch_of(linear: Floats) -> Floats:
    """A 3x3 matrix that changes lengths as `linear` does, but neither turns nor mirrors.

    It is rounded, so that turning an object changes no bit of it and cached results hold.
    """
    if not np.isfinite(linear).all():
        return linear
    length = np.linalg.norm(linear, axis=0)
    axes = linear / np.where(length > 0, length, 1)
    cosine = np.round(axes.T @ axes * _STRETCH_STEPS / 2) * 2 / _STRETCH_STEPS + 0.0
    shear = cosine
    if np.count_nonzero(cosine) > np.count_nonzero(length):
        values, vectors = np.linalg.eigh(cosine)
        shear = vectors * np.sqrt(np.maximum(values, 0)) @ vectors.T
    fraction, exponent = np.frexp(length)
    return shear * np.ldexp(np.round(fraction * _STRETCH_STEPS) / _STRETCH_STEPS, exponent) + 0.0
