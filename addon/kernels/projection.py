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
    cross3,
    dot3,
    group_max,
    group_sum,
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


class Faces(NamedTuple):
    """A mesh in the space that it is projected in."""

    topology: Topology
    corner: Floats  # (3, corners) positions
    normal: Floats  # (3, faces) of length one

    def turned(self, view: Floats) -> "Faces":
        """With X to the right of a view, Y up and Z to its viewer."""
        return Faces(self.topology, view @ self.corner, view @ self.normal)


def box(faces: Faces) -> Points:
    """Each face as seen from the side of a box that it faces most, upright and not mirrored."""
    # Ties go the same way everywhere, so that a bevel at 45 degrees does not flicker.
    axis = (np.abs(faces.normal) + np.array([[0], [1e-4], [2e-4]])).argmax(axis=0)
    side = np.where(np.take_along_axis(faces.normal, axis[None], 0)[0] < 0, -1, 1)
    face, (x, y, z) = faces.topology.corner_face, faces.corner
    axis, side = axis[face], side[face]
    return as_points(side * np.choose(axis, (y, -x, x)), np.where(axis == 2, y, z))


def planar(faces: Faces) -> Points:
    """As seen down Z."""
    return as_points(*faces.corner[:2])


def wrapped(faces: Faces, chosen: Mask, sphere: bool) -> tuple[Points, Mask, float]:
    """Around the Z axis through the middle of the chosen faces.

    Also gives the (corners,) caps, which are laid flat since they would smear, and the radius.
    """
    face, count = faces.topology.corner_face, faces.topology.face_count
    inside = faces.corner[:, chosen[face]]
    x, y, z = faces.corner - (inside.min(axis=1) + inside.max(axis=1))[:, None] / 2
    around = as_points(x, y)
    distance = np.abs(around)
    on_axis = distance <= 1e-6 * np.ptp(inside, axis=1).max()
    heading = np.where(on_axis, 0, unit(around))
    middle = unit(group_sum(face, heading, count))
    # Angles count from their face's, so no face spans the wrap, and a pole takes its face's.
    offset = np.where(on_axis, 0, np.angle(heading * middle.conj()[face]))
    cap = group_max(face, np.abs(offset), count) > np.pi / 2 - 1e-3
    cap |= not sphere and np.abs(faces.normal[2]) > 0.9
    sides = (chosen & ~cap)[face]
    reach = np.hypot(distance, z) if sphere else distance
    radius = float(reach[sides if sides.any() else chosen[face]].mean())

    angle = np.angle(middle * 1j)[face] + offset  # The wrap is at the back.
    outwards = (middle.conj() * as_points(*faces.normal[:2])).real
    if sphere:
        outwards = outwards * group_sum(face, distance, count) + faces.normal[2] * group_sum(
            face, z, count
        )
    side = as_points(
        np.where(outwards < 0, -radius, radius)[face] * angle,
        radius * np.arctan2(z, distance) if sphere else z,
    )
    top = as_points(np.where(faces.normal[2] < 0, -1, 1)[face] * x, y)
    return np.where(cap[face], top, side), cap[face], radius


def upright_axes(normal: Floats) -> tuple[Floats, Floats]:
    """(3, n) right and up for someone who looks at surfaces. Up is +Z or, on floors, +Y."""
    floor = np.hypot(*normal[:2]) < LEVEL
    right = unit3(cross3(np.stack([0 * floor, 1.0 * floor, 1.0 * ~floor]), normal))
    return right, cross3(normal, right)


def cells(faces: Faces) -> Points:
    """Each face upright across the unit square. A quad's corners go to its corners."""
    topology, face = faces.topology, faces.topology.corner_face
    first, sides = topology.face_start[:-1], np.diff(topology.face_start)
    offset = faces.corner - faces.corner.take(first[face], axis=1)
    seen = [dot3(offset, axis.take(face, axis=1)) for axis in upright_axes(faces.normal)]
    lows = [np.minimum.reduceat(each, first) for each in seen]
    spans = [np.maximum.reduceat(each, first) - low for each, low in zip(seen, lows, strict=True)]
    points = as_points(
        *(
            (each - low[face]) / (span + TINY)[face]
            for each, low, span in zip(seen, lows, spans, strict=True)
        )
    )
    corners: Indices = first[sides == 4] + np.arange(4)[:, None]
    square = np.array([-1 - 1j, 1 - 1j, 1 + 1j, -1 + 1j])[:, None] / 2
    fit = ((points[corners] - (0.5 + 0.5j)) * square.conj()).sum(axis=0)
    quarters = np.floor(np.angle(fit) / (np.pi / 2) + 0.501).astype(np.intp)
    points[corners] = 0.5 + 0.5j + square[(np.arange(4)[:, None] + quarters) % 4, 0]
    return points
