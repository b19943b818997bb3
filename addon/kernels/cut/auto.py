"""Automatic seams for a whole mesh, found once for each kind of part."""

from dataclasses import replace

import numpy as np

from ..arrays import TINY, Floats, Indices, Mask, chance, group_first, inverse, marked, starts
from ..geometry import Geometry
from ..pool import Pooled
from ..reuse import PartCache, Parts
from ..surface import Surface
from .charts import chart_cuts
from .whole import in_one_piece

_SPARED = 2  # times the stretch allowed: a part with less is not worth its first cut
_ALIKE = 3e-4  # between the signatures of copies, which differ by float32 rounding


def auto_seams(
    geometry: Geometry,
    faces: Mask,
    seams: Mask,
    avoid: Floats | None,
    stretch: float,
    cache: PartCache,
) -> Pooled[Mask]:
    """(edges,) the cuts to add to `seams`. `avoid` holds a value from 0 to 1 for each edge."""
    parts = cache.parts(geometry, faces, seams)
    edge = geometry.topology.side_edge.take(parts.triangles, axis=1)
    surface = replace(parts.surface, point=geometry.point)
    if avoid is not None:
        sided = avoid[edge]
        surface = replace(surface, avoid=np.maximum(sided, np.append(sided, 0)[surface.twin]))
    models, model = np.unique(_models(parts, surface), return_inverse=True)
    (cuts,) = yield from cache.results(parts, surface, stretch, _cuts, models)
    source = np.repeat(starts(parts.size[models])[model], parts.size) + surface.salt
    return marked(edge[cuts.take(source, axis=1) & ~surface.diagonal], len(seams))


def _cuts(surface: Surface, stretch: float) -> list[Mask]:
    whole, cuts = in_one_piece(surface, 1 + _SPARED * stretch)
    if not whole.all():
        triangles, rest = surface.of_islands(~whole)
        cuts[:, triangles] = chart_cuts(rest, stretch)
    return [cuts]


def _models(parts: Parts, surface: Surface) -> Indices:
    """For each part, the first that is connected the same way and has the same shape."""
    count = len(parts.size)
    if len(np.unique(parts.shape)) == count:
        return np.arange(count)
    first = starts(parts.size)

    def total(values: Floats) -> Floats:
        return np.add.reduceat(values.sum(axis=0), first)

    length, weight = surface.length, chance(parts.weights) - 0.5
    norm = np.sqrt(total(length**2)) + TINY

    def told_apart(kind: Indices, values: Floats, tolerance: float) -> Indices:
        signature = total(values * weight) / norm
        order = np.lexsort((signature, kind))
        differs = (np.diff(kind[order]) != 0) | (np.diff(signature[order]) > tolerance)
        return np.append(0, np.cumsum(differs))[inverse(order)]

    kind = told_apart(np.unique(parts.shape, return_inverse=True)[1], length, _ALIKE)
    if kind.max() < count - 1:
        bend = surface.bend_at(np.arange(length.size)).reshape(3, -1)
        if surface.avoid is not None:
            bend += surface.avoid
        kind = told_apart(kind, length * np.abs(bend), 10 * _ALIKE)
    return group_first(kind, count)[kind]
