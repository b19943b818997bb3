"""Meshes as (points, faces) lists."""

import numpy as np


def sheet(function, columns, rows, close_u=False, close_v=False):
    """Quads over `function(u, v)` for u and v from 0 to 1."""
    across, up = columns + (not close_u), rows + (not close_v)
    points = [function(i / columns, j / rows) for j in range(up) for i in range(across)]
    corners = ((0, 0), (1, 0), (1, 1), (0, 1))
    faces = [
        [(j + dj) % up * across + (i + di) % across for di, dj in corners]
        for j in range(rows)
        for i in range(columns)
    ]
    return points, faces


def turn(u, radius=1.0):
    return radius * np.cos(2 * np.pi * u), radius * np.sin(2 * np.pi * u)


def tube(sides=8, rows=3, height=4.0):
    return sheet(lambda u, v: (*turn(u), height * v), sides, rows, close_u=True)


def torus(columns=16, rows=8):
    return sheet(
        lambda u, v: (*turn(u, 2 + turn(v, 0.7)[0]), turn(v, 0.7)[1]), columns, rows, True, True
    )


def spiral(turns=2.5, pitch=0.3, columns=40):
    return sheet(lambda u, v: (*turn(u * turns, 2 - v), pitch * turns * u), columns, 2)


def dome(count=12, height=0.6):
    def point(u, v):
        return 2 * u - 1, 2 * v - 1, height * np.sin(np.pi * u) * np.sin(np.pi * v)

    return sheet(point, count, count)


def saddle(count=12, depth=0.6):
    return sheet(
        lambda u, v: (2 * u - 1, 2 * v - 1, depth * (2 * u - 1) * (2 * v - 1)), count, count
    )


def moebius(columns=20):
    def point(u, v):
        out, up = turn(u / 2, v - 0.5)
        return *turn(u, 2 + out), up

    points, faces = sheet(point, columns, 1)
    end = {columns: columns + 1, 2 * columns + 1: 0}
    return points, [[end.get(vertex, vertex) for vertex in face] for face in faces]


def joined(*meshes):
    points, faces = [], []
    for more_points, more_faces in meshes:
        faces += [[vertex + len(points) for vertex in face] for face in more_faces]
        points += list(more_points)
    return points, faces


def moved(mesh, offset, scale=1.0):
    return [tuple(np.multiply(point, scale) + offset) for point in mesh[0]], mesh[1]


def split(mesh):
    """Every face with vertices of its own, as an STL importer may leave it."""
    return joined(*(([mesh[0][vertex] for vertex in face], [range(len(face))]) for face in mesh[1]))


def stars(count, seed):
    """Flat, ragged polygons of many sizes, one above the other."""
    random = np.random.default_rng(seed)
    meshes = []
    for level in range(count):
        sides, size = random.integers(3, 11), random.lognormal(0, 0.7)
        aspect = random.uniform(0.2, 1)
        ring = [turn(k / sides, size * random.uniform(0.4, 1)) for k in range(sides)]
        meshes.append(([(x, y * aspect, level) for x, y in ring], [range(sides)]))
    return joined(*meshes)
