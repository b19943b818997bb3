"""Slower, surer flattening for the few islands that come out flipped or badly stretched.

Descends the symmetric Dirichlet energy, with a reweighted Laplacian for each step as in SLIM
(Rabinovich and others, 2017). The determinant is softened as by Garanzha and others (2021), so
that a flipped triangle has a finite energy and is pushed back out.
"""

import numpy as np

from ..arrays import Floats, Mask, Points, squared
from ..surface import Surface
from .laplacian import Laplacian
from .metric import Metric

_SOFTNESS = (0.3, 0.3, 0.2, 0.15, 0.1, 0.07, 0.05, 0.04, 0.03, 0.02)  # one iteration each
_STEPS = (2.0, 1.0, 0.4, 0.1, 0.02)
_SOLVES = 3  # for each factorization
_STIFFEST = 1e5  # keeps the system well enough conditioned for Cholesky


def refine(surface: Surface, metric: Metric, uv: Points, held: Mask) -> Points:
    """Lower the distortion of (wedges,) points at world size, leaving the `held` ones alone."""
    laplacian = Laplacian(surface, metric)
    island, count = surface.islands
    per_area = 0.5 / metric.area

    def parts(points: Points) -> tuple[Points, Points]:
        return laplacian.similarity(points) * per_area, laplacian.shear(points) * per_area

    turn, shear = parts(uv)
    for softness in _SOFTNESS:
        solver = laplacian.solver(held, _Energy(turn, shear, softness).stiffness())
        move = np.zeros_like(uv)
        for _ in range(_SOLVES):
            energy = _Energy(turn, shear, softness)
            on_turn, on_shear = energy.gradient()
            move = 0.5 * move - solver.solve(
                laplacian.pull(on_turn) + laplacian.pull_shear(on_shear)
            )
            more_turn, more_shear = parts(move)
            trials = [energy] + [
                _Energy(turn + step * more_turn, shear + step * more_shear, softness)
                for step in _STEPS
            ]
            totals = [np.bincount(island, trial.density * metric.area, count) for trial in trials]
            best = np.array((0, *_STEPS))[np.argmin(totals, axis=0)]
            move *= best[surface.wedge_island]
            uv = uv + move
            turn, shear = turn + best[island] * more_turn, shear + best[island] * more_shear
    return uv


class _Energy:
    """Half the squared norm of each triangle's map plus that of its inverse."""

    def __init__(self, turn: Points, shear: Points, softness: float) -> None:
        self._turn, self._shear = turn, shear
        self._norm = squared(turn) + squared(shear)
        determinant = squared(turn) - squared(shear)
        self._root = np.sqrt(determinant**2 + softness**2)
        # The reciprocal of (determinant + root) / 2, in the form that is exact for large flips.
        self._inverse = 2 * (self._root - determinant) / softness**2
        self.density: Floats = self._norm * (1 + self._inverse**2)

    def gradient(self) -> tuple[Points, Points]:
        plain = 1 + self._inverse**2
        barrier = 2 * self._norm * self._inverse**2 / self._root
        return self._turn * (plain - barrier), self._shear * (plain + barrier)

    def stiffness(self) -> Floats:
        curving = 2 * (self._norm * self._inverse / self._root) ** 2
        return np.minimum(1 + self._inverse**2 + curving, _STIFFEST)
