"""Pulling sawtooth seams taut."""

import numpy as np

from ..arrays import Indices, Mask, dot3, group_argmax, group_first, marked
from ..flatten.metric import Metric
from ..flatten.relax import curvature
from ..graph import components, on_paths, shortest_paths
from ..surface import Surface
from .cost import cut_cost

_CORRIDOR = 10.5  # edges that a seam may move to either side
CORNER = 0.6  # radians of curvature that hold a seam at a vertex


def smooth_cuts(surface: Surface, cuts: Mask) -> Mask:
    """Replace each stretch of cut between two anchors by the least visible path near it.

    Anchors are junctions, ends, borders and sharp corners. Every other vertex belongs to the
    nearest stretch, so the paths cannot cross and one search finds them all.
    """
    sides, count = surface.inner_edges, surface.wedges[1]
    tail, head = surface.links(sides)
    is_cut = cuts.ravel()[sides] | cuts.ravel()[surface.twin.ravel()[sides]]
    if not is_cut.any():
        return cuts
    cut = np.flatnonzero(is_cut)
    degree = np.bincount(np.r_[tail[cut], head[cut]], minlength=count)
    fixed = np.abs(curvature(surface, Metric.of(surface))) > CORNER
    fixed |= marked(surface.border_wedges[0], count) | ((degree > 0) & (degree != 2))
    stretch, ends = _anchored_stretches(surface, tail[cut], head[cut], fixed)
    fixed[ends.ravel()] = True
    movable = stretch >= 0
    if not movable.any():
        return cuts

    # Corridors: the free vertices within reach of each stretch.
    owner = np.full(count + 1, -1)
    owner[tail[cut[movable]]] = owner[head[cut[movable]]] = stretch[movable]
    owner[:-1][fixed] = -1
    free = np.flatnonzero(~fixed[tail] & ~fixed[head])
    hop = np.tile(1 + 0.01 * surface.jitter_at(sides[free]), 2)
    both = np.r_[tail[free], head[free]], np.r_[head[free], tail[free]]
    source = shortest_paths(*both, hop, count, np.flatnonzero(owner >= 0), _CORRIDOR).source
    owner = owner[np.maximum(source, -1)]

    # Each stretch gets its own copies of its two anchors, numbered after the wedges.
    corridor = np.maximum(owner[tail], owner[head])

    def node(wedge: Indices) -> Indices:
        copy = np.where(wedge == ends[0, corridor], count + corridor, -1)
        copy = np.where(wedge == ends[1, corridor], count + ends.shape[1] + corridor, copy)
        return np.where(owner[wedge] == corridor, wedge, copy)

    start, end = node(tail), node(head)
    usable = np.flatnonzero((corridor >= 0) & (start >= 0) & (end >= 0))
    start, end = start[usable], end[usable]
    first, last = count + np.arange(ends.size).reshape(2, -1)
    cost = np.tile(cut_cost(surface, sides[usable]), 2)
    forest = shortest_paths(np.r_[start, end], np.r_[end, start], cost, count + ends.size, first)
    reached = on_paths(forest.parent, last)
    taken = (reached[start] & (forest.parent[start] == end)) | (
        reached[end] & (forest.parent[end] == start)
    )
    return surface.mask(sides[np.r_[cut[~movable], usable[taken]]])


def _anchored_stretches(
    surface: Surface, tail: Indices, head: Indices, fixed: Mask
) -> tuple[Indices, Indices]:
    """`_stretches`, with anchors added to loops and hairpins, which would shrink to nothing."""
    fixed = fixed.copy()
    point = surface.point.take(surface.vertex.ravel()[surface.wedge_side], axis=1)
    stretch, ends = _stretches(tail, head, fixed)
    movable = np.flatnonzero(stretch >= 0)
    loops = np.flatnonzero(ends[0] < 0)
    ends[:, loops] = tail[movable[group_first(stretch[movable], ends.shape[1])[loops]]]
    fixed[ends[0]] = True

    member, wedge = np.tile(stretch[movable], 2), np.r_[tail[movable], head[movable]]
    away = point.take(wedge, axis=1) - point.take(ends[0, member], axis=1)
    chord = point.take(ends[1], axis=1) - point.take(ends[0], axis=1)
    distance = np.where(fixed[wedge], 0, dot3(away, away))
    farthest = group_argmax(member, distance, ends.shape[1])
    fixed[wedge[farthest[distance[farthest] >= 2 * dot3(chord, chord)]]] = True
    return _stretches(tail, head, fixed)


def _stretches(tail: Indices, head: Indices, fixed: Mask) -> tuple[Indices, Indices]:
    """The stretch of each cut edge, or -1 between two anchors, and each one's (2, n) anchors."""
    inner = ~fixed[tail] & ~fixed[head]
    chain, _ = components(tail[inner], head[inner], len(fixed))
    movable = ~(fixed[tail] & fixed[head])
    names, member = np.unique(
        chain[np.where(fixed[tail], head, tail)[movable]], return_inverse=True
    )
    stretch = np.full(len(tail), -1)
    stretch[movable] = member
    last = np.flatnonzero(movable & ~inner)
    last = last[np.argsort(stretch[last], kind="stable")]
    ends = np.full((2, len(names)), -1)
    ends[:, stretch[last[::2]]] = np.where(fixed[tail], tail, head)[last].reshape(-1, 2).T
    return stretch, ends
