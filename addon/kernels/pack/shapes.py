"""Islands as the packers see them, and where they end up."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Indices, Points, group_bounds, order_by, ranges, starts


@dataclass(frozen=True, eq=False)
class Shapes:
    """Outlines in pixels: sides with the inside on their left, shape by shape."""

    start: Points
    end: Points
    shape: Indices  # of each side
    count: int

    @classmethod
    def joined(cls, several: Sequence[Shapes]) -> Shapes:
        """Several sets as one, numbered in order."""
        first = starts(np.array([each.count for each in several]))
        return cls(
            np.concatenate([each.start for each in several]),
            np.concatenate([each.end for each in several]),
            np.concatenate([each.shape + n for each, n in zip(several, first, strict=True)]),
            sum(each.count for each in several),
        )

    @cached_property
    def bounds(self) -> tuple[Points, Points]:
        """The lower left and upper right corner of each."""
        return group_bounds(self.shape, self.start, self.count)

    @cached_property
    def size(self) -> Points:
        """The width and height of each."""
        return self.bounds[1] - self.bounds[0]

    @cached_property
    def area(self) -> Floats:
        """The area of each, counting twice what it covers twice."""
        middle = (self.start.real + self.end.real) / 2 - self.bounds[0].real[self.shape]
        return np.abs(np.bincount(self.shape, middle * (self.end - self.start).imag, self.count))

    @cached_property
    def perimeter(self) -> Floats:
        """The length of each outline."""
        return np.bincount(self.shape, np.abs(self.end - self.start), self.count)

    def turned(self, factor: Points) -> Shapes:
        """Each shape multiplied by a complex factor."""
        each = factor[self.shape]
        return Shapes(self.start * each, self.end * each, self.shape, self.count)

    def take(self, chosen: Indices) -> Shapes:
        """Only these shapes, in this order; one may come several times."""
        sides = np.bincount(self.shape, minlength=self.count)
        kept = ranges(starts(sides)[chosen], sides[chosen])
        shape = np.repeat(np.arange(len(chosen)), sides[chosen])
        return Shapes(self.start[kept], self.end[kept], shape, len(chosen))

    def merged(self, group: Indices, count: int) -> Shapes:
        """One shape for each group."""
        order = order_by(group[self.shape], count)
        return Shapes(self.start[order], self.end[order], group[self.shape][order], count)


class Sheet(NamedTuple):
    """The texture to fill."""

    width: int
    height: int
    margin: float  # pixels between shapes; half of it is kept to the border
    tiles: int = 1


class Packing(NamedTuple):
    """Each shape's points go to `point * scale * turn + shift` on its tile."""

    scale: float
    turn: Points
    shift: Points
    tile: Indices
