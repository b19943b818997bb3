"""The free space of a texture, and the lowest place in it where a shape fits."""

from functools import cache
from itertools import count
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Indices, spread
from .shapes import Sheet
from .spans import STRIDE, WIDEST, united

_FAR = 1 << 40
_MOST_GAP_ROWS = 24
_PROBES = 1000  # spans tried in one step of a search; a step's overhead is about as much again
_STEPS = 16  # after these, a search starts to give up its lowest candidates
_REST = 0.25  # a weary interval wakes when the logarithm of shapes' areas has fallen by this


class Grid(NamedTuple):
    """The units in which a sheet is packed. It starts half a margin inside the border."""

    sheet: Sheet
    unit: float  # pixels to a unit of x
    pitch: float  # pixels to a row
    width: int
    rows: int  # in a tile; one more, never free, parts it from the next
    gap_rows: int  # rows that the margin takes

    @classmethod
    def of(cls, sheet: Sheet, rows: int) -> "Grid":
        """A grid of about that many rows, a whole number of which make up the margin."""
        pitch = sheet.height / rows
        if sheet.margin > pitch / 2:
            pitch = sheet.margin / min(round(sheet.margin / pitch), _MOST_GAP_ROWS)
        unit = sheet.width / WIDEST
        width, height = sheet.width - sheet.margin, sheet.height - sheet.margin
        gap_rows = int(np.ceil(sheet.margin / pitch - 1e-9))
        return cls(sheet, unit, pitch, int(width / unit), int(height / pitch), gap_rows)


class Poses(NamedTuple):
    """The ways that one shape may lie, as ranges of a shared list of spans."""

    start: Indices
    length: Indices
    first: Indices  # (poses,)
    spans: Indices
    rows: Indices
    anchor: Indices  # a span that few places can hold
    lift: Floats  # what a pose adds to the cost of a place, in rows


