"""Cuts that open tubes and handles, which no flattening could spread."""

import numpy as np

from ..arrays import Indices, Mask, group_argmax, group_first, marked
from ..flatten.metric import Metric
from ..graph import on_paths, shortest_paths, spanning_links
from ..surface import Surface
from .cost import cut_cost

_TUBE = 2.4  # radians that a hole's border may lack of a flat hole's full turn


def closed_islands(surface: Surface) -> Mask:
    """(islands,) those without a border."""
    island, count = surface.islands
    return ~marked(island[surface.border % surface.size], count)


def needs_opening(surface: Surface, metric: Metric) -> Mask:
    """(islands,) those with a handle, or with a hole that is the end of a tube."""
    (island, count), (wedge, wedges) = surface.islands, surface.wedges
    loop, loop_island = surface.loops
    loops = np.bincount(loop_island, minlength=count)
    border = np.bincount(loop_island[loop], minlength=count)
    euler = np.bincount(surface.wedge_island) - (np.bincount(island) + border) // 2
    handles = euler + loops < 2
    if loops.max() < 2:
        return handles
    inside = np.bincount(wedge.ravel(), metric.angle.ravel(), wedges)[surface.border_wedges[0]]
    turning = np.bincount(loop, np.pi - inside)
    tube = turning + 2 * np.pi > _TUBE
    tube[group_argmax(loop_island, turning, count)[loops > 0]] = False
    return handles | marked(loop_island[tube], count)


def opening_cuts(surface: Surface) -> Mask:
    """(3, triangles) short cuts that make a disc of every island but a sphere.

    The edges left over by a shortest-path forest from the border and a spanning tree of the
    faces, each traced back to the border (Erickson and Whittlesey, 2005).
    """
    sides = surface.inner_edges
    tail, head = surface.links(sides)
    cost = cut_cost(surface, sides)
    roots = group_first(surface.wedge_island, surface.islands[1])[closed_islands(surface)]
    forest = shortest_paths(
        np.r_[tail, head],
        np.r_[head, tail],
        np.r_[cost, cost],
        surface.wedges[1],
        np.r_[surface.border_wedges[0], roots],
    )
    child: Indices = np.where(forest.parent[tail] == head, tail, head)
    in_forest = forest.parent[child] == tail + head - child
    spare = np.flatnonzero(~in_forest)
    face, faces = surface.faces
    near, far = surface.across(sides[spare])
    arc = (forest.distance[tail] + forest.distance[head] + cost)[spare]
    bridges = spare[~spanning_links(face[near], face[far], -arc, faces)]
    traced = on_paths(forest.parent, np.r_[tail[bridges], head[bridges]])
    return surface.mask(np.r_[sides[bridges], sides[in_forest & traced[child]]])
