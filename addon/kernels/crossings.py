"""Which segments of the plane cross each other."""

import numpy as np

from .arrays import TINY, Indices, Points, cross, group_max, group_min, group_sum, spread, unit

_PAIRS_AT_ONCE = 1 << 18


def crossings(
    start: Points, end: Points, group: Indices, count: int, owner: Indices | None = None
) -> tuple[Indices, Indices]:
    """The pairs of segments in one group that cross properly; touching ends do not count.

    Nor do two segments of one `owner`, if that is given.
    A sweep along each group's long axis proposes the pairs.
    """
    # Off the axis by an odd angle, so that no straight border lies across the sweep.
    along = unit(np.sqrt(group_sum(group, _centered(start, group, count) ** 2, count))).conj()
    turn = (along * np.exp(0.3j))[group]
    a, b = start * turn, end * turn
    left, right = np.minimum(a.real, b.real), np.maximum(a.real, b.real)
    low = group_min(group, left, count)[group]
    scale = 0.5 / (group_max(group, right, count)[group] - low + TINY)
    left, right = (group + (x - low) * scale for x in (left, right))

    order = np.argsort(left)
    bottom, top = np.minimum(a.imag, b.imag)[order], np.maximum(a.imag, b.imag)[order]
    ahead = np.searchsorted(left[order], right[order], "right") - np.arange(1, len(order) + 1)
    breaks = np.flatnonzero(np.diff(np.cumsum(ahead) // _PAIRS_AT_ONCE)) + 1
    found = []
    for batch in np.split(np.arange(len(order)), breaks):
        member, step = spread(ahead[batch])
        one = batch[member]
        other = one + step + 1
        near = (bottom[one] <= top[other]) & (bottom[other] <= top[one])
        one, other = order[one[near]], order[other[near]]
        if owner is not None:
            strangers = owner[one] != owner[other]
            one, other = one[strangers], other[strangers]
        p, q, r, s = start[one], end[one], start[other], end[other]
        parted = cross(q - p, r - p) * cross(q - p, s - p) < 0
        parted &= cross(s - r, p - r) * cross(s - r, q - r) < 0
        found.append(np.stack([one[parted], other[parted]]))
    pairs = np.concatenate(found, axis=1)
    first, second = pairs.min(axis=0), pairs.max(axis=0)
    order = np.argsort(first * len(start) + second)
    return first[order], second[order]


def _centered(points: Points, group: Indices, count: int) -> Points:
    members = np.maximum(np.bincount(group, minlength=count), 1)
    return points - (group_sum(group, points, count) / members)[group]
