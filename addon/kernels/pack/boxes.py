"""Packing bounding boxes: quick enough to follow every edit."""

from bisect import bisect_left, bisect_right, insort
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Indices, Mask, Points, as_points, inverse, spread

_ALIKE = 0.85  # boxes share a row while they are at least this share of its height


class Boxes(NamedTuple):
    """Where boxes went."""

    corner: Points  # lower left
    turned: Mask  # by a quarter
    tile: Indices


class BoxPacker:
    """Guillotine packing of whole rows of like boxes, so Python loops over rows, not boxes."""

    def __init__(self, size: Points, may_turn: bool, octaves: float = 1.0) -> None:
        """Boxes that may turn must be wider than tall. `octaves` sets how widths are classed."""
        self._may_turn = may_turn
        longest = np.maximum(size.real, size.imag)
        rank = np.floor(np.log2(longest.max() / (longest + 1e-9 * longest.max())) / octaves)
        self._order = np.lexsort((-size.real, -size.imag, np.maximum(rank, 0)))
        self._size = size[self._order]
        self._class_end = np.searchsorted(np.maximum(rank, 0)[self._order],
                                          np.maximum(rank, 0)[self._order], "right").tolist()  # fmt: skip

    def pack(
        self, scale: float, margin: float, area: tuple[int, int], tiles: int = 1
    ) -> Boxes | None:
        """Place the scaled boxes, each grown by `margin`, or give None if they do not fit."""
        width, height = self._size.real * scale + margin, self._size.imag * scale + margin
        along = np.append(0, np.cumsum(width))
        rows = self._rows(along.tolist(), (-height).tolist(), area, tiles)
        if rows is None:
            return None
        count, x, y, turned, tile = np.array(rows).T
        row, rank = spread(count.astype(int))
        offset = along[:-1] - along[np.arange(len(row)) - rank]
        upright = turned[row] > 0
        corner = as_points(x[row] + offset * ~upright, y[row] + offset * upright)
        back = inverse(self._order)
        return Boxes(corner[back], upright[back], tile[row][back].astype(int))

    def _rows(
        self, along: list[float], depth: list[float], area: tuple[int, int], tiles: int
    ) -> list[tuple[int, float, float, bool, int]] | None:
        # A free rectangle: its breadth, its length, its corner, whether its length runs up, its tile.
        free: list[tuple[float, float, float, float, bool, int]] = []
        may_turn, smallest = self._may_turn, -max(depth)

        def release(width: float, height: float, x: float, y: float, tile: int) -> None:
            if may_turn and height > width:
                if width >= smallest:
                    insort(free, (width, height, x, y, True, tile))
            elif height >= smallest:
                insort(free, (height, width, x, y, False, tile))

        rows, index, opened = [], 0, 1
        release(*area, 0, 0, 0)
        while index < len(depth):
            width, height = along[index + 1] - along[index], -depth[index]
            for choice in range(bisect_left(free, (height,)), len(free)):
                if free[choice][1] >= width:
                    break
            else:
                if opened == tiles:
                    return None
                release(*area, 0, 0, opened)
                opened += 1
                continue
            breadth, length, x, y, upright, tile = free.pop(choice)
            end = bisect_right(depth, -_ALIKE * height, index + 1, self._class_end[index])
            end = bisect_right(along, along[index] + length, index + 2, end + 1) - 1
            used = along[end] - along[index]
            rows.append((end - index, x, y, upright, tile))
            index = end

            # Of the two ways to cut what is left, keep the one with the larger piece whole.
            across = (length - used) * height > (breadth - height) * used
            beside, above = (breadth, used) if across else (height, length)
            if upright:
                release(beside, length - used, x, y + used, tile)
                release(breadth - height, above, x + height, y, tile)
            else:
                release(length - used, beside, x + used, y, tile)
                release(above, breadth - height, x, y + height, tile)
        return rows


def largest_scale(size: Points, margin: float, area: tuple[int, int], may_turn: bool) -> Floats:
    """The scale above which the boxes cannot fit, by their area or by their longest side."""
    a, b = (size.real * size.imag).sum(), margin * (size.real + size.imag).sum()
    room = area[0] * area[1] - len(size) * margin**2
    by_area = 2 * room / (b + np.sqrt(b * b + 4 * a * max(room, 0)))
    width, height = sorted(area, reverse=True) if may_turn else area
    return min(by_area, (width - margin) / size.real.max(), (height - margin) / size.imag.max())
