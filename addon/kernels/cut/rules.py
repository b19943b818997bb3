"""Edges picked by a rule. Edges that an importer split count as one."""

import numpy as np

from ..arrays import Array, Mask, marked
from ..geometry import Geometry
from ..layout import Layout
from ..surface import Surface
from ..topology import Topology


def bent_edges(geometry: Geometry, angle: float) -> Mask:
    """(edges,) those whose faces meet at more than `angle` radians."""
    topology = geometry.topology
    edge = topology.side_edge
    surface = Surface.of(geometry)
    sides = surface.inner_edges
    # An edge of exactly the angle is left alone, whichever way float32 rounded it.
    sides = sides[np.abs(surface.bend_at(sides)) > angle + 1e-4]
    return marked(
        edge.ravel()[np.r_[sides, geometry.twin.ravel()[sides]]], len(topology.edge_vertices)
    )


def border_edges(geometry: Geometry, face_value: Array) -> Mask:
    """(edges,) those between faces of different value."""
    topology, twin = geometry.topology, geometry.corner_twin
    value = face_value[topology.corner_face]
    differs = (twin >= 0) & (value != value[twin])
    return marked(topology.corner_edge[differs], len(topology.edge_vertices))


def uv_border_edges(layout: Layout, rims: bool = False) -> Mask:
    """(edges,) those whose faces part in the map and, with `rims`, those that have just one."""
    topology, twin = layout.geometry.topology, layout.geometry.corner_twin
    # Each of an edge's two corners looks at one of its ends.
    parted = layout.wedge != layout.wedge[topology.next_corner[twin]]
    parted = np.where(twin < 0, rims, parted | parted[twin])
    return marked(topology.corner_edge[parted], len(topology.edge_vertices))


def edges_around(topology: Topology, faces: Mask) -> Mask:
    """(edges,) those of some faces."""
    return marked(topology.corner_edge[topology.corners_of(faces)], len(topology.edge_vertices))
