"""Charts as outlines in planes of their own, and the sewing of one to another."""

from typing import NamedTuple

import numpy as np

from ..arrays import (
    Floats,
    Indices,
    Mask,
    Points,
    chance,
    cross,
    group_first,
    group_sum,
    marked,
    squared,
    unit,
)
from ..crossings import crossings
from ..flatten.metric import Metric
from ..flatten.unfold import Unfolding
from ..graph import regular_components
from ..surface import Surface
from ..topology import following
from .cost import visibility
from .moments import Moments

_CREASE = 0.5  # the visibility below which a side lies in a crease
_FEW = 0.4  # of a seam
_GIVE = 0.35  # of the width of the patches beside it


class Seams(NamedTuple):
    """Runs of sides between the same two charts, each seen from the smaller, which would move.

    A dart has one chart on both sides, and closes without a move.
    """

    sides: Indices  # places in the outlines
    run: Indices  # the seam of each of those
    mover: Indices
    host: Indices
    turn: Points
    shift: Points
    strain: Floats  # the mean square gap once moved, which is about stretch times area
    opening: Floats  # the mean gap; negative where the sides overlap
    pinched: Mask  # closing it would crumple a narrow face beside a crease
    length: Floats
    worth: Floats  # visible length

    def sides_of(self, chosen: Indices) -> Indices:
        """The sides of some seams."""
        return self.sides[marked(chosen, len(self.mover))[self.run]]


