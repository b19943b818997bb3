"""A mesh's shape in world lengths, apart from where it stands and how it is turned."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .arrays import Floats, Indices, cross3, dot3
from .topology import Topology, welded_twin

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
    def twin(self) -> Indices:
        """The side that runs back along each side, or -1."""
        return welded_twin(self.topology, self.position)

    @cached_property
    def triangle_normal(self) -> Floats:
        """(3, triangles) normals, each twice as long as its triangle's area."""
        a, b, c = (self.point.take(vertex, axis=1) for vertex in self.topology.side_vertex)
        return cross3(b - a, c - a)

    @cached_property
    def triangle_area(self) -> Floats:
        """Areas in square meters."""
        return np.sqrt(dot3(self.triangle_normal, self.triangle_normal)) / 2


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
    values, vectors = np.linalg.eigh(cosine)
    shear = vectors * np.sqrt(np.maximum(values, 0)) @ vectors.T
    fraction, exponent = np.frexp(length)
    return shear * np.ldexp(np.round(fraction * _STRETCH_STEPS) / _STRETCH_STEPS, exponent) + 0.0
