"""Casting many parallel rays at triangles.

Seen along the rays, each ray is a point. The points are sorted into a grid, and every triangle
looks up those under its bounding box. Unlike a depth map this is exact at any scale, and it
finds the surfaces behind the first, which a ray of limited length needs.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..errors import TexelStackError
from ..limits import MOST_PAIRS
from .arrays import Floats, Indices, ranges, spread

_PAIRS_AT_ONCE = 1 << 16
_BINS = 1 << 14
_DEEP = 12  # pairs for each ray and triangle, above which sorting by depth as well pays


class Hits(NamedTuple):
    """Where rays meet triangles."""

    ray: Indices
    triangle: Indices
    depth: Floats
    second: Floats  # the shares of the triangle's second and third corner
    third: Floats


def parallel_hits(start: Floats, reach: float, point: Floats, triangles: Indices) -> Iterator[Hits]:
    """Every hit, in batches, of rays that run `reach` along +Z from (3, rays) starts.

    `triangles` is (3, triangles) indices into the (3, vertices) `point`.
    """
    triangles = np.ascontiguousarray(triangles)  # Else `take` copies all of it for each batch.
    owner, first, counts, order = _candidates(start, reach, point, triangles)
    x, y, z = start.take(order, axis=1)
    depth = point[2][triangles]
    lowest, highest = depth.min(axis=0) - reach, depth.max(axis=0)
    ends = np.cumsum(counts)
    breaks = np.searchsorted(
        ends, np.arange(0, ends[-1] if len(ends) else 0, _PAIRS_AT_ONCE), "right"
    )
    for low, high in zip(breaks, [*breaks[1:], len(ends)], strict=False):
        ray, triangle = (
            ranges(first[low:high], counts[low:high]),
            np.repeat(owner[low:high], counts[low:high]),
        )
        here = z[ray]
        near = np.flatnonzero((lowest[triangle] < here) & (here < highest[triangle]))
        ray, triangle = ray[near], triangle[near]
        corners = triangles.take(triangle, axis=1)
        (ax, bx, cx), (ay, by, cy) = point[0][corners] - x[ray], point[1][corners] - y[ray]
        # Neighbors compute the very same product for their common side, so no ray slips between.
        a, b, c = bx * cy - by * cx, cx * ay - cy * ax, ax * by - ay * bx
        least, most = np.minimum(np.minimum(a, b), c), np.maximum(np.maximum(a, b), c)
        inside = np.flatnonzero((least < 0) != (most > 0))
        ray, triangle, whole = ray[inside], triangle[inside], (a + b + c)[inside]
        second, third = b[inside] / whole, c[inside] / whole
        az, bz, cz = depth.take(triangle, axis=1)
        along = az - z[ray] + second * (bz - az) + third * (cz - az)
        met = np.flatnonzero((along > 0) & (along < reach))
        yield Hits(order[ray[met]], triangle[met], along[met], second[met], third[met])


def _candidates(
    start: Floats, reach: float, point: Floats, triangles: Indices
) -> tuple[Indices, Indices, Indices, Indices]:
    """Runs of rays that may hit a triangle: its index, their first and their count, and the order
    of the rays that these refer to."""
    rays, size = start.shape[1], start.shape[1] + triangles.shape[1]
    rows = int(min(rays, triangles.shape[1]) ** 0.5 * 0.6) + 1
    columns = 2 * rays // rows + 1
    ray_column, left, right = _cells(start[0], point[0], point[0], triangles, columns)
    ray_row, bottom, top = _cells(start[1], point[1], point[1], triangles, rows)
    _check_work(int((top - bottom).sum()), size)
    cell = ray_row * columns + ray_column
    owner, step = spread(top - bottom + 1)
    line = (bottom[owner] + step) * columns

    def runs(cells: int) -> tuple[Indices, Indices]:
        before = np.append(0, np.cumsum(np.bincount(cell, minlength=cells)))
        first = before[line + left[owner]]
        return first, before[line + right[owner] + 1] - first

    first, counts = runs(rows * columns)
    slabs = int(min(np.ptp(start[2]) / reach, counts.sum() / size / 3, 32))
    if counts.sum() > _DEEP * size and slabs > 2:
        ray_slab, front, back = _cells(start[2], point[2] - reach, point[2], triangles, slabs)
        kept = np.flatnonzero(counts)
        run, step = spread((back - front + 1)[owner[kept]])
        owner, cell = owner[kept[run]], cell + ray_slab * rows * columns
        line = line[kept[run]] + (front[owner] + step) * rows * columns
        first, counts = runs(slabs * rows * columns)
    _check_work(int(counts.sum()), size)
    kept = np.flatnonzero(counts)
    order = np.sort(cell << 32 | np.arange(rays)) & 0xFFFFFFFF
    return owner[kept], first[kept], counts[kept], order


def _cells(
    start: Floats, low: Floats, high: Floats, triangles: Indices, count: int
) -> tuple[Indices, Indices, Indices]:
    """Along one axis, the cell of each ray and the first and last of each triangle.

    The cells hold about equally many rays, so a detailed prop on a vast floor costs no more.
    """
    bins, least = min(_BINS, 8 * count), start.min()
    scale = np.float32(bins / max(float(start.max() - least), 1e-20))

    def binned(values: Floats) -> Indices:
        return ((values - least) * scale).clip(0, bins).astype(np.intp)

    ray = binned(start)
    cell = (np.cumsum(np.bincount(ray, minlength=bins + 1)) * count // (len(ray) + 1)).astype(
        np.int32
    )
    lows = cell[binned(low)][triangles]
    highs = lows if high is low else cell[binned(high)][triangles]
    return (
        cell[ray].astype(np.intp),
        lows.min(axis=0).astype(np.intp),
        highs.max(axis=0).astype(np.intp),
    )


def _check_work(pairs: int, size: int) -> None:
    if pairs > MOST_PAIRS * size + 10_000_000:
        raise TexelStackError(
            "Too many faces lie behind each other for rays to be cast in time. "
            "Use a shorter distance, or split the mesh"
        )