class Cloth:
    """The outlines of all charts, as arrays over their sides."""

    def __init__(self, surface: Surface, pieces: Surface, looseness: float) -> None:
        """`pieces` is the surface cut into the first charts, which must be nearly flat."""
        metric = Metric.of(pieces)
        corner = Unfolding(pieces, metric).corners()
        triangle_chart, self.count = pieces.islands
        self.shape = Moments.of_triangles(corner, metric.area).summed(triangle_chart, self.count)
        self.strain: Floats = np.zeros(self.count)
        # Equal charts are common. This ranks them the same way in every copy of a part.
        self._luck = 1 + 0.01 * chance(surface.salt[group_first(triangle_chart, self.count)])

        self._side = side = pieces.border
        place = np.full(3 * surface.size + 1, -1)
        place[side] = np.arange(len(side))
        self._twin = place[surface.twin.ravel()[side]]  # -1 where nothing can be sewn
        self._next, self._chart = pieces.border_next, triangle_chart[side % surface.size]
        self._start, self._end = corner.ravel()[side], following(corner).ravel()[side]
        self._length, self._jitter = metric.length.ravel()[side], surface.jitter_at(side)
        self._worth = self._length * visibility(surface, side) * (1 + 0.002 * self._jitter)
        width = (2 * self.shape.area / self.perimeter())[self._chart]
        # The widest gap that each side can close. Smooth ground spreads it over many patches.
        hidden = self._worth < _CREASE * self._length
        self._give = np.where(
            hidden, _GIVE * looseness**0.5 * np.minimum(width, width[self._twin]), np.inf
        )
        self._refused = np.zeros(len(side), bool)

    def open_sides(self) -> Indices:
        """The sides of the surface that are still cut."""
        return self._side[self._twin >= 0]

    def perimeter(self) -> Floats:
        """The length of each chart's outline."""
        return np.bincount(self._chart, self._length, self.count)

    def seams(self) -> Seams:
        """All that could be sewn, each with the rigid move that fits its two sides best."""
        twin, chart = self._twin, self._chart
        size, other = self.shape.area * self._luck, chart[twin]
        sides = np.flatnonzero(
            (twin >= 0) & ((chart == other) | (size[chart] < size[other]) & ~self._refused)
        )
        place = np.full(len(twin), -1)
        place[sides] = np.arange(len(sides))
        after = self._next[sides]
        goes_on = (
            (place[after] >= 0) & (self._next[twin[after]] == twin[sides]) & (after != twin[sides])
        )
        run, count = regular_components(np.where(goes_on, place[after], place[sides])[None])
        first = sides[group_first(run, count)]
        mover, host = chart[first], other[first]

        weight = self._length[sides]
        length = np.bincount(run, weight, count)

        def mean(values: Points) -> Points:
            return group_sum(run, values * weight, count) / length

        p0, p1 = self._start[sides], self._end[sides]
        q0, q1 = self._end[twin[sides]], self._start[twin[sides]]
        p, q, dp, dq = (p0 + p1) / 2, (q0 + q1) / 2, p1 - p0, q1 - q0
        p_mean, q_mean = mean(p), mean(q)
        facing = mean((q - q_mean[run]) * (p - p_mean[run]).conj() + dq * dp.conj() / 12)
        turn = np.where(mover == host, 1, unit(facing))
        shift = np.where(mover == host, 0, q_mean - turn * p_mean)
        gap = q - p * turn[run] - shift[run]
        miss = squared(gap) + squared(dp * turn[run] - dq) / 12
        strain, tight = mean(miss), mean(miss > self._give[sides] ** 2)
        opening = np.bincount(run, cross(gap, dq), count) / length
        worth = np.bincount(run, self._worth[sides], count)
        # On rough ground every long seam crosses a few creases, which should not hold it open.
        pinched = tight > np.where(worth < _CREASE * length, 0, _FEW)
        return Seams(sides, run, mover, host, turn, shift, strain, opening, pinched, length, worth)

    def sew(self, seams: Seams, joins: Indices, score: Floats, darts: Indices) -> None:
        """Close the darts, and make those joins that cause no overlap. No host may also move."""
        mover = seams.mover[joins]
        turn, shift = np.ones(self.count, complex), np.zeros(self.count, complex)
        turn[mover], shift[mover] = seams.turn[joins], seams.shift[joins]
        blocked = self._blocked(seams, joins, score, turn, shift)
        turn[blocked], shift[blocked] = 1, 0
        joins = joins[~blocked[mover]]

        target = np.arange(self.count)
        target[seams.mover[joins]] = seams.host[joins]
        stays = target == np.arange(self.count)
        renamed, self.count = (np.cumsum(stays) - 1)[target], int(stays.sum())
        # Each dart is listed once from either side.
        self.strain += np.bincount(seams.mover[darts], seams.strain[darts] / 2, len(target))
        self.strain[seams.mover[joins]] += seams.strain[joins]
        self.strain = np.bincount(renamed, self.strain, self.count)
        self.shape = self.shape.moved(turn, shift).summed(renamed, self.count)
        self._luck = self._luck[stays]
        self._remove(seams.sides_of(np.r_[joins, darts]))
        self._start, self._end = self._moved(turn, shift)
        self._chart = renamed[self._chart]

    def _moved(self, turn: Points, shift: Points) -> tuple[Points, Points]:
        turn, shift = turn[self._chart], shift[self._chart]
        return self._start * turn + shift, self._end * turn + shift

    def _blocked(
        self, seams: Seams, joins: Indices, score: Floats, turn: Points, shift: Points
    ) -> Mask:
        """(charts,) those that would land on their host, or on a better chart that joins it.

        Charts only grow, so a seam that lands on its host is refused for good.
        """
        mover, host = seams.mover[joins], seams.host[joins]
        star, slack, rank = (
            np.full(self.count, -1),
            np.zeros(self.count),
            np.full(self.count, np.inf),
        )
        star[mover], star[host] = host, host
        slack[mover], rank[mover] = np.sqrt(seams.strain[joins]), score[joins]

        chart, twin = self._chart, self._twin
        start, end = self._moved(turn, shift)
        sides = np.flatnonzero(star[chart] >= 0)
        # Sides that nearly meet their twin are about to be sewn, and may overlap it a little.
        chart, other, twin = chart[sides], chart[twin[sides]], twin[sides]
        near = 3 * np.maximum(slack[chart], slack[other]) + 0.1 * self._length[sides]
        meeting = (
            squared(start[sides] - end[twin]) + squared(end[sides] - start[twin]) < 2 * near**2
        )
        sides = sides[~(meeting & (twin >= 0) & (star[chart] == star[other]))]
        if not len(sides):
            return np.zeros(self.count, bool)
        start, end, chart = start[sides], end[sides], self._chart[sides]
        along = end - start
        inset = (
            1j
            * along
            * (1e-3 * (0.5 + self._jitter[sides]) + 2 * slack[chart] / self._length[sides])
        )
        pairs = crossings(
            start + 0.03 * along + inset, end - 0.03 * along + inset, star[chart], self.count, chart
        )
        one, other = (chart[each] for each in pairs)
        loser = np.where(rank[one] < rank[other], one, other)
        hopeless = marked(loser[np.isinf(np.maximum(rank[one], rank[other]))], self.count)
        refused = seams.sides_of(joins[hopeless[mover]])
        self._refused[refused] = self._refused[self._twin[refused]] = True
        return marked(loser, self.count)

    def _remove(self, sewn: Indices) -> None:
        gone = marked(np.r_[sewn, self._twin[sewn]], len(self._side))
        kept = np.flatnonzero(~gone)
        after = self._next[kept]
        blocked = np.flatnonzero(gone[after])
        while len(blocked):
            after[blocked] = self._next[self._twin[after[blocked]]]
            blocked = blocked[gone[after[blocked]]]
        place = np.append(np.cumsum(~gone) - 1, -1)
        self._next, self._twin = place[after], place[self._twin[kept]]
        self._side, self._chart, self._refused = (
            self._side[kept],
            self._chart[kept],
            self._refused[kept],
        )
        self._start, self._end, self._give = self._start[kept], self._end[kept], self._give[kept]
        self._length, self._worth, self._jitter = (
            self._length[kept],
            self._worth[kept],
            self._jitter[kept],
        )
