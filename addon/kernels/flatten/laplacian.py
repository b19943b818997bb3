"""The cotangent Laplacian over wedges, and the fit of a layout to wanted triangle shapes."""

from functools import cached_property
from typing import Any

import numpy as np

from ..arrays import Floats, Indices, Mask, Points, group_first, marked
from ..graph import narrow_order
from ..surface import Surface
from .metric import Metric
from .solver import FINE, Solver


class Laplacian:
    """The matrices that every flattening of a surface shares."""

    def __init__(self, surface: Surface, metric: Metric) -> None:
        self._surface, self._metric = surface, metric
        twin = surface.twin.ravel()
        self._once = np.flatnonzero(twin < np.arange(len(twin)))
        self._tail, self._head = surface.links(self._once)
        self._roots: Indices = group_first(surface.wedge_island, surface.islands[1])
        self._order = narrow_order(self._tail, self._head, surface.wedge_island, self._roots)

    def edge_weight(self, stiffness: Floats | float = 1.0) -> Floats:
        """(3, triangles) the weight of the edge along each side."""
        weight: Floats = self._metric.weight * stiffness
        return weight + np.append(weight, 0)[self._surface.twin]

    def solver(
        self, held: Mask, stiffness: Floats | float = 1.0, tolerance: float = FINE
    ) -> Solver:
        """A solver with the `held` wedges at zero. An island with none gets one, to stop drift."""
        island, count = self._surface.wedge_island, len(held)
        adrift = ~marked(island[held], len(self._roots))
        free = ~(held | marked(self._roots[adrift], count))
        weight = self.edge_weight(stiffness).ravel()[self._once]
        diagonal = np.bincount(self._tail, weight, count) + np.bincount(self._head, weight, count)
        order = self._order[free[self._order]]
        return Solver(self._tail, self._head, -weight, diagonal, island, order, tolerance)

    def similarity(self, uv: Points) -> Points:
        """Each triangle's turn and scale in a layout, as a complex factor times twice its area."""
        return (self._gradient @ uv.conj()).conj()

    def parts(self, uv: Points) -> tuple[Points, Points]:
        """Each triangle's map as the factors a and b of z -> a z + b conj(z): turn and shear."""
        per_area = 0.5 / self._metric.area
        return self.similarity(uv) * per_area, (self._gradient @ uv) * per_area

    def pull(self, turn: Points, shear: Points | None = None) -> Points:
        """The right-hand side whose solution has `parts` nearest to these."""
        right = self._transposed @ turn
        return right if shear is None else right + (self._transposed @ shear.conj()).conj()

    @cached_property
    def _transposed(self) -> Any:
        return self._gradient.T

    @cached_property
    def _gradient(self) -> Any:
        from scipy.sparse import csr_matrix

        wedge, count = self._surface.wedges
        rows = np.arange(0, wedge.size + 1, 3, dtype=np.int32)
        entries = (self._metric.gradient.T.ravel(), wedge.T.ravel().astype(np.int32), rows)
        return csr_matrix(entries, shape=(len(rows) - 1, count))
