"""Flat coordinates for every wedge: unfolded where that is exact, solved for elsewhere."""

import numpy as np

from ..arrays import Floats, Mask, Points, group_sum, marked, squared, unit
from ..surface import Surface
from ..topology import following
from .laplacian import Laplacian
from .metric import Metric
from .unfold import Unfolding

_FLAT = 1e-5  # radians of curvature at a vertex, or strain, that count as none
_MOMENTUM = (0.0, 0.4, 0.6)  # one ARAP iteration each


def relax(surface: Surface, metric: Metric, keep_areas: bool) -> Points:
    """(wedges,) points at world size. Islands must have a border; they may overlap themselves."""
    wedge, count = surface.wedges
    island, islands = surface.islands
    uv = np.zeros(count, complex)
    curved = marked(surface.wedge_island[np.abs(curvature(surface, metric)) > _FLAT], islands)

    if not curved.all():
        flat, part = surface.of_islands(~curved)
        part_metric, flat_wedge = metric.subset(flat), wedge.take(flat, axis=1)
        uv[flat_wedge] = corners = Unfolding(part, part_metric).corners()
        # Around a hole the two ways of unfolding can disagree, though no vertex is curved.
        torn = squared(uv[flat_wedge] - corners) > (_FLAT * part_metric.length) ** 2
        curved[island[flat[torn.any(axis=0)]]] = True
    if curved.any():
        bent, part = surface.of_islands(curved)
        uv[curved[surface.wedge_island]] = _solve(part, metric.subset(bent), keep_areas)
    return uv


def curvature(surface: Surface, metric: Metric) -> Floats:
    """(wedges,) the angle that each lacks of a full turn; zero on borders."""
    wedge, count = surface.wedges
    defect = 2 * np.pi - np.bincount(wedge.ravel(), metric.angle.ravel(), count)
    defect[surface.border_wedges[0]] = 0
    return defect


def _solve(surface: Surface, metric: Metric, keep_areas: bool) -> Points:
    laplacian = Laplacian(surface, metric)
    wanted = _conformal_factors(surface, metric, laplacian)
    solver = laplacian.solver(np.zeros(surface.wedges[1], bool))
    if not keep_areas:
        return _at_world_size(surface, metric, solver.solve(laplacian.pull(wanted)))
    # As rigid as possible (Liu and others, 2008), from the conformal map's rotations.
    uv = guess = solver.solve(laplacian.pull(unit(wanted)))
    for momentum in _MOMENTUM:
        before = uv
        uv = solver.solve(laplacian.pull(unit(laplacian.similarity(guess))))
        guess = uv + momentum * (uv - before)
    return _at_world_size(surface, metric, uv)


def _conformal_factors(surface: Surface, metric: Metric, laplacian: Laplacian) -> Points:
    """Each triangle's turn and scale in the conformal map that keeps the border's length.

    That map distorts area least (Springborn and others, 2008). The logarithm of its scale
    solves a Poisson equation, and its turn is the conjugate of that.
    """
    wedge, count = surface.wedges
    on_border: Mask = marked(surface.border_wedges[0], count)
    scale = laplacian.solver(on_border).solve(-curvature(surface, metric))[wedge]
    conjugate = laplacian.edge_weight() * (following(scale) - scale)
    turn = Unfolding(surface, metric).rotations(conjugate)
    return turn * np.exp(scale.mean(axis=0).clip(-8, 8))


def _at_world_size(surface: Surface, metric: Metric, uv: Points) -> Points:
    island, count = surface.islands
    flat = np.abs(metric.area_ratio(uv[surface.wedges[0]])) * metric.area
    area = group_sum(island, metric.area, count)
    ratio = area / (group_sum(island, flat, count) + 1e-30 * area)
    return uv * np.sqrt(ratio)[surface.wedge_island]
