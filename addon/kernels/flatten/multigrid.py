"""Solving one huge island in time proportional to its size.

Conjugate gradients, preconditioned by smoothed-aggregation multigrid (Vanek, Mandel and Brezina,
1996). A direct factorization takes over twenty times as long for ten times the unknowns.
"""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from ..arrays import TINY, Floats, Indices, chance
from ..graph import adjacency, breadth_first

Solve = Callable[[Floats], Floats]

COARSEST = 40_000  # unknowns; a factorization is quicker below this
_AGGREGATE = 16  # unknowns to one of the next level
_WEAK = 0.03  # of the diagonal: a link that aggregates do not follow
_MOST_STEPS = 40


def factored(matrix: Any) -> Solve:
    """A direct solver for a symmetric positive definite matrix."""
    from scipy.sparse.linalg import splu

    options = {"SymmetricMode": True}
    return splu(matrix.T, "MMD_AT_PLUS_A", 0, relax=1, panel_size=1, options=options).solve


class Multigrid:
    """Solves a CSR matrix for (unknowns, columns) right-hand sides, each from the last answer."""

    def __init__(self, matrix: Any, tolerance: float) -> None:
        """`tolerance` is relative, in the energy norm: about the mean error in strain."""
        self._matrix, self._cycle, self._tolerance = matrix, _cycle(matrix), tolerance
        self._last: dict[int, Floats] = {}
        self._stalled = False

    @cached_property
    def _direct(self) -> Solve:
        return factored(self._matrix)

    def __call__(self, right: Floats) -> Floats:
        """The solution. SciPy multiplies by two columns more slowly than by each in turn."""
        for number, column in enumerate(right.T):
            found = None if self._stalled else self._iterate(column, self._last.get(number))
            if found is None:
                # Long slivers can stall the iteration, and nothing stalls a factorization.
                self._stalled = True
                return self._direct(right)
            self._last[number] = found
        return np.array([self._last[number] for number in range(right.shape[1])]).T

    def _iterate(self, right: Floats, last: Floats | None) -> Floats | None:
        solution, residual = np.zeros_like(right), right.copy()
        if last is not None:
            image = self._matrix @ last
            share = _dot(last, right) / (_dot(last, image) + TINY)
            solution, residual = share * last, right - share * image
        direction, before = np.zeros_like(right), 1.0
        for _ in range(_MOST_STEPS):
            correction = self._cycle(residual)
            error = _dot(residual, correction)
            if error <= self._tolerance**2 * _dot(solution, right):
                return solution + correction
            direction *= error / before
            direction += correction
            image = self._matrix @ direction
            step, before = error / _dot(direction, image), error
            solution += step * direction
            residual -= step * image
        return None


def _dot(a: Floats, b: Floats) -> float:
    """Not BLAS, whose sum depends on how many threads share it."""
    return float(np.einsum("i,i", a, b))


def _cycle(matrix: Any) -> Solve:
    """An approximate inverse: smooth, correct on the next level, smooth again."""
    from scipy.sparse import csr_matrix, diags

    count = matrix.shape[0]
    if count <= COARSEST:
        return factored(matrix)
    strength = abs(matrix)
    # By the row's absolute sum, which is safe even where obtuse triangles give negative weights.
    damping = 1.4 / (strength @ np.ones(count))
    aggregate = _aggregates(strength)
    member = np.flatnonzero(aggregate >= 0)
    rough = csr_matrix(
        (np.ones(len(member)), (member, aggregate[member])), shape=(count, aggregate.max() + 1)
    )
    up = (rough - diags(damping) @ (matrix @ rough)).tocsr()
    down, image = up.T.tocsr(), matrix @ up
    coarse = _cycle((down @ image).tocsr())

    def cycle(right: Floats) -> Floats:
        solution = damping * right
        residual = right - matrix @ solution
        correction = coarse(down @ residual)
        residual -= image @ correction
        residual *= damping
        solution += residual
        solution += up @ correction
        return solution

    return cycle


def _aggregates(strength: Any) -> Indices:
    """Group unknowns around scattered seeds, along strong links. Those out of reach get -1."""
    count = strength.shape[0]
    seeds = np.arange(0, count - _AGGREGATE, _AGGREGATE)
    seeds += (chance(seeds) * _AGGREGATE).astype(int)
    row = np.repeat(np.arange(count), np.diff(strength.indptr))
    strong = strength.data > _WEAK * strength.diagonal()[row]
    tail = np.concatenate([row[strong], np.full(len(seeds), count)])
    _, parent = breadth_first(
        adjacency(tail, np.concatenate([strength.indices[strong], seeds]), count + 1)
    )
    reached = parent >= 0
    root = np.where(reached & (parent < count), parent, np.arange(count))
    while not np.array_equal(root, above := root[root]):
        root = above
    return np.where(reached, root // _AGGREGATE, -1)
