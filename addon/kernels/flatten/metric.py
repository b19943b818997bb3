"""Triangles as the surface measures them, each lying flat in a frame of its own."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Floats, Indices, Points, cross, group_max
from ..surface import Surface
from ..topology import following, preceding

_SLACK = 2e-7  # of a perimeter: how far a triangle is kept from having no area
_POINT = 1e-12  # meters; the size given to an island that has none


@dataclass(frozen=True, eq=False)
class Metric:
    """(3, triangles) side lengths that obey the triangle inequality strictly."""

    length: Floats

    @classmethod
    def of(cls, surface: Surface, length: Floats | None = None) -> Metric:
        """Mollified lengths (Sharp and Crane, 2020): degenerate triangles get a little room."""
        length = surface.length if length is None else length
        island, count = surface.islands
        perimeter = length.sum(axis=0)
        typical = np.bincount(island, perimeter) / np.bincount(island)
        wanted = _SLACK * np.maximum(perimeter, typical[island]) + _POINT
        growth = np.where(_slack(length) < wanted, 2 * wanted, 0)
        if not growth.any():
            return cls(length)
        # Only the sides of those triangles grow, so the rest of the island keeps its exact shape,
        # unless that squeezes a neighbor in turn. Growing every side alike squeezes nothing.
        grown = length + np.maximum(growth, growth[surface.neighbor])
        squeezed = np.bincount(island, _slack(grown) < wanted / 2, count) > 0
        alike = length + group_max(island, growth, count)[island]
        return cls(np.where(squeezed[island], alike, grown))

    def subset(self, triangles: Indices) -> Metric:
        """Only these triangles, in this order."""
        if len(triangles) == self.length.shape[1] and (np.diff(triangles) == 1).all():
            return self
        return Metric(self.length.take(triangles, axis=1))

    @cached_property
    def area(self) -> Floats:
        """(triangles,) by Heron's formula."""
        a, b, c = self.length
        return np.sqrt((a + b + c) * (b + c - a) * (a + c - b) * (a + b - c)) / 4

    @cached_property
    def cotangent(self) -> Floats:
        """(3, triangles) of the angle at each corner."""
        square = self.length**2
        return (square + preceding(square) - following(square)) / (4 * self.area)

    @cached_property
    def angle(self) -> Floats:
        """(3, triangles) at each corner."""
        return np.pi / 2 - np.arctan(self.cotangent)

    @cached_property
    def weight(self) -> Floats:
        """(3, triangles) each side's share of its edge's weight in the cotangent Laplacian."""
        return preceding(self.cotangent) / 2

    @cached_property
    def corner(self) -> Points:
        """(3, triangles) corners, with side 0 running from the origin along the real axis."""
        corner = np.zeros(self.length.shape, complex)
        height = 2 * self.area / self.length[0]
        corner.real[1] = self.length[0]
        corner.real[2], corner.imag[2] = height * self.cotangent[0], height
        return corner

    @cached_property
    def heading(self) -> Floats:
        """(3, triangles) the direction of each side in the triangle's frame."""
        return np.stack([np.zeros(len(self.area)), np.pi - self.angle[1], np.pi + self.angle[0]])

    @cached_property
    def gradient(self) -> Points:
        """(3, triangles) the gradient of each corner's hat function, times the area."""
        return 0.5j * (preceding(self.corner) - following(self.corner))

    def area_ratio(self, uv: Points) -> Floats:
        """Signed flat area over surface area, for (3, triangles) corners."""
        return cross(uv[1] - uv[0], uv[2] - uv[0]) / (2 * self.area)

    def stretch(self, uv: Points, island: Indices, count: int) -> Floats:
        """Each island's L2 stretch (Sander and others, 2001) at its best scale; 1 is perfect."""
        side = following(uv) - uv
        dirichlet = (self.weight * (side.real**2 + side.imag**2)).sum(axis=0) / 2
        ratio = np.maximum(self.area_ratio(uv), 1e-6)
        area = np.bincount(island, self.area, count)
        inverse = np.bincount(island, dirichlet / ratio**2, count) / area
        return np.sqrt(inverse * np.bincount(island, ratio * self.area, count) / area)


def _slack(length: Floats) -> Floats:
    return length.sum(axis=0) - 2 * length.max(axis=0)
