"""Turning each island to its smallest bounding box."""

import numpy as np

from ..arrays import (
    Floats,
    Indices,
    Points,
    as_points,
    cross,
    group_argmax,
    group_sum,
    squared,
    starts,
    unit,
)

_COARSE = np.exp(0.5j * np.pi * np.arange(1, 5) / 5)
_FINE = np.exp(1j * np.radians([9, 4.5, 2.25]))
_CLEARLY = 0.995  # a turn must win by this much, so that straight edges stay level


def box_turns(start: Points, end: Points, island: Indices, count: int) -> Points:
    """Unit factors that lay each island's outline in a small box, wider than it is tall.

    The sides from `start` to `end` come island by island.
    """
    first = starts(np.bincount(island, minlength=count))
    side = end - start
    start = start - start[first][island]
    turn = unit(side[group_argmax(island, squared(side) * _fading(island, first), count)]).conj()
    size = _box_sizes(start, island, first, turn)
    # Triangles, quads and shapes that fill their box lie well on their longest side.
    sides = np.bincount(island, minlength=count)
    area, box = np.bincount(island, cross(start, side), count) / 2, size.real * size.imag
    open_ = (np.abs(box - area) > (1 - _CLEARLY) * box) & (sides > 4)
    if open_.any():
        own, rank = open_[island], np.cumsum(open_) - 1
        turn[open_], size[open_] = _search(
            start[own], side[own], rank[island[own]], turn[open_], size[open_]
        )
    return np.where(size.imag * _CLEARLY > size.real, turn * 1j, turn)


def _search(
    start: Points, side: Points, island: Indices, turn: Points, size: Points
) -> tuple[Points, Points]:
    """Improve on each island's turn and the size of its box."""
    first, longest = starts(np.bincount(island)), turn.copy()

    def attempt(trial: Points) -> None:
        trial_size = _box_sizes(start, island, first, trial)
        better = trial_size.real * trial_size.imag < _CLEARLY * size.real * size.imag
        turn[better], size[better] = trial[better], trial_size[better]

    # Most sides of a made thing share one pair of axes, which the fourth power brings together.
    axes = group_sum(island, unit(side) ** 4 * np.abs(side), len(turn))
    attempt(np.sqrt(np.sqrt(unit(axes))).conj())
    for step in _COARSE:
        attempt(longest * step)
    for step in _FINE:
        center = turn.copy()
        attempt(center * step)
        attempt(center * step.conjugate())
    return turn, size


def _fading(island: Indices, first: Indices) -> Floats:
    """Weights that let the first of several equal sides win, whatever the rounding."""
    return 1 + 1e-3 / (1 + np.arange(len(island)) - first[island])


def _box_sizes(points: Points, island: Indices, first: Indices, turn: Points) -> Points:
    turned = (points * turn[island]).view(np.float64).reshape(-1, 2)
    size = np.maximum.reduceat(turned, first) - np.minimum.reduceat(turned, first)
    return as_points(size[:, 0], size[:, 1])
