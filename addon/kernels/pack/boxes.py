"""Packing bounding boxes: quick enough to follow every edit."""

from bisect import bisect_left, bisect_right, insort

import numpy as np

from ..arrays import as_points, inverse, spread
from .shapes import Packing, Shapes, Sheet

_ALIKE = 0.85  # boxes share a row while they are at least this share of its height


class BoxPacker:
    """Guillotine packing of whole rows of like boxes, so Python loops over rows, not boxes."""

    def __init__(self, shapes: Shapes, may_turn: bool) -> None:
        """Shapes that may turn should be wider than tall."""
        self._shapes, self._may_turn = shapes, may_turn
        size = shapes.size
        longest = np.maximum(size.real, size.imag)
        # Long boxes go first, in classes of a factor of two, and within a class tall ones.
        rank = np.log2(longest.max() / np.maximum(longest, 1e-6 * longest.max())).astype(int)
        self._order = np.lexsort((-size.real, -size.imag, rank))
        rank = rank[self._order]
        self._class_end = np.searchsorted(rank, rank, "right").tolist()

    def pack(self, scale: float, sheet: Sheet) -> Packing | None:
        """Place the boxes at a scale, or give None if they do not fit."""
        size = self._shapes.size * scale
        grown = size[self._order] + sheet.margin * (1 + 1j)
        along = np.append(0, np.cumsum(grown.real))
        rows = self._rows(along.tolist(), (-grown.imag).tolist(), sheet[:2], sheet.tiles)
        if rows is None:
            return None
        count, x, y, turned, tile = np.array(rows).T
        row, rank = spread(count.astype(int))
        back = inverse(self._order)
        offset = (along[:-1] - along[np.arange(len(row)) - rank])[back]
        row = row[back]
        standing = turned[row] > 0
        turn = np.where(standing, 1j, 1)
        corner = as_points(x[row], y[row]) + offset * turn + sheet.margin * (0.5 + 0.5j)
        shift = corner + standing * size.imag - self._shapes.bounds[0] * scale * turn
        return Packing(scale, turn, shift, tile[row].astype(int))

    def _rows(
        self, along: list[float], depth: list[float], area: tuple[int, int], tiles: int
    ) -> list[tuple[int, float, float, bool, int]] | None:
        # A free rectangle: breadth, length, corner, whether its length runs up, and tile.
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
