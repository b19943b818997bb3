"""Automatic seams: lay small patches flat, then sew them together while the cloth allows.

Every chart has an outline in a plane of its own. A seam is sewn by moving the smaller chart
rigidly onto the larger. What the two sides then still lack of meeting estimates the stretch
that closing them will cause, and their outlines show whether they would overlap. So tubes and
other developable shapes come out in one piece, and curved ones in pieces as large as the
stretch allows.
"""

from dataclasses import dataclass

import numpy as np

from ..arrays import (
    TINY,
    Floats,
    Indices,
    Mask,
    Points,
    group_argmax,
    group_first,
    group_max,
    group_sum,
    marked,
    noise,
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
from .patches import patches
from .smooth import smooth_cuts

# The least score that a seam needs in each round. The most visible seams are sewn first.
_BARS = (0.2,) * 2 + (0.12,) * 3 + (0.06,) * 4 + (0.02,) * 3 + (0.0,) * 14
_LOCAL = 5.0  # how many times the allowed stretch the smaller chart may take alone
_FILL = 0.62  # the least share of its bounding ellipse that a chart covers
_CLOSED = 1e-4  # of a seam's length: a gap this small is none


def chart_cuts(surface: Surface, stretch: float) -> Mask:
    """(3, triangles) cuts that should keep every island's stretch under 1 + `stretch`."""
    patch = patches(surface)
    cloth = _Cloth(surface, surface.cut(patch != patch[surface.neighbor]), stretch)
    idle = False
    for bar in _BARS:
        if not (idle and bar == 0):
            idle = not cloth.sew(bar) and bar == 0
    return smooth_cuts(surface, surface.mask(cloth.side[cloth.twin >= 0]))


@dataclass(frozen=True)
class _Moments:
    """Integrals of 1, z, |z|^2 and z^2 over shapes of the plane."""

    area: Floats
    first: Points
    polar: Floats
    second: Points

    def take(self, index: Indices) -> "_Moments":
        return _Moments(*(values[index] for values in vars(self).values()))

    def summed(self, group: Indices, count: int) -> "_Moments":
        return _Moments(*(group_sum(group, values, count) for values in vars(self).values()))

    def moved(self, turn: Points, shift: Points) -> "_Moments":
        first = self.first * turn
        return _Moments(
            self.area,
            first + self.area * shift,
            self.polar + 2 * (first * shift.conj()).real + self.area * squared(shift),
            self.second * turn**2 + 2 * first * shift + self.area * shift**2,
        )

    def __add__(self, other: "_Moments") -> "_Moments":
        return _Moments(*map(np.add, vars(self).values(), vars(other).values()))

    def fill(self) -> Floats:
        """1 for an ellipse, 0.95 for a rectangle, less for shapes that sprawl."""
        center = self.first / self.area
        polar = self.polar / self.area - squared(center)
        spread = np.maximum(polar**2 - squared(self.second / self.area - center**2), 0)
        return np.minimum(self.area / (2 * np.pi * np.sqrt(spread) + TINY), 1)


@dataclass(frozen=True)
class _Seams:
    """Runs of sides between the same two charts, each seen from the chart that would move."""

    sides: Indices  # places in the outlines
    run: Indices  # of each of those sides
    mover: Indices
    host: Indices
    turn: Points
    shift: Points
    strain: Floats  # the mean square gap once moved, which is about stretch times area
    length: Floats
    worth: Floats  # visible length


class _Cloth:
    """The outlines of all charts, as arrays over their sides."""

    def __init__(self, surface: Surface, pieces: Surface, stretch: float) -> None:
        self._stretch = stretch
        metric = Metric.of(pieces)
        corner = Unfolding(pieces, metric).corners()
        triangle_chart, self._count = pieces.islands
        self.side = pieces.border
        place = np.full(3 * surface.size + 1, -1)
        place[self.side] = np.arange(len(self.side))
        self.twin = place[surface.twin.ravel()[self.side]]  # -1 where nothing can be sewn
        self._next = pieces.border_next
        self._chart = triangle_chart[self.side % surface.size]
        self._start, self._end = corner.ravel()[self.side], following(corner).ravel()[self.side]
        self._length = metric.length.ravel()[self.side]
        jitter = surface.jitter_at(self.side)
        self._worth = self._length * visibility(surface, self.side) * (1 + 0.002 * jitter)
        self._inset = 1e-3 * (0.5 + jitter)
        self._refused = np.zeros(len(self.side), bool)

        total, area = corner.sum(axis=0), metric.area
        self._shape = _Moments(
            area,
            area * total / 3,
            area * (squared(corner).sum(axis=0) + squared(total)) / 12,
            area * ((corner**2).sum(axis=0) + total**2) / 12,
        ).summed(triangle_chart, self._count)
        self._strain = np.zeros(self._count)
        # Equal charts are common. This ranks them the same way in every copy of a part.
        self._luck = 1 + 0.01 * noise(surface.salt[group_first(triangle_chart, self._count)])

    def sew(self, bar: float) -> bool:
        """Sew the best seams that score `bar` or more. False if there was none to try."""
        seams = self._seams()
        if not len(seams.mover):
            return False
        score = self._scores(seams)
        darts = (seams.mover == seams.host) & (score > 0)
        chosen = self._matched(
            seams, np.where((score > bar) & (seams.mover != seams.host), score, 0)
        )
        if not (len(chosen) or darts.any()):
            return False
        turn, shift = np.ones(self._count, complex), np.zeros(self._count, complex)
        turn[seams.mover[chosen]], shift[seams.mover[chosen]] = (
            seams.turn[chosen],
            seams.shift[chosen],
        )
        chosen = self._clear(seams, chosen, score[chosen], turn, shift)
        self._join(seams, np.r_[chosen, np.flatnonzero(darts)], turn, shift)
        return True

    def _seams(self) -> _Seams:
        twin, chart = self.twin, self._chart
        size = self._shape.area * self._luck
        own = np.arange(len(twin))
        other = chart[twin]
        lesser = np.where(chart == other, own < twin, size[chart] < size[other])
        sides = np.flatnonzero((twin >= 0) & lesser & ~self._refused)
        place = np.full(len(twin), -1)
        place[sides] = np.arange(len(sides))
        after = self._next[sides]
        goes_on = (place[after] >= 0) & (self._next[twin[after]] == twin[sides])
        # Within one chart each side is a seam of its own, so that darts close from the tip.
        goes_on &= chart[sides] != other[sides]
        run, count = regular_components(np.where(goes_on, place[after], place[sides])[None])

        first = sides[group_first(run, count)]
        mover, host = chart[first], other[first]
        weight = self._length[sides]
        length = np.bincount(run, weight, count)
        p0, p1 = self._start[sides], self._end[sides]
        q0, q1 = self._end[twin[sides]], self._start[twin[sides]]
        p, q, dp, dq = (p0 + p1) / 2, (q0 + q1) / 2, p1 - p0, q1 - q0
        p_mean, q_mean = (group_sum(run, z * weight, count) / length for z in (p, q))
        facing = (q - q_mean[run]) * (p - p_mean[run]).conj() + dq * dp.conj() / 12
        turn = np.where(mover == host, 1, unit(group_sum(run, facing * weight, count)))
        shift = np.where(mover == host, 0, q_mean - turn * p_mean)
        gap = squared(p * turn[run] + shift[run] - q) + squared(dp * turn[run] - dq) / 12
        strain = np.bincount(run, gap * weight, count) / length
        worth = np.bincount(run, self._worth[sides], count)
        return _Seams(sides, run, mover, host, turn, shift, strain, length, worth)

    def _scores(self, seams: _Seams) -> Floats:
        """How much sewing each seam is worth; zero where it would stretch or sprawl too much."""
        mover, host = self._shape.take(seams.mover), self._shape.take(seams.host)
        joined = mover.moved(seams.turn, seams.shift) + host
        allowed = self._stretch * np.minimum(joined.area, _LOCAL * mover.area)
        spare = self._stretch * joined.area - self._strain[seams.mover] - self._strain[seams.host]
        fits = (seams.strain < allowed) & (seams.strain < spare + (_CLOSED * seams.length) ** 2)
        fill, before = joined.fill(), host.fill()
        fits &= (fill > _FILL) | (fill > before)
        perimeter = np.bincount(self._chart, self._length, self._count)
        score = seams.worth / perimeter[seams.mover] * np.minimum(fill / before, 1) ** 2
        score *= 1 - 0.9 * seams.strain / allowed
        dart = seams.strain < np.minimum(spare / 8, self._stretch * seams.length**2)
        dart |= seams.strain < (_CLOSED * seams.length) ** 2
        return np.where(seams.mover == seams.host, dart, np.where(fits, score, 0))

    def _matched(self, seams: _Seams, score: Floats) -> Indices:
        """Each chart's best seam, less those that would move a chart which others are joining."""
        best = group_argmax(seams.mover, score, self._count)
        best = best[best >= 0]
        best = best[score[best] > 0]
        wanted = group_max(seams.host[best], score[best], self._count, 0)
        best = best[score[best] >= wanted[seams.mover[best]]]
        return best[~marked(seams.mover[best], self._count)[seams.host[best]]]

    def _clear(
        self, seams: _Seams, chosen: Indices, score: Floats, turn: Points, shift: Points
    ) -> Indices:
        """The chosen seams that cause no overlap. One that overlaps its host is refused for good."""
        mover, host = seams.mover[chosen], seams.host[chosen]
        star = np.full(self._count, -1)
        star[mover], star[host] = host, host
        slack, rank = np.zeros(self._count), np.full(self._count, np.inf)
        slack[mover], rank[mover] = np.sqrt(seams.strain[chosen]), score

        chart, twin = self._chart, self.twin
        start, end = (z * turn[chart] + shift[chart] for z in (self._start, self._end))
        # Sides that nearly meet their twin are about to be sewn, and may overlap it a little.
        near = 3 * np.maximum(slack[chart], slack[chart[twin]]) + 0.1 * self._length
        meeting = (twin >= 0) & (star[chart] == star[chart[twin]])
        meeting &= squared(start - end[twin]) + squared(end - start[twin]) < 2 * near**2
        sides = np.flatnonzero((star[chart] >= 0) & ~meeting)
        if not len(sides):
            return chosen
        start, end, chart = start[sides], end[sides], chart[sides]
        trim, inset = 0.03 * (end - start), 1j * self._inset[sides] * (end - start)
        inset += 2j * slack[chart] * unit(end - start)
        one, other = crossings(start + trim + inset, end - trim + inset, star[chart], self._count)
        one, other = chart[one], chart[other]
        one, other = one[one != other], other[one != other]
        loser = np.where(rank[one] < rank[other], one, other)
        hopeless = marked(loser[np.isinf(np.maximum(rank[one], rank[other]))], self._count)
        refused = seams.sides[marked(chosen[hopeless[mover]], len(seams.mover))[seams.run]]
        self._refused[refused] = self._refused[twin[refused]] = True
        return chosen[~marked(loser, self._count)[mover]]

    def _join(self, seams: _Seams, sewn: Indices, turn: Points, shift: Points) -> None:
        count, mover = self._count, seams.mover[sewn]
        target = np.arange(count)
        moves = sewn[mover != seams.host[sewn]]
        target[seams.mover[moves]] = seams.host[moves]
        stays = target == np.arange(count)
        turn, shift = np.where(stays, 1, turn), np.where(stays, 0, shift)
        renamed = (np.cumsum(stays) - 1)[target]
        self._count = int(renamed.max()) + 1
        strain = self._strain + np.bincount(mover, seams.strain[sewn], count)
        self._strain = np.bincount(renamed, strain, self._count)
        self._shape = self._shape.moved(turn, shift).summed(renamed, self._count)
        self._luck = self._luck[stays]

        closed = seams.sides[marked(sewn, len(seams.mover))[seams.run]]
        gone = marked(np.r_[closed, self.twin[closed]], len(self.side))
        kept = np.flatnonzero(~gone)
        after = self._next[kept]
        while len(blocked := np.flatnonzero(gone[after])):
            after[blocked] = self._next[self.twin[after[blocked]]]
        place = np.append(np.cumsum(~gone) - 1, -1)
        chart = self._chart[kept]
        self._next, self.twin, self._chart = place[after], place[self.twin[kept]], renamed[chart]
        self._start = self._start[kept] * turn[chart] + shift[chart]
        self._end = self._end[kept] * turn[chart] + shift[chart]
        self.side, self._length, self._worth = (
            self.side[kept],
            self._length[kept],
            self._worth[kept],
        )
        self._inset, self._refused = self._inset[kept], self._refused[kept]
