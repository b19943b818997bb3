"""Values over a mesh's vertices and their neighbors.
Vertices that an importer split count as one."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from .arrays import TINY, Floats, Indices, cross3, dot3, group_first, mix, mix_floats, unit3
from .geometry import Geometry
from .graph import adjacency, components, shortest_paths
from .topology import next_side


@dataclass(frozen=True, eq=False)
class Neighbors:
    """The edges of a geometry as a graph."""

    geometry: Geometry

    @cached_property
    def place(self) -> Indices:
        """For each vertex, the first of those that it is joined with along open edges."""
        topology, position = self.geometry.topology, self.geometry.position
        users = np.bincount(topology.corner_edge, minlength=len(topology.edge_vertices))
        ends = topology.edge_vertices.compress(users == 1, axis=0).T
        spot = mix_floats(position[ends.ravel()].T).reshape(2, -1)
        _, line, copies = np.unique(
            mix(spot[0]) + mix(spot[1]), return_inverse=True, return_counts=True
        )
        joined = copies[line] > 1
        vertex = ends[:, joined].ravel()
        spots, label = np.unique(spot[:, joined].ravel(), return_inverse=True)
        place = np.arange(len(position))
        place[vertex] = vertex[group_first(label, len(spots))][label]
        return place

    @cached_property
    def links(self) -> Indices:
        """(2, edges) the places that edges join, each pair once."""
        ends = np.ascontiguousarray(self.geometry.topology.edge_vertices.T)
        links = self.place[ends]
        if np.array_equal(links, ends):
            return links
        count = len(self.place)
        return np.stack(np.divmod(np.unique(links.min(axis=0) * count + links.max(axis=0)), count))

    @cached_property
    def parts(self) -> tuple[Indices, int]:
        """The loose part of each vertex, and their number."""
        count = len(self.place)
        tail, head = np.hstack([self.links, [np.arange(count), self.place]])
        return components(tail, head, count)

    @cached_property
    def _averaging(self) -> Any:
        count = len(self.place)
        tail, head = np.hstack([self.links, self.links[::-1]])
        return adjacency(tail, head, count, 1 / np.bincount(tail, minlength=count)[tail])

    def blurred(self, values: Floats, steps: int) -> Floats:
        """(vertices,) values, each moved halfway to the mean of its neighbors `steps` times."""
        count = len(values)
        values = np.bincount(self.place, values, count) / np.bincount(
            self.place, minlength=count
        ).clip(1)
        lonely = np.diff(self._averaging.indptr) == 0
        own = np.where(lonely, 1, 0.5)
        for _ in range(steps):
            values = own * values + 0.5 * (self._averaging @ values)
        return values[self.place]

    def curvature(self) -> Floats:
        """(vertices,) one over the radius of the sphere that fits best; negative in hollows."""
        geometry, count = self.geometry, len(self.place)
        corners = self.place[geometry.topology.side_vertex].ravel()
        normal = unit3(
            np.stack(
                [np.bincount(corners, np.tile(row, 3), count) for row in geometry.triangle_normal]
            )
        )
        tail, head = self.links
        edge = geometry.point.take(head, axis=1) - geometry.point.take(tail, axis=1)
        squared = dot3(edge, edge)
        rise = np.bincount(head, dot3(edge, normal.take(head, axis=1)), count)
        rise -= np.bincount(tail, dot3(edge, normal.take(tail, axis=1)), count)
        span = np.bincount(head, squared, count) + np.bincount(tail, squared, count)
        return (2 * rise / (span + TINY))[self.place]

    def distance_from(self, sources: Indices) -> Floats:
        """(vertices,) meters along the surface; infinite on parts without a source.

        Paths follow edges and cut straight across pairs of triangles, so they are a little long.
        """
        point, twin = self.geometry.point, self.geometry.twin.ravel()
        vertex, triangles = self.geometry.topology.side_vertex.ravel(), len(twin) // 3
        side = np.flatnonzero(twin > np.arange(len(twin)))
        start, end = vertex[side], vertex[next_side(side, triangles)]
        tips = [
            vertex[next_side(next_side(each, triangles), triangles)] for each in (side, twin[side])
        ]
        hinge = point[:, end] - point[:, start]
        axis, length = unit3(hinge), np.sqrt(dot3(hinge, hinge))
        arms = [point[:, tip] - point[:, start] for tip in tips]
        along = [dot3(arm, axis) for arm in arms]
        away = [np.linalg.norm(cross3(arm, axis), axis=0) for arm in arms]
        crossing = along[0] + (along[1] - along[0]) * away[0] / (away[0] + away[1] + TINY)
        straight = (crossing >= 0) & (crossing <= length)

        edges = np.hstack([self.links, self.place[np.stack([start, end])]])
        links = np.hstack([edges, self.place[np.stack(tips)[:, straight]]])
        lengths = np.r_[
            np.linalg.norm(point[:, edges[0]] - point[:, edges[1]], axis=0),
            np.hypot(along[0] - along[1], away[0] + away[1])[straight],
        ]
        tail, head = np.hstack([links, links[::-1]])
        roots = np.unique(self.place[sources])
        return shortest_paths(tail, head, np.tile(lengths, 2), len(self.place), roots).distance[
            self.place
        ]
