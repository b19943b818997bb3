"""Flattening that cannot fail: check every island, mend those at fault, and cut the rest."""

from dataclasses import dataclass
from itertools import count as attempts
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Indices, Mask, Points, group_first, marked, order_by, spread
from ..cut.charts import USUAL_STRETCH, chart_cuts
from ..cut.handles import closed_islands, needs_opening, opening_cuts
from ..cut.split import far_ends, split_cuts
from ..surface import Surface
from .metric import Metric
from .overlap import overlapping_pairs
from .polygon import convex_faces
from .refine import crushed, refine, soundness
from .relax import relax
from .slits import eased_slits, shut_slits
from .straighten import grid_lengths

LEEWAY = 2.5  # charts only estimate their stretch, and are cut again at this multiple
_SHUTTING = 0.03  # the stretch that it is worth to shut a slit rather than cut the island
_WORTH_REFINING = 1.04
_FAR_GONE = 1.2  # an island that stretches more needs charts, not just halving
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
    """Lay a surface flat without flipped, collapsed or overlapping triangles.

    Every round divides the islands that fail, and a single face cannot fail, so this ends.
    """
    size = surface.size
    flat = Flat(np.zeros((3, size), complex), np.zeros((3, size), bool), np.zeros(size, np.intp))
    todo = np.arange(size)
    simple = _cannot_fail(surface)
    if simple.any() and not wanted.straighten:
        done, part = surface.of_islands(simple)
        _write(flat, done, part, relax(part, Metric.of(part), True)[part.wedges[0]])
        if simple.all():
            return flat
        todo, surface = surface.of_islands(~simple)
    closed = closed_islands(surface)
    limit = np.where(
        closed, min(wanted.most_stretch, 1 + LEEWAY * USUAL_STRETCH), wanted.most_stretch
    )
    most = np.empty(size)
    most[todo] = limit[surface.islands[0]]
    surface = surface.cut_islands(closed, _charts)
    for attempt in attempts():
        surface, metric = _opened(surface, wanted)
        uv, stretch = _solved(surface, metric, wanted)
        island, faulty = surface.islands[0], stretch > most[todo[group_first(*surface.islands)]]
        if not faulty.all():
            done, part = surface.of_islands(~faulty)
            _separate(
                part, metric.subset(done), uv[~faulty[surface.wedge_island]], todo[done], flat
            )
        if not faulty.any():
            break
        again = np.flatnonzero(faulty[island])
        corners, todo = uv[surface.wedges[0][:, again]], todo[again]
        surface = _divided(surface.subset(again), corners, stretch[faulty], attempt)
    return flat


def _cannot_fail(surface: Surface) -> Mask:
    """(islands,) single triangles and pairs on one edge, of which game meshes have thousands."""
    island, count = surface.islands
    triangles = np.bincount(island)
    border = np.bincount(island[surface.border % surface.size], minlength=count)
    return (triangles <= 2) & (border == triangles + 2)


def _write(flat: Flat, triangles: Indices, surface: Surface, corners: Points) -> None:
    flat.uv[:, triangles], flat.border[:, triangles] = corners, surface.twin < 0
    flat.leader[triangles] = surface.salt[group_first(*surface.islands)][surface.islands[0]]


def _charts(surface: Surface) -> Mask:
    return chart_cuts(surface, USUAL_STRETCH)


def _opened(surface: Surface, wanted: Flattening) -> tuple[Surface, Metric]:
    # Only a shell too degenerate for charts is still closed here. One face makes the opening.
    surface = surface.cut_islands(closed_islands(surface), _first_faces)
    metric = Metric.of(surface)
    surface = surface.cut_islands(needs_opening(surface, metric), opening_cuts)
    return surface, Metric.of(surface, grid_lengths(surface)) if wanted.straighten else metric


def _first_faces(surface: Surface) -> Mask:
    face, count = surface.faces
    return np.tile(marked(face[group_first(*surface.islands)], count)[face], (3, 1))


