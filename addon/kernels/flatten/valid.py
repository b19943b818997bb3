"""Flattening that cannot fail: check every island, refine those at fault, and cut the rest."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import count as attempts
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Indices, Mask, Points, group_first, marked, order_by, spread
from ..cut.charts import chart_cuts
from ..cut.handles import closed_islands, needs_opening, opening_cuts
from ..cut.split import far_ends, split_cuts
from ..surface import Surface
from .metric import Metric
from .overlap import crossing_sides, ease_seams, wound_twice
from .polygon import convex_faces
from .refine import refine
from .relax import relax
from .straighten import grid_lengths

DEFAULT_STRETCH = 0.012  # the allowance for cuts that the user did not ask for
_CRUSHED = 0.03  # of its area: a triangle with less has as good as collapsed
_WORTH_REFINING = 1.04
_SMOOTH_ATTEMPTS = 6  # smoothing can undo a tiny cut, so later attempts go without


@dataclass(frozen=True)
class Flattening:
    """What the user wants of a layout."""

    keep_areas: bool = True
    straighten: bool = False
    most_stretch: float = 1.5  # an island with more is cut


class Flat(NamedTuple):
    """A valid layout at world size, with every island in a plane of its own."""

    uv: Points  # (3, triangles)
    border: Mask  # (3, triangles)
    leader: Indices  # (triangles,) the salt of the first triangle of each one's island


def flatten(surface: Surface, wanted: Flattening) -> Flat:
    """Lay a surface flat without flipped, collapsed or overlapping triangles."""
    size = surface.size
    flat = Flat(np.zeros((3, size), complex), np.zeros((3, size), bool), np.zeros(size, np.intp))
    todo = np.arange(size)
    surface = _cut_where(surface, closed_islands(surface), _charts)
    for attempt in attempts():
        surface, metric = _opened(surface, wanted)
        uv, stretch = _solved(surface, metric, wanted)
        island, count = surface.islands
        faulty = stretch > wanted.most_stretch
        done = np.flatnonzero(~faulty[island])
        if len(done) == surface.size:
            _separate(surface, metric, uv, todo, flat)
            break
        if len(done):
            kept = uv[~faulty[surface.wedge_island]]
            _separate(surface.subset(done), metric.subset(done), kept, todo[done], flat)
        again = np.flatnonzero(faulty[island])
        corners, todo = uv[surface.wedges[0][:, again]], todo[again]
        surface = _divided(surface.subset(again), corners, stretch[faulty], attempt)
    return flat


def soundness(surface: Surface, metric: Metric, uv: Points) -> Floats:
    """(islands,) the stretch of (wedges,) points; infinite for flips, collapses and windings."""
    island, count = surface.islands
    corners = uv[surface.wedges[0]]
    crushed = marked(island[~(metric.area_ratio(corners) > _CRUSHED)], count)
    return np.where(
        crushed | wound_twice(surface, uv), np.inf, metric.stretch(corners, island, count)
    )


def _charts(surface: Surface) -> Mask:
    return chart_cuts(surface, DEFAULT_STRETCH)


def _cut_where(surface: Surface, islands: Mask, cutter: Callable[[Surface], Mask]) -> Surface:
    """Cut only the marked islands."""
    chosen = np.flatnonzero(islands[surface.islands[0]])
    if not len(chosen):
        return surface
    cuts = np.zeros((3, surface.size), bool)
    cuts[:, chosen] = cutter(surface.subset(chosen))
    return surface.cut(cuts)


def _opened(surface: Surface, wanted: Flattening) -> tuple[Surface, Metric]:
    # Only a shell too degenerate for charts is still closed here. One face makes the opening.
    surface = _cut_where(surface, closed_islands(surface), _first_faces)
    metric = Metric.of(surface)
    surface = _cut_where(surface, needs_opening(surface, metric), opening_cuts)
    return surface, Metric.of(surface, grid_lengths(surface)) if wanted.straighten else metric


def _first_faces(surface: Surface) -> Mask:
    face, count = surface.faces
    return np.tile(marked(face[group_first(*surface.islands)], count)[face], (3, 1))


def _solved(surface: Surface, metric: Metric, wanted: Flattening) -> tuple[Points, Floats]:
    """The best points found for every wedge, and each island's `soundness`."""
    island, _ = surface.islands
    uv = relax(surface, metric, wanted.keep_areas)
    stretch = soundness(surface, metric, uv)
    poor = stretch > (_WORTH_REFINING if wanted.keep_areas else np.finfo(float).max)
    if poor.any():
        chosen, wedges = np.flatnonzero(poor[island]), poor[surface.wedge_island]
        part, part_metric = surface.subset(chosen), metric.subset(chosen)
        # A conformal map seldom flips, so it is the better start where the rigid one did.
        flipped = np.isinf(stretch[poor])[part.wedge_island]
        start = (
            np.where(flipped, relax(part, part_metric, False), uv[wedges])
            if flipped.any()
            else uv[wedges]
        )
        uv[wedges] = refine(part, part_metric, start, np.zeros(len(start), bool))
        stretch[poor] = soundness(part, part_metric, uv[wedges])
    # A single face cannot be cut, and unfolding it is exact.
    stretch[_face_counts(surface) == 1] = 1
    return uv, stretch


