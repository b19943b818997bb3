"""Projecting faces onto planes, cylinders and spheres. UVs are complex numbers, in meters."""

from typing import NamedTuple

import numpy as np

from .arrays import (
    TINY,
    Floats,
    Indices,
    Mask,
    Points,
    as_points,
    blockwise,
    cross3,
    dot3,
    marked,
    unit,
    unit3,
)
from .topology import Topology

# For each axis, the rows are right and up as a plane is seen along it, and the way to the viewer.
VIEWS = {
    "x": np.array([(0.0, 1, 0), (0, 0, 1), (1, 0, 0)]),
    "y": np.array([(1.0, 0, 0), (0, 0, 1), (0, -1, 0)]),
    "z": np.eye(3),
}
LEVEL = 0.05  # what climbs less than this along a direction is a floor to it
_SQUARE = np.tile([0, 1, 1 + 1j, 1j], 2)


class Faces(NamedTuple):
    """A mesh in the space that it is projected in."""

    topology: Topology
    point: Floats  # (3, vertices)
    normal: Floats  # (3, faces) of length one

    def turned(self, view: Floats) -> "Faces":
        """With X to the right of a view, Y up and Z to its viewer."""
        return Faces(self.topology, view @ self.point, view @ self.normal)


def box(faces: Faces) -> Points:
    """Each face as seen from the side of a box that it faces most, upright and not mirrored."""
    # Ties go the same way everywhere, so that a bevel at 45 degrees does not flicker.
    x, y, z = np.abs(faces.normal) + np.array([[0], [1e-4], [2e-4]])
    top = z > np.maximum(x, y)
    front = ~top & (y > x)
    facing = np.where(top, faces.normal[2], np.where(front, faces.normal[1], faces.normal[0]))
    sign = np.where((facing < 0) != front, -1.0, 1.0)
    # Where each face's two axes begin among the coordinates.
    vertices, coordinate = faces.point.shape[1], faces.point.ravel()
    right, up = ~(top | front) * vertices, (2 - top) * vertices

    def seen(face: Indices, vertex: Indices) -> Points:
        return as_points(
            sign[face] * coordinate[right[face] + vertex], coordinate[up[face] + vertex]
        )

    return blockwise(seen, faces.topology.corner_face, faces.topology.corner_vertex)


def planar(faces: Faces) -> Points:
    """As seen down Z."""
    return as_points(*faces.point[:2])[faces.topology.corner_vertex]


def wrapped(faces: Faces, chosen: Mask, sphere: bool) -> tuple[Points, Mask, float]:
    """Around the Z axis through the middle of the chosen faces.

    Also gives the (corners,) caps, which are laid flat since they would smear, and the radius.
    """
    topology, face = faces.topology, faces.topology.corner_face
    vertex, count = topology.corner_vertex.astype(np.intp), faces.point.shape[1]
    used = marked(vertex[topology.corners_of(chosen)], count)
    inside = faces.point.compress(used, axis=1)
    x, y, z = faces.point - (inside.min(axis=1) + inside.max(axis=1))[:, None] / 2
    distance = np.sqrt(x**2 + y**2)
    off_axis = distance > 1e-6 * np.ptp(inside, axis=1).max()

    def over_faces(per_vertex: Floats) -> Floats:
        return np.bincount(face, per_vertex[vertex])

    middle = unit(as_points(*(over_faces(off_axis * each / (distance + TINY)) for each in (x, y))))
    # The wrap is at the back.
    longitude, own = np.arctan2(x, -y), np.arctan2(middle.real, -middle.imag)

    def offsets(face: Indices, vertex: Indices) -> Floats:
        """From its face's longitude, so that no face spans the wrap. A pole has none."""
        turn = longitude[vertex] - own[face]
        return (turn - 2 * np.pi * np.rint(turn / (2 * np.pi))) * off_axis[vertex]

    offset = blockwise(offsets, face, vertex)
    cap = marked(face[np.abs(offset) > np.pi / 2 - 1e-3], topology.face_count)
    cap |= not sphere and np.abs(faces.normal[2]) > 0.9
    sides = chosen & ~cap
    reach = np.sqrt(distance**2 + z**2) if sphere else distance
    radius = float(reach[vertex].mean(where=topology.corners_of(sides if sides.any() else chosen)))

    outwards = middle.real * faces.normal[0] + middle.imag * faces.normal[1]
    if sphere:
        outwards = outwards * over_faces(distance) + faces.normal[2] * over_faces(z)
    around = np.where(outwards < 0, -radius, radius)
    height = radius * np.arctan2(z, distance) if sphere else z
    points = blockwise(
        lambda face, vertex, offset: as_points(around[face] * (own[face] + offset), height[vertex]),
        face,
        vertex,
        offset,
    )
    flat = cap[face]
    mirrored = faces.normal[2][face[flat]] < 0
    points[flat] = as_points(np.where(mirrored, -1, 1) * x[vertex[flat]], y[vertex[flat]])
    return points, flat, radius


def upright_axes(normal: Floats) -> tuple[Floats, Floats]:
    """(3, n) right and up for someone who looks at surfaces. Up is +Z or, on floors, +Y."""
    floor = normal[0] ** 2 + normal[1] ** 2 < LEVEL**2
    right = unit3(cross3(np.stack([0 * floor, 1.0 * floor, 1.0 * ~floor]), normal))
    return right, cross3(normal, right)


def cells(faces: Faces) -> Points:
    """Each face upright across the unit square. A quad's corners go to its corners."""
    topology = faces.topology
    first, sides = topology.face_start[:-1], np.diff(topology.face_start)

    def fitted(corner: Indices, normal: Floats) -> Points:
        """For the (sides, n) corners of faces that have equally many."""
        offset = faces.point.take(topology.corner_vertex[corner], axis=1)
        offset -= offset[:, :1].copy()
        seen = [dot3(offset, axis[:, None]) for axis in upright_axes(normal)]
        x, y = ((each - each.min(axis=0)) / (np.ptp(each, axis=0) + TINY) for each in seen)
        if len(corner) != 4:
            return as_points(x, y)
        # The turn that best takes the square's corners, from the lower left, onto these.
        rising, falling = as_points(x[2:] - x[:2], y[2:] - y[:2])
        fit = rising * (1 - 1j) + falling * (-1 - 1j)
        quarters = np.floor(np.angle(fit) / (np.pi / 2) + 0.501).astype(np.intp)
        return _SQUARE[np.arange(4)[:, None] + (quarters & 3)]

    points = np.empty(len(topology.corner_vertex), complex)
    for count in np.flatnonzero(np.bincount(sides)):
        alike = np.flatnonzero(sides == count)
        corners = first[alike] + np.arange(count)[:, None]
        points[corners] = blockwise(fitted, corners, faces.normal.take(alike, axis=1))
    return points
