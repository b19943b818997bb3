"""Pouring many small boxes into whatever space is left.

Searching for each of thousands of islands would take too long, and their exact shapes matter
little beside their margins. Rows are Python integers here, one bit to a cell, so a sweep tests a
whole row at once and places a box in a few microseconds.
"""

from bisect import bisect_right
from functools import reduce
from operator import and_

import numpy as np

from ..arrays import Indices, Mask, Points
from .space import FreeSpace, Grid
from .spans import STRIDE

_CELL = 4  # units of x to a bit


class Gravel:
    """Boxes of a (boxes,) size in pixels, and the places that they have found."""

    def __init__(self, grid: Grid, space: FreeSpace, size: Points) -> None:
        self._grid, self._size = grid, size
        self._gap = int(np.ceil(grid.sheet.margin / (grid.unit * _CELL)))
        self._rows = _bit_rows(space, grid.sheet.tiles * (grid.rows + 1))
        self.top = space.top
        self.place: Indices = np.full(len(size), -1)
        self.standing: Mask = np.zeros(len(size), bool)

    def pour(self, may_turn: bool) -> bool:
        """Place the boxes, largest first, and say whether all found room."""
        breadth = (self._size.real + self._grid.sheet.margin) * (
            self._size.imag + self._grid.sheet.margin
        )
        rank = np.log(breadth.max() / (breadth + 1e-12 * breadth.max())).astype(int)
        for each in np.unique(rank):
            boxes = np.flatnonzero(rank == each)
            # Holes first, either way up, and only then the open space.
            for standing, limit in (
                (False, self.top),
                (True, self.top),
                (False, None),
                (True, None),
            ):
                if may_turn or not standing:
                    self._sweep(boxes[self.place[boxes] < 0], standing, limit)
            if (self.place[boxes] < 0).any():
                return False
        return True

    def _sweep(self, boxes: Indices, standing: bool, limit: int | None) -> None:
        grid, size = self._grid, self._size[boxes]
        width, height = (size.imag, size.real) if standing else (size.real, size.imag)
        cells = (width / (grid.unit * _CELL)).astype(int) + 1
        rows = (height / grid.pitch).astype(int) + 1
        # Boxes of nearly one height share a sweep.
        tier = (np.log(rows + grid.gap_rows) * (4 if standing else 9)).astype(int)
        for each in np.unique(tier)[::-1]:
            chosen = np.flatnonzero(tier == each)
            chosen = chosen[np.argsort(cells[chosen], kind="stable")]
            items = list(
                zip(
                    cells[chosen].tolist(),
                    rows[chosen].tolist(),
                    boxes[chosen].tolist(),
                    strict=True,
                )
            )
            self._fill(items, int(rows[chosen].max()), limit)
        self.standing[boxes] = standing

    def _fill(self, items: list[tuple[int, int, int]], height: int, limit: int | None) -> None:
        """Fill each free run, from the bottom up, with the widest (width, height, box) that fit."""
        rows, gap, gap_rows = self._rows, self._gap, self._grid.gap_rows
        narrowest = items[0][0]
        shifts = _doublings(narrowest)
        for y in range(min(len(rows), len(rows) if limit is None else limit) - height + 1):
            free = rows[y] & rows[y + height // 2] & rows[y + height - 1]
            if not _runs(free, shifts):
                continue
            free = reduce(and_, rows[y : y + height])
            fitting = _runs(free, shifts)
            taken: dict[int, int] = {}  # bits, by the height of their boxes
            while fitting:
                x = (fitting & -fitting).bit_length() - 1
                run = free >> x
                room = (run ^ (run + 1)).bit_length() - 1
                used = room
                while fits := bisect_right(items, (room + 1,)):
                    width, tall, box = items.pop(fits - 1)
                    self.place[box] = y * STRIDE + x * _CELL
                    taken[tall] = taken.get(tall, 0) | ((1 << width + 2 * gap) - 1) << x >> gap
                    x, room = x + width + gap, room - width - gap
                    used = 0
                x += used
                fitting = fitting >> x << x
            for tall, bits in taken.items():
                near, keep = slice(max(y - gap_rows, 0), y + tall + gap_rows), ~bits
                rows[near] = [row & keep for row in rows[near]]
                self.top = max(self.top, y + tall)
            if not items:
                return
            if items[0][0] != narrowest:
                narrowest = items[0][0]
                shifts = _doublings(narrowest)


def _doublings(width: int) -> list[int]:
    shifts, covered = [], 1
    while covered < width:
        shifts.append(min(covered, width - covered))
        covered += shifts[-1]
    return shifts


def _runs(bits: int, shifts: list[int]) -> int:
    """The bits that start a run of ones as long as the shifts add up to, plus one."""
    for shift in shifts:
        bits &= bits >> shift
        if not bits:
            break
    return bits


def _bit_rows(space: FreeSpace, count: int) -> list[int]:
    row, start = np.divmod(space.start[:-1], STRIDE)
    start, end = -(-start // _CELL), (space.end[:-1] - row * STRIDE) // _CELL
    wide = end > start
    rows = [0] * count
    for y, low, high in zip(
        row[wide].tolist(), start[wide].tolist(), end[wide].tolist(), strict=True
    ):
        rows[y] |= (1 << high) - (1 << low)
    return rows
