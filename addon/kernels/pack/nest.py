"""Packing true shapes at one scale: each in turn, largest first, at the lowest place that fits."""

from typing import NamedTuple

import numpy as np

from ..arrays import Indices, Points, as_points, chance, spread
from ..work import Work
from .gravel import Gravel
from .poses import draw_poses
from .shapes import Packing, Shapes, Sheet
from .space import FreeSpace, Grid
from .spans import STRIDE

_BOXLIKE = 0.85  # a shape that fills this much of its box is only turned by quarters
_NEGLIGIBLE = 0.004  # of the area: what packing the smallest shapes as boxes may waste
_FEWEST_EXACT = 40
_PROMOTION = 2.5  # a shape that found no room counts as this much larger in later tries
_SHUFFLE = 0.3


class Care(NamedTuple):
    """How much work one try may take."""

    rows: int
    shapes: int  # the most that are packed by their true shape; the rest go as boxes
    angles: int  # to a quarter turn, for large shapes
    large: float  # the share of the area that makes a shape large
    patience: float  # see FreeSpace


class Try(NamedTuple):
    """The outcome of packing at one scale."""

    packing: Packing | None
    share: float  # of the height that it took or, if it failed, of the area that found room
    work: int  # in about the time it takes to try one span


class Nester:
    """Packs one set of shapes as often as it is asked to, learning from each failure."""

    def __init__(self, shapes: Shapes, sheet: Sheet, rotate: str, care: Care, scale: float) -> None:
        """`rotate` is "none", "quarter" or "any"; `scale` is about the one that will be found."""
        self._shapes, self._may_turn, self._care = shapes, rotate != "none", care
        self._grid = Grid.of(sheet, care.rows)
        size = shapes.size * scale + sheet.margin * (1 + 1j)
        box = size.real * size.imag + 1e-9
        grown = shapes.area * scale**2 + shapes.perimeter * scale * sheet.margin / 2
        self._cover = np.minimum(grown + sheet.margin**2 + 1e-9, box)
        self._bulk = box**0.75 * self._cover**0.25
        long = np.maximum(size.real, size.imag) / max(sheet.width, sheet.height)

        order = np.argsort(-self._bulk * np.where(long > 0.5, 1e6, 1), kind="stable")
        waste = np.cumsum((box - self._cover)[order][::-1])
        count = max((waste > _NEGLIGIBLE * self._cover.sum()).sum(), (long > 0.5).sum())
        self._exact, self._boxed = np.split(order, [np.clip(count, _FEWEST_EXACT, care.shapes)])

        angles = np.ones(shapes.count, int)
        if rotate == "any":
            large = self._cover > care.large * self._cover.sum()
            angles = np.where(large, care.angles, (care.angles + 1) // 2)
            # What is as long as the texture may still fit along a diagonal.
            angles = np.where(
                long > 0.8, 2 * care.angles, np.where(self._cover > _BOXLIKE * box, 1, angles)
            )
        self._owner, step = spread(angles[self._exact] * (1 + self._may_turn))
        self._turn = np.exp(0.5j * np.pi * step / angles[self._exact][self._owner]).round(15)
        self._turned = shapes.take(self._exact[self._owner]).turned(self._turn)

    def attempt(self, scale: float, seed: int) -> Work[Try]:
        """Pack at a scale. A seed other than 0 shuffles the order and the poses a little."""
        grid, count = self._grid, self._shapes.count
        table = draw_poses(self._turned, self._owner, self._turn, scale, grid, self._may_turn)
        work = 50_000 + 2 * len(self._turned.start) + 4 * len(table.poses.start)
        bulk, lift = self._bulk[self._exact], table.poses.lift
        if seed:
            bulk *= 1 + _SHUFFLE * chance(self._exact + seed * count)
            lift *= 1 + _SHUFFLE * chance(np.arange(len(lift)) + seed * len(lift))
        smallness = np.log(self._cover.max() / self._cover) + 1
        space = FreeSpace(grid, self._care.patience)
        place, turn, origin = np.full(count, -1), np.ones(count, complex), np.zeros(count, complex)

        for index in np.argsort(-bulk, kind="stable"):
            yield 0.0
            shape, poses = self._exact[index], table.of(index)
            found = space.place(poses, smallness[shape])
            if found is None:
                self._bulk[shape] *= _PROMOTION
                return Try(None, self._share(place), work + space.work)
            pose, place[shape] = table.first[index] + found[0], found[1]
            turn[shape], origin[shape] = table.turn[pose], table.origin[pose]

        top, work = space.top, work + space.work
        if len(boxed := self._boxed):
            size = self._shapes.size[boxed]
            gravel = Gravel(grid, space, size * scale)
            fitted = gravel.pour(self._may_turn)
            place[boxed], top, work = gravel.place, gravel.top, work + 800_000 + 150 * len(boxed)
            if not fitted:
                return Try(None, self._share(place), work)
            turn[boxed] = np.where(gravel.standing, 1j, 1)
            origin[boxed] = (
                self._shapes.bounds[0][boxed] * turn[boxed] - gravel.standing * size.imag
            ) * scale
        corner, tile = self._corners(place)
        return Try(Packing(scale, turn, corner - origin, tile), min(top / grid.rows, 1), work)

    def _corners(self, place: Indices) -> tuple[Points, Indices]:
        grid = self._grid
        row, x = np.divmod(place + STRIDE // 4, STRIDE)
        tile, row = np.divmod(row, grid.rows + 1)
        corner = as_points((x - STRIDE // 4) * grid.unit, row * grid.pitch)
        return corner + grid.sheet.margin * (0.5 + 0.5j), tile

    def _share(self, place: Indices) -> float:
        return float(self._cover[place >= 0].sum() / self._cover.sum())
