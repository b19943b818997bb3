"""Shapes as horizontal spans on a grid of rows.

Only heights are rounded to the grid, so it can be coarse without wasting much. A place is the
one number row * STRIDE + x, which makes a shape, or all free space, a sorted list of intervals.
"""

from typing import NamedTuple

import numpy as np

from ..arrays import Indices, Points, spread

STRIDE = 1 << 16  # leaves room beside a row for shapes that stick out of it
WIDEST = 1 << 14  # units of x across a texture


class Spans(NamedTuple):
    """Intervals of places, shape by shape and in order."""

    start: Indices
    end: Indices
    shape: Indices


def covering_spans(start: Points, end: Points, shape: Indices, bridge: float) -> Spans:
    """Spans that cover outlines given in grid units, none of them negative.

    Gaps within a row that are narrower than `bridge` are covered too.
    """
    low, high = np.minimum(start.imag, end.imag), np.maximum(start.imag, end.imag)
    first = low.astype(np.intp)
    side, step = spread(np.maximum(np.ceil(high).astype(np.intp) - first, 1))
    row = first[side] + step
    rise = (end - start).imag
    level = np.abs(rise) < 1e-9
    slope = np.where(level, 0, (end - start).real / np.where(level, 1, rise))[side]
    x, y, low, high = start.real[side], start.imag[side], low[side], high[side]
    below = x + (np.maximum(row, low) - y) * slope
    above = x + (np.minimum(row + 1, high) - y) * slope + (level * (end - start).real)[side]
    winding = np.sign(rise).astype(np.intp)[side] * ((low <= row + 0.5) & (row + 0.5 < high))
    left = np.maximum(np.minimum(below, above), 0).astype(np.intp)
    right = np.maximum(below, above).astype(np.intp) + 1
    return _filled(shape[side], row, left, right, winding, bridge)


def inner_spans(start: Points, end: Points, shape: Indices) -> Spans:
    """The inside of outlines along the middle of each row, rounded inwards."""
    low, high = np.minimum(start.imag, end.imag), np.maximum(start.imag, end.imag)
    first = np.ceil(low - 0.5).astype(np.intp)
    side, step = spread(np.ceil(high - 0.5).astype(np.intp) - first)
    row, along = first[side] + step, (end - start)[side]
    x = (start.real[side] + (row + 0.5 - start.imag[side]) * along.real / along.imag).astype(
        np.intp
    )
    spans = _filled(shape[side], row, x, x, np.sign(along.imag).astype(np.intp), 0)
    wide = spans.end - spans.start > 2
    return Spans(spans.start[wide] + 1, spans.end[wide] - 1, spans.shape[wide])


def _filled(
    shape: Indices, row: Indices, left: Indices, right: Indices, winding: Indices, bridge: float
) -> Spans:
    """Join the pieces of border in each row wherever the winding number between them is not 0."""
    if not len(row):
        return Spans(row, row, row)
    line = (shape << 32) + row * STRIDE
    order = np.argsort(line + left)
    left, right, winding = (line + left)[order], (line + right)[order], winding[order]
    reach, total = np.maximum.accumulate(right), np.cumsum(winding)
    opens_row = np.append(True, left[1:] // STRIDE != left[:-1] // STRIDE)
    # Counted anew in each row, so that an outline with a hairline gap spoils no other row.
    total -= (total - winding)[opens_row][np.cumsum(opens_row) - 1]
    opens = opens_row | np.append(True, (total[:-1] == 0) & (left[1:] > reach[:-1] + bridge))
    start, end = left[opens], reach[np.append(opens[1:], True)]
    return Spans(start & 0xFFFFFFFF, end & 0xFFFFFFFF, start >> 32)


def united(start: Indices, end: Indices) -> tuple[Indices, Indices]:
    """The union of intervals, in order."""
    start, end = np.sort(start), np.sort(end)
    apart = np.flatnonzero(start[1:] > end[:-1])
    return np.append(start[0], start[apart + 1]), np.append(end[apart], end[-1])
