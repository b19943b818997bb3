"""Which triangle lies across each side of another.

Arrays over triangle sides have the shape (3, triangles). Side k runs from corner k to corner
k + 1, and its flat index is k * triangles + triangle.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .arrays import Array, Floats, Indices, Mask, blockwise, digest, mix, mix_floats


def following(values: Array) -> Array:
    """For each side of a (3, triangles) array, the value at the next side."""
    return np.concatenate([values[1:], values[:1]])


def preceding(values: Array) -> Array:
    """For each side of a (3, triangles) array, the value at the side before."""
    return np.concatenate([values[2:], values[:2]])


def next_side(side: Indices, triangles: int) -> Indices:
    """The flat index of the side that follows each given side in its triangle."""
    return side + np.where(side < 2 * triangles, triangles, -2 * triangles)


@dataclass(frozen=True, eq=False)
class Topology:
    """How a mesh is connected, in Blender's terms, and Blender's triangulation of it."""

    corner_vertex: Indices
    corner_edge: Indices
    face_start: Indices  # (faces + 1,)
    edge_vertices: Indices  # (edges, 2)
    triangle_corners: Indices  # (triangles, 3), face by face

    @cached_property
    def key(self) -> str:
        """A digest of the content."""
        return digest(self.corner_vertex, self.corner_edge, self.face_start, self.triangle_corners)

    def connects_like(self, other: "Topology") -> bool:
        """Whether attributes of one fit the other. Triangulations may differ."""
        names = ("corner_vertex", "corner_edge", "face_start", "edge_vertices")
        return all(np.array_equal(getattr(self, name), getattr(other, name)) for name in names)

    @property
    def face_count(self) -> int:
        """The number of faces."""
        return len(self.face_start) - 1

    @property
    def triangle_count(self) -> int:
        """The number of triangles."""
        return len(self.triangle_corners)

    @cached_property
    def corner_face(self) -> Indices:
        """The face of each corner."""
        return np.repeat(np.arange(self.face_count), np.diff(self.face_start))

    def corners_of(self, faces: Mask) -> Mask:
        """(corners,) those of the faces in a (faces,) mask."""
        return np.ones(len(self.corner_vertex), bool) if faces.all() else faces[self.corner_face]

    @cached_property
    def triangle_face(self) -> Indices:
        """The face of each triangle."""
        return np.repeat(np.arange(self.face_count), np.diff(self.face_start) - 2)

    @cached_property
    def side_corner(self) -> Indices:
        """The corner at which each side starts."""
        return np.ascontiguousarray(self.triangle_corners.T, np.intp)

    @cached_property
    def side_vertex(self) -> Indices:
        """The vertex at which each side starts."""
        return blockwise(
            lambda corner: self.corner_vertex.take(corner).astype(np.intp), self.side_corner
        )

    @cached_property
    def next_corner(self) -> Indices:
        """The corner that follows each in its face."""
        after = np.arange(1, len(self.corner_vertex) + 1)
        after[self.face_start[1:] - 1] = self.face_start[:-1]
        return after

    @cached_property
    def side_edge(self) -> Indices:
        """The edge along each side, or -1 for a diagonal inside a face."""

        def edges(corner: Indices) -> Indices:
            along = self.next_corner[corner] == following(corner)
            return np.where(along, self.corner_edge[corner], -1).astype(np.intp)

        return blockwise(edges, self.side_corner)

    @cached_property
    def corner_twin(self) -> Indices:
        """For each corner, the one whose edge runs back along its own, or -1.

        An edge joins two faces only if it has no third and they agree on their winding.
        """
        return paired(self.corner_edge, self.corner_vertex < self.corner_vertex[self.next_corner])


def welded_twin(topology: Topology, position: Floats) -> Indices:
    """`Topology.corner_twin`, also across open edges that lie exactly on each other.

    Importers split vertices at UV and normal seams; this joins them without touching the mesh.
    `position` is (vertices, 3).
    """
    twin, vertex = topology.corner_twin, topology.corner_vertex
    loose = np.flatnonzero(twin < 0)
    start = mix_floats(position[vertex[loose]].T)
    end = mix_floats(position[vertex[topology.next_corner[loose]]].T)
    _, place = np.unique(mix(start) + mix(end), return_inverse=True)
    partner = paired(place, start < end)
    # A face with a collapsed edge may lie against itself, but no cut could ever part it again.
    face = topology.corner_face[loose]
    joined = (partner >= 0) & (face != face[partner])
    if not joined.any():
        return twin
    twin = twin.copy()
    twin[loose[joined]] = loose[partner[joined]]
    return twin


def side_twin(topology: Topology, corner_twin: Indices) -> Indices:
    """The side that runs back along each side, or -1, from the same for corners."""
    start, inside = topology.side_corner.ravel(), topology.side_edge.ravel() < 0
    along, diagonal = np.flatnonzero(~inside), np.flatnonzero(inside)
    corner_side = np.full(len(corner_twin) + 1, -1)
    corner_side[start[along]] = along
    twin = corner_side[corner_twin][start]

    # A quad has one diagonal, so only those of larger faces need sorting to find their pairs.
    tail, head = start[diagonal], start[next_side(diagonal, len(start) // 3)]
    line = topology.corner_face[tail]
    shared = np.flatnonzero((np.diff(topology.face_start) > 4)[line])
    ends = np.sort([tail[shared], head[shared]], axis=0)
    _, rank = np.unique(ends[0] * len(corner_twin) + ends[1], return_inverse=True)
    line[shared] = topology.face_count + rank
    twin[diagonal] = np.append(diagonal, -1)[paired(line, tail < head)]
    return twin.reshape(3, -1)


def paired(edge: Indices, forward: Array) -> Indices:
    """Pair up the sides of each edge that has exactly one running each way."""
    slot = 2 * edge.astype(np.intp, copy=False) + forward
    alone = np.bincount(slot, minlength=2 * int(edge.max(initial=0)) + 2) == 1
    side = np.empty(len(alone), np.intp)
    side[slot] = np.arange(len(slot))
    side[np.repeat(~(alone[::2] & alone[1::2]), 2)] = -1
    slot ^= 1
    return side[slot]
