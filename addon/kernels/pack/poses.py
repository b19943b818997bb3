"""The ways that shapes may be turned, drawn as spans."""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Indices, Points, as_points, group_argmax, starts
from .shapes import Shapes
from .space import Grid, Poses
from .spans import STRIDE, covering_spans


class PoseTable(NamedTuple):
    """The poses of several shapes, shape by shape."""

    poses: Poses
    turn: Points
    origin: Points  # the turned and scaled point that lies at a pose's place
    first: Indices  # (shapes + 1,) each shape's first pose

    def of(self, shape: int) -> Poses:
        """One shape's poses."""
        own = slice(self.first[shape], self.first[shape + 1])
        return Poses(*self.poses[:2], *(values[own] for values in self.poses[2:]))


def draw_poses(
    turned: Shapes, owner: Indices, turn: Points, scale: float, grid: Grid, opposites: bool
) -> PoseTable:
    """Poses for those `turned` shapes that fit the grid. Each is its `owner` times its `turn`.

    With `opposites`, every pose comes also turned by half, which only reverses its spans.
    """
    owners, size = int(owner.max()) + 1, turned.size * scale
    fits = (size.real / grid.unit < grid.width - 1) & (size.imag / grid.pitch < grid.rows)
    if not fits.all():
        turned, owner, turn = turned.take(np.flatnonzero(fits)), owner[fits], turn[fits]
    low = turned.bounds[0]

    def on_grid(points: Points) -> Points:
        points = (points - low[turned.shape]) * scale
        return as_points(points.real / grid.unit, np.maximum(points.imag / grid.pitch, 0))

    useless = 2 * grid.sheet.margin / grid.unit
    start, end, pose = covering_spans(
        on_grid(turned.start), on_grid(turned.end), turned.shape, useless
    )
    count = np.bincount(pose, minlength=turned.count)
    first, origin = starts(count), low * scale
    rows = start[first + count - 1] // STRIDE + 1
    if opposites and turned.count:
        width = np.maximum.reduceat(end % STRIDE, first)
        corner = ((rows - 1) * STRIDE + width)[pose]
        start, end = np.r_[start, (corner - end)[::-1]], np.r_[end, (corner - start)[::-1]]
        pose, first = (
            np.r_[pose, turned.count + pose[::-1]],
            np.r_[first, len(start) - first - count],
        )
        origin = np.r_[origin, -origin - as_points(width * grid.unit, rows * grid.pitch)]
        owner, count, rows, turn = (
            np.tile(owner, 2),
            np.tile(count, 2),
            np.tile(rows, 2),
            np.r_[turn, -turn],
        )

    length, row = end - start, start // STRIDE
    # The cost of a place is the height of the shape's center of mass there, as under gravity.
    lift: Floats = np.bincount(pose, length * (row + 0.5)) / np.bincount(pose, length)
    # Space is more broken up lower down, so a low and wide span rules out the most places.
    anchor = group_argmax(pose, length * (1 - 0.9 * row / rows[pose]), len(first))
    order = np.argsort(owner, kind="stable")
    poses = Poses(start, length, *(values[order] for values in (first, count, rows, anchor, lift)))
    return PoseTable(
        poses, turn[order], origin[order], owner[order].searchsorted(np.arange(owners + 1))
    )
