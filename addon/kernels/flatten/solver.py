"""Sparse symmetric systems with one block to an island, factored once and solved many times.

Most islands are narrow once ordered breadth first, and LAPACK's banded Cholesky factors those
several times faster than SuperLU. It also rounds a block the same way whatever stands beside
it, which one SuperLU factorization of all islands does not.
"""

import numpy as np

from ..arrays import Array, Floats, Indices, group_max, order_by, starts
from .multigrid import COARSEST, Multigrid, Solve, factored

FINE = 5e-4  # a tolerance that leaves no visible strain
_SHARED_WIDTHS = np.array([4, 8, 16, 32])  # narrower blocks share one LAPACK call for each width
_WIDEST_BAND = 200  # a sparse solver wins above this


class Solver:
    """Solves A x = b, where A has a diagonal and symmetric `weight` entries at (tail, head).

    `order` lists the unknowns block by block, narrowly. Nodes that it leaves out are held at zero.
    Only huge blocks, which `Multigrid` solves, make use of the `tolerance`.
    """

    def __init__(
        self,
        tail: Indices,
        head: Indices,
        weight: Floats,
        diagonal: Floats,
        block: Indices,
        order: Indices,
        tolerance: float = FINE,
    ) -> None:
        self._count = len(block)
        rank = np.full(self._count, -1)
        rank[order] = np.arange(len(order))
        tail_rank, head_rank = rank[tail], rank[head]
        inside = np.flatnonzero((tail_rank >= 0) & (head_rank >= 0))
        tail, head, weight = tail[inside], head[inside], weight[inside]
        reach = np.abs(tail_rank - head_rank)[inside]
        blocks = int(block.max()) + 1
        batch, width = _batches(group_max(block[tail], reach, blocks, 0))

        node_batch = batch[block[order]]
        self._nodes = order[order_by(node_batch, len(width))]
        sizes = np.bincount(node_batch, minlength=len(width))
        # Rows of the identity at both ends give every column of a band the same arithmetic.
        padding = np.where(width <= _SHARED_WIDTHS[-1], width, 0) * (sizes > 0)
        rows = sizes + 2 * padding
        first = starts(rows)
        self._rows = np.arange(len(order)) + np.repeat(first + padding - starts(sizes), sizes)
        self._row_count = int(rows.sum())
        rank[self._nodes] = self._rows
        main = np.ones(self._row_count)
        main[self._rows] = diagonal[self._nodes]

        link_batch = batch[block[tail]]
        links = np.split(
            order_by(link_batch, len(width)),
            np.cumsum(np.bincount(link_batch, minlength=len(width)))[:-1],
        )
        column = np.minimum(rank[tail], rank[head])
        self._parts: list[tuple[slice, Solve]] = []
        for index in np.flatnonzero(sizes):
            span, own = slice(first[index], first[index] + rows[index]), links[index]
            entries = column[own] - span.start, reach[own], weight[own], main[span]
            narrow = width[index] <= _WIDEST_BAND
            solve = _banded(*entries, width[index]) if narrow else _sparse(*entries, tolerance)
            self._parts.append((span, solve))

    def solve(self, right: Array) -> Array:
        """The solution for a real or a complex right-hand side."""
        parts = [right.real, right.imag] if np.iscomplexobj(right) else [right]
        values = np.zeros((len(parts), self._row_count))
        for row, part in zip(values, parts, strict=True):
            row[self._rows] = part[self._nodes]
        for span, solve in self._parts:
            values[:, span] = solve(values[:, span].T).T
        solution = np.zeros(self._count, right.dtype)
        solution.real[self._nodes] = values[0, self._rows]
        if len(parts) == 2:
            solution.imag[self._nodes] = values[1, self._rows]
        return solution


def _batches(reach: Indices) -> tuple[Indices, Indices]:
    """The batch of each block, and each batch's band width."""
    batch = np.searchsorted(_SHARED_WIDTHS, reach)
    wide = batch == len(_SHARED_WIDTHS)
    batch[wide] += np.arange(wide.sum())
    return batch, np.concatenate([_SHARED_WIDTHS, reach[wide]])


def _banded(column: Indices, reach: Indices, weight: Floats, main: Floats, width: int) -> Solve:
    from scipy.linalg import cho_solve_banded, cholesky_banded

    band = np.bincount(column * (width + 1) + reach, weight, len(main) * (width + 1))
    band = band.astype(float, copy=False).reshape(-1, width + 1).T
    band[0] += main
    factor = cholesky_banded(band, overwrite_ab=True, lower=True, check_finite=False)
    return lambda right: cho_solve_banded((factor, True), right, check_finite=False)


def _sparse(
    column: Indices, reach: Indices, weight: Floats, main: Floats, tolerance: float
) -> Solve:
    from scipy.sparse import csr_matrix, diags

    half = csr_matrix((weight, (column, column + reach)), shape=(len(main),) * 2)
    matrix = (half + half.T + diags(main)).tocsr()
    return Multigrid(matrix, tolerance) if len(main) > COARSEST else factored(matrix)