class FreeSpace:
    """Sorted intervals in which a shape's spans may lie; margins are already taken out."""

    def __init__(self, grid: Grid, patience: float) -> None:
        """An interval that failed a shape is not tried again until shapes are smaller.

        `patience` is how many failures it takes, and so trades time against filled holes.
        """
        self._grid, self._patience = grid, patience
        row = np.arange(grid.sheet.tiles * (grid.rows + 1))
        row = row[row % (grid.rows + 1) < grid.rows]
        self.start = np.append(row * STRIDE, _FAR)
        self.end = np.append(row * STRIDE + grid.width, 2 * _FAR)
        self._weariness = np.zeros(len(self.start))
        self.work = 0  # in spans tried
        self.top = 0  # no row from here up holds anything
        steps = np.arange(-grid.gap_rows, grid.gap_rows + 1)
        apart = np.maximum(np.abs(steps) - 1, 0) * grid.pitch
        reach = np.ceil(np.sqrt(np.maximum(grid.sheet.margin**2 - apart**2, 0)) / grid.unit).astype(
            np.intp
        )
        self._halo = (steps * STRIDE - reach)[:, None], (steps * STRIDE + reach)[:, None]

    def place(self, poses: Poses, smallness: float) -> tuple[int, int] | None:
        """Put a shape in, and give its (pose, place), or None if there is no room for it.

        `smallness` is one more than the logarithm of the largest shape's area over this one's.
        """
        if not len(poses.first):
            return None
        found = self._lowest(poses, smallness) or self._lowest(poses, np.inf)
        if found:
            pose, place = found
            spans = slice(poses.first[pose], poses.first[pose] + poses.spans[pose])
            self._occupy(
                poses.start[spans] + place, poses.start[spans] + poses.length[spans] + place
            )
        return found

    def _lowest(self, poses: Poses, smallness: float) -> tuple[int, int] | None:
        """The cheapest (pose, place) that is free, leftmost among equals, or None.

        Each interval that can hold a pose's anchor is a candidate. A candidate slides right past
        whatever blocks a span, and is dropped when its anchor leaves the interval. A few spans
        at a time thin out all candidates, while the best few are checked against every span.
        """
        state, awake = self._candidates(poses, smallness)
        fractions = _fractions(max(int(poses.spans.max()) - 1, 1).bit_length())
        spans = poses.first + (fractions * poses.spans).astype(np.intp)
        begin = poses.start[spans]
        finish = begin + poses.length[spans]
        total, cursor = len(spans), 0
        checked = max(_PROBES // total, 3)
        for step in count():
            crowd = state.shape[1]
            if crowd > checked:
                probes = min(max(_PROBES // crowd, 2 + 2 * step), total)
                cursor *= cursor + probes <= total
                some = slice(cursor, cursor + probes)
                state[0] += self._slide(state, begin[some], finish[some])
                state = state.compress(state[0] <= state[1], axis=1)
                cursor += probes
                if checked < state.shape[1] < 0.6 * crowd:
                    continue
            if not state.shape[1]:
                break
            head = state[:, :checked]
            slide = self._slide(head, begin, finish)
            head[0] += slide
            if not slide.all():
                state = state[:, : slide.argmin() + 1]
            state = state.compress(state[0] <= state[1], axis=1)
            if state.shape[1] == 1 and not slide.all():
                if smallness < np.inf:
                    self._tire(awake[: awake.searchsorted(state[3, 0])], smallness)
                return int(state[2, 0]), int(state[0, 0])
            if step > _STEPS:  # A long, thin shape can almost fit in too many places.
                state = state[:, state.shape[1] // 3 :]
        return None

    def _candidates(self, poses: Poses, smallness: float) -> tuple[Indices, Indices]:
        """(place, last place, pose, interval) rows, cheapest first, and the intervals tried."""
        start, length = poses.start[poses.anchor], poses.length[poses.anchor]
        row = start >> 16
        # Nothing costs more than lying on top of everything, if there is room for that.
        tile_end = (self.top // (self._grid.rows + 1) + 1) * (self._grid.rows + 1) - 1
        floor = np.where(self.top + poses.rows <= tile_end, self.top, tile_end + 1)
        dearest = (floor + poses.lift).min()
        offset = poses.lift - row
        below = self.start.searchsorted(int(dearest - offset.min() + 1.001) * STRIDE)
        room = self.end[:below] - self.start[:below]
        awake = np.flatnonzero((room >= length.min()) & (self._weariness[:below] <= smallness))
        cost = (self.start[awake] >> 16) + offset[:, None]
        pose, slot = np.nonzero((room[awake] >= length[:, None]) & (cost <= dearest + 1e-3))
        order = cost[pose, slot].argsort(kind="stable")
        pose, slot = pose[order], awake[slot[order]]
        place = self.start[slot] - start[pose]
        return np.array([place, place + room[slot] - length[pose], pose, slot]), awake

    def _slide(self, state: Indices, begin: Indices, finish: Indices) -> Indices:
        """How far right each candidate must move at least, for (spans, poses) to be free."""
        place, pose = state[0], state[2]
        self.work += len(place) * len(begin) + _PROBES
        interval = self.end.searchsorted(finish.take(pose, axis=1) + place)
        return np.maximum((self.start[interval] - begin.take(pose, axis=1)).max(axis=0) - place, 0)

    def _tire(self, intervals: Indices, smallness: float) -> None:
        rested = np.maximum(self._weariness[intervals], smallness - _REST)
        self._weariness[intervals] = rested + _REST / self._patience

    def _occupy(self, start: Indices, end: Indices) -> None:
        """Take spans, and the margin around them, out of the free space."""
        start, end = united((start + self._halo[0]).ravel(), (end + self._halo[1]).ravel())
        self.top = max(self.top, int(end[-1]) // STRIDE + 1)
        low, high = self.end.searchsorted(start[0]), self.start.searchsorted(end[-1])
        old_start, old_end = self.start[low:high], self.end[low:high]
        first = end.searchsorted(old_start, "right")
        old, piece = spread(start.searchsorted(old_end) - first + 1)
        after = first[old] + piece
        new_start = np.maximum(old_start[old], np.append(-_FAR, end)[after])
        new_end = np.minimum(old_end[old], np.append(start, _FAR)[after])
        kept = new_end > new_start
        self.start = np.concatenate([self.start[:low], new_start[kept], self.start[high:]])
        self.end = np.concatenate([self.end[:low], new_end[kept], self.end[high:]])
        weariness = self._weariness
        self._weariness = np.concatenate(
            [weariness[:low], weariness[old[kept] + low], weariness[high:]]
        )


@cache
def _fractions(bits: int) -> Floats:
    """Fractions that pick every one of up to 2^bits items, the ends first and then ever finer."""
    order = np.zeros(1)
    for bit in range(1, bits + 1):
        order = np.concatenate([order, order + 0.5**bit])
    return np.insert(order, 1, 1 - 1e-9)[:, None]
