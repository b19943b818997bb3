"""What rays from a surface find: occlusion, thickness, and the ground below."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from .arrays import (
    TINY,
    Floats,
    Indices,
    Mask,
    cross3,
    dot3,
    group_argmax,
    group_means,
    mix_floats,
    renumber,
    unit3,
)
from .geometry import Geometry
from .rays import Hits, parallel_hits

_SAME_SIDE = np.cos(np.radians(20))
_INSET, _LIFT = 0.02, 0.004  # of the way to the faces' centers


class Triangles(NamedTuple):
    """Something for rays to hit."""

    point: Floats  # (3, vertices)
    vertices: Indices  # (3, triangles)

    def joined(self, other: "Triangles") -> "Triangles":
        """Both in one."""
        vertices = np.hstack([self.vertices, other.vertices + self.point.shape[1]])
        return Triangles(np.hstack([self.point, other.point]), vertices)


class Probes(NamedTuple):
    """Where rays start: at each vertex, and once more for each side of a crease through it."""

    point: Floats  # (3, probes)
    normal: Floats
    lift: Floats  # (probes,) how far off the surface is clear of it
    corner_probe: Indices

    @classmethod
    def of(cls, geometry: Geometry, corner_normal: Floats) -> "Probes":
        """From (3, corners) unit normals."""
        topology, vertices = geometry.topology, len(geometry.position)
        vertex = topology.corner_vertex.astype(np.intp)
        smooth = unit3(group_means(vertex, corner_normal, vertices))
        creased = np.flatnonzero(dot3(smooth[:, vertex], corner_normal) < _SAME_SIDE)
        side = mix_floats(np.vstack([vertex[creased], np.round(corner_normal[:, creased] * 4)]))
        label = vertex.copy()
        label[creased] = vertices + np.unique(side, return_inverse=True)[1]
        probe, count = renumber(label, vertices + len(creased))

        corner = geometry.point[:, vertex]
        center = group_means(topology.corner_face, corner, topology.face_count)
        inwards = center[:, topology.corner_face] - corner
        normal = unit3(group_means(probe, corner_normal, count))
        (size,) = group_means(probe, np.sqrt(dot3(inwards, inwards))[None], count)
        # A ray from the very foot of a wall would start inside the wall.
        inset = group_means(probe, inwards, count)
        inset -= normal * dot3(inset, normal)
        lift = np.maximum(_LIFT * size, 2e-6 * np.ptp(geometry.point, axis=1).max())
        return cls(group_means(probe, corner, count) + _INSET * inset, normal, lift, probe)


def openness(probes: Probes, scene: Triangles, reach: float, lines: int) -> Floats:
    """(probes,) the share of the sky, weighted by the cosine, that is clear for `reach`."""
    clear, total = np.zeros((2, len(probes.lift)))
    for _, cosine, distance in _cast(probes, scene, reach, lines, 0):
        total += cosine
        clear += cosine * (distance >= reach)
    return np.where(total > 0, clear / (total + TINY), 1)


def thickness(probes: Probes, scene: Triangles, reach: float, lines: int) -> Floats:
    """(probes,) the mean length of rays in a narrow cone into the surface, up to `reach`."""
    summed, total = np.zeros((2, len(probes.lift)))
    for ray, cosine, distance in _cast(
        probes._replace(normal=-probes.normal), scene, reach, lines, 0.7
    ):
        total[ray] += cosine**12
        summed[ray] += cosine**12 * distance
    return np.where(total > 0, np.minimum(summed / (total + TINY) + probes.lift, reach), reach)


def _cast(
    probes: Probes, scene: Triangles, reach: float, lines: int, least_cosine: float
) -> Iterator[tuple[Indices, Floats, Floats]]:
    """For each of some lines, the probes that face along it, their cosines and their free paths."""
    middle = probes.point.mean(axis=1, keepdims=True)
    start = (probes.point + probes.normal * probes.lift - middle).astype(np.float32)
    point, normal = (scene.point - middle).astype(np.float32), probes.normal.astype(np.float32)
    length = min(reach, 4 * float(max(np.abs(point).max(), np.abs(start).max())) + 1e-9)
    for frame in _frames(lines):
        cosine = dot3(frame[2], normal)
        ray = np.flatnonzero(np.abs(cosine) >= least_cosine)
        if not len(ray):
            continue
        cosine, seen = cosine[ray], _turned(frame, start.take(ray, axis=1))
        # A ray that runs backwards covers the same stretch as one that starts at its far end.
        backwards = cosine < 0
        origin = seen[2].copy()
        seen[2] -= backwards * np.float32(length)
        distance = np.full(len(ray), reach)
        for hits in parallel_hits(seen, length, _turned(frame, point), scene.vertices):
            np.minimum.at(
                distance,
                hits.ray,
                np.abs(seen[2][hits.ray] + hits.depth - origin[hits.ray]).astype(float),
            )
        yield ray, np.abs(cosine), distance


def _frames(count: int) -> Floats:
    """(count, 3, 3) rotations whose last rows lie evenly over a hemisphere, on a Fibonacci
    spiral."""
    height, turn = (np.arange(count) + 0.5) / count, np.arange(count) * np.pi * (3 - 5**0.5) + 0.3
    radius = np.sqrt(1 - height**2)
    along = np.stack([radius * np.cos(turn), radius * np.sin(turn), height])
    across = np.stack([-np.sin(turn), np.cos(turn), 0 * turn])
    return np.stack([across, cross3(along, across), along]).transpose(2, 0, 1).astype(np.float32)


def _turned(frame: Floats, points: Floats) -> Floats:
    return np.stack([dot3(row, points) for row in frame])


def ground_below(points: Floats, ground: Triangles) -> tuple[Indices, Floats]:
    """For (3, n) points, the triangle below each and the (3, n) shares of its corners.

    A point under the ground takes the surface above it, and one beside it the nearest corner.
    """
    count = points.shape[1]
    triangle, shares = np.full(count, -1), np.zeros((3, count))
    floor, reach = ground.point[2].min() - 1, np.ptp(ground.point[2]) + 2
    start = np.vstack([points[:2], np.full(count, floor)])
    if batches := list(parallel_hits(start, reach, ground.point, ground.vertices)):
        hits = Hits(*map(np.concatenate, zip(*batches, strict=True)))
        a, b, c = (ground.point[:, corner[hits.triangle]] for corner in ground.vertices)
        drop = (points[2][hits.ray] - floor).clip(0, reach) - hits.depth
        above: Mask = drop < -1e-4
        underside = cross3(b - a, c - a)[2] < 0
        best = group_argmax(hits.ray, -np.abs(drop) - reach * (above + 2 * underside), count)
        met = np.flatnonzero(best >= 0)
        second, third = hits.second[best[met]], hits.third[best[met]]
        triangle[met], shares[:, met] = (
            hits.triangle[best[met]],
            (1 - second - third, second, third),
        )
    if len(beside := np.flatnonzero(triangle < 0)):
        from scipy.spatial import KDTree

        used, side = np.unique(ground.vertices, return_index=True)
        _, nearest = KDTree(ground.point[:2, used].T).query(points[:2, beside].T)
        corner, triangle[beside] = np.divmod(side[nearest], ground.vertices.shape[1])
        shares[corner, beside] = 1
    return triangle, shares
