"""Bending finished islands so that pinned corners keep their UVs."""

import numpy as np

from ..arrays import TINY, Mask, Points, group_sum, marked, squared, unit
from ..surface import Surface
from .laplacian import Laplacian
from .metric import Metric
from .overlap import overlapping_pairs
from .refine import refine, soundness

_ROUNDS = 12


def held_by_pins(
    surface: Surface, uv: Points, pinned: Mask, target: Points, default_scale: float
) -> tuple[Points, Mask, float]:
    """Move islands of (3, triangles) world-size corners onto the `pinned` corners' targets.

    Also gives the islands whose pins no valid layout could reach, which come back as they were,
    and the mean scale of the others. An island with a single pin takes that scale.
    """
    wedge, wedges = surface.wedges
    island, count = surface.wedge_island, surface.islands[1]
    metric = Metric.of(surface)
    held = marked(wedge[pinned], wedges)
    points, goal = uv.ravel()[surface.wedge_side], np.zeros(wedges, complex)
    goal[wedge[pinned]] = target[pinned]

    pins = np.bincount(island, held, count)
    points = points - (group_sum(island, points * held, count) / pins)[island]
    center = group_sum(island, goal, count) / pins
    offset = (goal - center[island]) * held
    spread = group_sum(island, squared(points) * held, count)
    factor = group_sum(island, offset * points.conj(), count) / (spread + TINY)
    area = np.bincount(surface.islands[0], metric.area, count)
    sized = (spread > 1e-12 * area) & (np.abs(factor) > 0)
    factor[~sized] = default_scale

    bent = _bent(surface, metric, points, held, offset / factor[island])
    failed = np.isinf(soundness(surface, metric, bent))
    failed[surface.islands[0][overlapping_pairs(surface, metric, bent)[0]]] = True
    scale, measured = default_scale, sized & ~failed
    if measured.any():
        scale = float(np.average(np.abs(factor[measured]), weights=area[measured]))
    factor[~sized] = scale
    placed = np.where(held, goal, bent * factor[island] + center[island])[wedge]
    return np.where(failed[surface.islands[0]], uv, placed), failed, scale


def _bent(surface: Surface, metric: Metric, points: Points, held: Mask, goal: Points) -> Points:
    """As rigid as possible against the free layout, so that pins which agree change nothing."""
    laplacian = Laplacian(surface, metric)
    solver = laplacian.solver(held)
    rest_turn, rest_shear = laplacian.parts(points)
    uv, spin = np.where(held, goal, points), np.ones(surface.size)
    for _ in range(_ROUNDS):
        turn, shear = laplacian.parts(uv)
        uv = uv + solver.solve(laplacian.pull(rest_turn * spin - turn, rest_shear * spin - shear))
        spin = unit(laplacian.similarity(uv) * rest_turn.conj())
    flipped = np.isinf(soundness(surface, metric, uv))[surface.wedge_island]
    return np.where(flipped, refine(surface, metric, uv, held), uv) if flipped.any() else uv