def _divided(surface: Surface, corners: Points, stretch: Floats, attempt: int) -> Surface:
    """Cut islands that stretch too much: far gone ones into charts, the others in two."""
    if attempt == 0:
        charted = _cut_where(surface, stretch > 1.2, _charts)
    else:
        charted = surface
    island, count = surface.islands
    untouched = ~marked(island[(charted.twin != surface.twin).any(axis=0)], count)
    halves = split_cuts(surface, far_ends(surface, corners), attempt < _SMOOTH_ATTEMPTS)
    return charted.cut(halves & untouched[island])


def _separate(surface: Surface, metric: Metric, uv: Points, todo: Indices, flat: Flat) -> None:
    """Write sound islands into `flat`, cutting those that lie on themselves until none does."""
    for attempt in attempts():
        (island, count), (wedge, _) = surface.islands, surface.wedges
        eased = ease_seams(surface, metric, uv)
        if eased is not uv:
            spoiled = marked(island[metric.area_ratio(eased[wedge]) < _CRUSHED], count)
            uv = np.where(spoiled[surface.wedge_island], uv, eased)
        corners = uv[wedge]
        one, other = (sides % surface.size for sides in crossing_sides(surface, metric, uv))
        faulty = marked(island[one], count)
        lone = faulty & (_face_counts(surface) == 1) if len(one) else faulty
        if lone.any():
            faces = np.flatnonzero(lone[island])
            corners[:, faces] = convex_faces(surface.subset(faces), metric.subset(faces))
        flat.uv[:, todo], flat.border[:, todo] = corners, surface.twin < 0
        flat.leader[todo] = surface.salt[group_first(island, count)][island]

        again = (faulty & ~lone)[island]
        if not again.any():
            return
        picked = _some_of_each(island[one], count, 1 << min(attempt, 20))
        seeds = np.r_[one[picked], other[picked]]
        seeds = (np.cumsum(again) - 1)[seeds[again[seeds]]]
        again = np.flatnonzero(again)
        surface, metric, todo = surface.subset(again), metric.subset(again), todo[again]
        surface = surface.cut(split_cuts(surface, seeds, attempt < _SMOOTH_ATTEMPTS))
        uv = corners[:, again].ravel()[surface.wedge_side]


def _face_counts(surface: Surface) -> Indices:
    """(islands,) how many faces each has; a face has one diagonal fewer than triangles."""
    island, count = surface.islands
    return np.bincount(island, 2 - surface.diagonal.sum(axis=0), count) // 2


def _some_of_each(group: Indices, count: int, most: int) -> Indices:
    """Up to `most` members of each group, evenly spaced."""
    members = np.bincount(group, minlength=count)
    owner, rank = spread(members)
    stride = -(-members // most)
    return order_by(group, count)[rank % stride[owner] == 0]
