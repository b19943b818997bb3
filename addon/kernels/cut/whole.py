"""Parts that are best left in one piece: terrain, pipes, or what the user has already cut well."""

import numpy as np

from ..arrays import Mask, marked
from ..flatten.metric import Metric
from ..flatten.overlap import overlapping_pairs
from ..flatten.refine import soundness
from ..flatten.relax import curvature, relax
from ..flatten.slits import eased_slits
from ..surface import Surface
from .handles import closed_islands, needs_opening, opening_cuts
from .smooth import CORNER

_DEEPEST = 2.5 * np.pi  # radians of curvature in all; a hemisphere has two pi


def in_one_piece(surface: Surface, most_stretch: float) -> tuple[Mask, Mask]:
    """The smooth islands that flatten whole, without overlap or too much stretch.

    Also gives the (3, triangles) cuts that open those of them that are tubes.
    """
    metric, count = Metric.of(surface), surface.islands[1]
    defect, cuts = curvature(surface, metric), np.zeros((3, surface.size), bool)
    # At the corner of a box a seam hardly shows, and is better than any stretch.
    chosen = ~marked(surface.wedge_island[np.abs(defect) > CORNER], count)
    chosen &= np.abs(np.bincount(surface.wedge_island, defect, count)) < _DEEPEST
    if not chosen.any():
        return chosen, cuts
    triangles, part = surface.of_islands(chosen)
    metric = metric.subset(triangles)
    opened = part.cut_islands(closed_islands(part) | needs_opening(part, metric), opening_cuts)
    uv = relax(opened, metric, keep_areas=True)
    sound = soundness(opened, metric, uv) < most_stretch
    overlapping, _ = overlapping_pairs(opened, metric, eased_slits(opened, metric, uv))
    sound[part.islands[0][overlapping]] = False
    cuts[:, triangles] = opened.twin != part.twin
    chosen[chosen] = sound
    return chosen, cuts
