"""Slower, surer flattening for the few islands that come out flipped or badly stretched.

Descends the symmetric Dirichlet energy, with a reweighted Laplacian for each step as in SLIM
(Rabinovich and others, 2017). The determinant is softened as by Garanzha and others (2021), so
that a flipped triangle has a finite energy and is pushed back out.
"""

import numpy as np

from ..arrays import Floats, Mask, Points, marked, squared
from ..surface import Surface
from .laplacian import Laplacian
from .metric import Metric

_SOFTNESS = (0.2, 0.1, 0.05, 0.05, 0.03, 0.03, 0.02, 0.02, 0.01, 0.01)  # one iteration each
_STEPS = (2.0, 1.0, 0.4, 0.1, 0.02)
_CRUSHED = 0.03  # of its area
_WORTHWHILE = 0.002  # of its energy: an island that an iteration gains less is done
_ROUGH = 0.1  # A step is searched along, so its direction need not be exact.
_SOLVES = 3  # for each factorization
_STIFFEST = 1e5  # keeps the system well enough conditioned for Cholesky


def crushed(metric: Metric, corners: Points) -> Mask:
    """(triangles,) those that are flipped, or have as good as collapsed."""
    return ~(metric.area_ratio(corners) > _CRUSHED)


def soundness(surface: Surface, metric: Metric, uv: Points) -> Floats:
    """(islands,) the stretch of (wedges,) points; infinite where a triangle is crushed."""
    (island, count), corners = surface.islands, uv[surface.wedges[0]]
    faulty = marked(island[crushed(metric, corners)], count)
    return np.where(faulty, np.inf, metric.stretch(corners, island, count))


def refine(surface: Surface, metric: Metric, uv: Points, held: Mask) -> Points:
    """Lower the distortion of (wedges,) points at world size, leaving the `held` ones alone."""
    uv, todo = uv.copy(), np.arange(len(uv))
    laplacian = Laplacian(surface, metric)
    for softness in _SOFTNESS:
        uv[todo], gain = _descend(surface, metric, laplacian, uv[todo], held[todo], softness)
        busy = (gain > _WORTHWHILE) | np.isinf(soundness(surface, metric, uv[todo]))
        if not busy.any():
            break
        if not busy.all():
            todo = todo[busy[surface.wedge_island]]
            triangles, surface = surface.of_islands(busy)
            metric = metric.subset(triangles)
            laplacian = Laplacian(surface, metric)
    return uv


@np.errstate(over="ignore", invalid="ignore")  # A wild trial step overflows, and loses.
def _descend(
    surface: Surface, metric: Metric, laplacian: Laplacian, uv: Points, held: Mask, softness: float
) -> tuple[Points, Floats]:
    """A few steps on one factorization, and the share of its energy that each island lost."""
    island, count = surface.islands
    turn, shear = laplacian.parts(uv)
    energy = _Energy(turn, shear, softness)
    solver = laplacian.solver(held, energy.stiffness(), _ROUGH)
    before = after = np.bincount(island, energy.density * metric.area, count)
    move = np.zeros_like(uv)
    for _ in range(_SOLVES):
        move = 0.5 * move - solver.solve(laplacian.pull(*_Energy(turn, shear, softness).gradient()))
        more_turn, more_shear = laplacian.parts(move)
        trials = (
            _Energy(turn + step * more_turn, shear + step * more_shear, softness) for step in _STEPS
        )
        totals = np.array(
            [after, *(np.bincount(island, trial.density * metric.area, count) for trial in trials)]
        )
        totals[np.isnan(totals)] = np.inf
        best, after = np.array((0, *_STEPS))[totals.argmin(axis=0)], totals.min(axis=0)
        move *= best[surface.wedge_island]
        uv = uv + move
        turn, shear = turn + best[island] * more_turn, shear + best[island] * more_shear
    return uv, 1 - after / before


class _Energy:
    """Half the squared norm of each triangle's map plus that of its inverse."""

    def __init__(self, turn: Points, shear: Points, softness: float) -> None:
        self._turn, self._shear = turn, shear
        self._norm = squared(turn) + squared(shear)
        determinant = squared(turn) - squared(shear)
        self._root = np.sqrt(determinant**2 + softness**2)
        # The reciprocal of (determinant + root) / 2, in the form that is exact for large flips.
        self._inverse = 2 * (self._root - determinant) / softness**2
        # Without this pad, a triangle could shed all its energy by shrinking to a point.
        self._padded = self._norm + softness
        self.density: Floats = self._norm + self._padded * self._inverse**2

    def gradient(self) -> tuple[Points, Points]:
        plain = 1 + self._inverse**2
        barrier = 2 * self._padded * self._inverse**2 / self._root
        return self._turn * (plain - barrier), self._shear * (plain + barrier)

    def stiffness(self) -> Floats:
        curving = 2 * self._norm * self._padded * (self._inverse / self._root) ** 2
        return np.minimum(1 + self._inverse**2 + curving, _STIFFEST)