def _solved(surface: Surface, metric: Metric, wanted: Flattening) -> tuple[Points, Floats]:
    """The best points found for every wedge, and each island's `soundness`."""
    uv, stretch = _spread(surface, metric, wanted)
    shut, chosen = shut_slits(surface, metric, uv)
    if chosen.any():
        # Solved shut and then parted a little, a slit is still a seam and overlaps nothing.
        triangles, part = surface.of_islands(chosen)
        shut, metric = shut.subset(triangles), metric.subset(triangles)
        mended = _spread(shut, metric, wanted)[0][shut.wedges[0].ravel()[part.wedge_side]]
        mended = eased_slits(part, metric, mended, reopen=np.ones(part.islands[1], bool))
        quality = soundness(part, metric, mended)
        better = quality < np.minimum(stretch[chosen] + _SHUTTING, wanted.most_stretch)
        wedges = np.flatnonzero(chosen[surface.wedge_island])
        uv[wedges] = np.where(better[part.wedge_island], mended, uv[wedges])
        stretch[chosen] = np.where(better, quality, stretch[chosen])
    # A single face cannot be cut, and unfolding it is exact.
    stretch[_face_counts(surface) == 1] = 1
    return uv, stretch


def _spread(surface: Surface, metric: Metric, wanted: Flattening) -> tuple[Points, Floats]:
    """Relax every island, and refine those that need it."""
    uv = relax(surface, metric, wanted.keep_areas)
    stretch = soundness(surface, metric, uv)
    poor = stretch > _WORTH_REFINING if wanted.keep_areas else np.isinf(stretch)
    if poor.any():
        (triangles, part), wedges = surface.of_islands(poor), poor[surface.wedge_island]
        metric, start = metric.subset(triangles), uv[wedges]
        # A conformal map seldom flips, so it is the better start where the rigid one is crumpled.
        crumpled = np.bincount(part.islands[0], crushed(metric, start[part.wedges[0]])) > 3
        if wanted.keep_areas and crumpled.any():
            start = np.where(crumpled[part.wedge_island], relax(part, metric, False), start)
        uv[wedges] = refine(part, metric, start, np.zeros(len(start), bool))
        stretch[poor] = soundness(part, metric, uv[wedges])
    return uv, stretch


def _divided(surface: Surface, corners: Points, stretch: Floats, attempt: int) -> Surface:
    """Cut islands that stretch too much: far gone ones into charts, the others in two."""
    charted = surface.cut_islands((stretch > _FAR_GONE) & (attempt == 0), _charts)
    island, count = surface.islands
    untouched = ~marked(island[(charted.twin != surface.twin).any(axis=0)], count)
    halves = split_cuts(surface, far_ends(surface, corners), attempt < _SMOOTH_ATTEMPTS)
    return charted.cut(halves & untouched[island])


def _separate(surface: Surface, metric: Metric, uv: Points, todo: Indices, flat: Flat) -> None:
    """Write sound islands into `flat`, cutting those that lie on themselves until none does."""
    eased = eased_slits(surface, metric, uv)
    if eased is not uv:
        spoiled = marked(
            surface.islands[0][crushed(metric, eased[surface.wedges[0]])], surface.islands[1]
        )
        uv = np.where(spoiled[surface.wedge_island], uv, eased)
    for attempt in attempts():
        (island, count), corners = surface.islands, uv[surface.wedges[0]]
        one, other = overlapping_pairs(surface, metric, uv)
        faulty = marked(island[one], count)
        lone = faulty & (_face_counts(surface) == 1) if len(one) else faulty
        if lone.any():
            faces, part = surface.of_islands(lone)
            corners[:, faces] = convex_faces(part, metric.subset(faces))
        _write(flat, todo, surface, corners)

        faulty &= ~lone
        if not faulty.any():
            return
        picked = _some_of_each(island[one], count, 1 << min(attempt, 20))
        seeds = np.r_[one[picked], other[picked]]
        again, surface = surface.of_islands(faulty)
        seeds = again.searchsorted(seeds[faulty[island[seeds]]])
        surface = surface.cut(split_cuts(surface, seeds, attempt < _SMOOTH_ATTEMPTS))
        metric, todo, uv = (
            metric.subset(again),
            todo[again],
            corners[:, again].ravel()[surface.wedge_side],
        )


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
