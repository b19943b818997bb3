"""Area moments of plane shapes, which move and add up without the shapes themselves."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ..arrays import TINY, Floats, Indices, Points, group_sum, squared


class Moments(NamedTuple):
    """The integrals of 1, z, |z|^2 and z^2 over each shape."""

    area: Floats
    first: Points
    polar: Floats
    second: Points

    @classmethod
    def of_triangles(cls, corner: Points, area: Floats) -> Moments:
        """From (3, triangles) corners."""
        total = corner.sum(axis=0)
        polar, second = (
            squared(corner).sum(axis=0) + squared(total),
            (corner**2).sum(axis=0) + total**2,
        )
        return cls(area, area * total / 3, area * polar / 12, area * second / 12)

    def take(self, chosen: Indices) -> Moments:
        """Only these shapes."""
        return Moments(*(values[chosen] for values in self))

    def summed(self, group: Indices, count: int) -> Moments:
        """One shape for each group."""
        return Moments(*(group_sum(group, values, count) for values in self))

    def joined(self, other: Moments) -> Moments:
        """Each shape together with its counterpart."""
        return Moments(*(a + b for a, b in zip(self, other, strict=True)))

    def moved(self, turn: Points, shift: Points) -> Moments:
        """Each shape turned by a unit factor, then shifted."""
        first = self.first * turn
        return Moments(
            self.area,
            first + self.area * shift,
            self.polar + 2 * (first * shift.conj()).real + self.area * squared(shift),
            self.second * turn**2 + 2 * first * shift + self.area * shift**2,
        )

    def fill(self) -> Floats:
        """1 for an ellipse, 0.95 for any rectangle, and less for shapes that sprawl."""
        length, width = self._rectangle()
        return np.minimum(3 / np.pi * self.area / (length * width + TINY), 1)

    def girth(self) -> Floats:
        """The perimeter of the rectangle that has the same moments."""
        length, width = self._rectangle()
        return 2 * (length + width) + TINY

    def _rectangle(self) -> tuple[Floats, Floats]:
        center = self.first / self.area
        polar = self.polar / self.area - squared(center)
        skew = np.abs(self.second / self.area - center**2)
        return np.sqrt(6 * np.maximum(polar + skew, 0)), np.sqrt(6 * np.maximum(polar - skew, 0))
