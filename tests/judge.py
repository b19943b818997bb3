"""Judges layouts with shapely, sharing no code with the add-on."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import shapely
from scipy.sparse import coo_matrix
from scipy.sparse.csgraph import connected_components


@dataclass
class Judged:
    xyz: np.ndarray  # (triangles, 3, 3) in meters
    uv: np.ndarray  # (triangles, 3, 2)

    def __post_init__(self):
        self.xyz, self.uv = self.xyz.astype(float), self.uv.astype(float)

    def __getitem__(self, triangles):
        return Judged(self.xyz[triangles], self.uv[triangles])

    @cached_property
    def normal(self):
        return np.cross(self.xyz[:, 1] - self.xyz[:, 0], self.xyz[:, 2] - self.xyz[:, 0])

    @cached_property
    def area(self):
        return np.linalg.norm(self.normal, axis=1) / 2

    @cached_property
    def uv_area(self):
        a, b = self.uv[:, 1] - self.uv[:, 0], self.uv[:, 2] - self.uv[:, 0]
        return (a[:, 0] * b[:, 1] - a[:, 1] * b[:, 0]) / 2

    @cached_property
    def resolved(self):
        """Triangles thick enough for float32 UVs to give them a winding."""
        longest = np.linalg.norm(self.xyz - np.roll(self.xyz, 1, axis=1), axis=2).max(axis=1)
        step = 1e-6 * max(1, np.abs(self.uv).max())
        return 2 * self.area * self.density((1, 1)) > step * longest

    @cached_property
    def island(self):
        rows = np.concatenate([self.xyz, self.uv], axis=2).reshape(-1, 5) + 0.0
        point = np.unique(rows, axis=0, return_inverse=True)[1].reshape(-1, 3)
        links = (point[:, :2].ravel(), point[:, 1:].ravel())
        graph = coo_matrix((np.ones(len(links[0])), links), shape=(point.max() + 1,) * 2)
        return connected_components(graph, directed=False)[1][point[:, 0]]

    @property
    def islands(self):
        return self.island.max() + 1

    @property
    def coverage(self):
        return np.abs(self.uv_area).sum()

    @property
    def box(self):
        return np.ptp(self.uv.reshape(-1, 2), axis=0)

    def density(self, size=(2048, 2048)):
        return np.sqrt(size[0] * size[1] * self.coverage / self.area.sum())

    def island_densities(self, size=(2048, 2048)):
        return [self[self.island == each].density(size) for each in range(self.islands)]

    def singular_values(self, size=(1, 1)):
        """(triangles, 2) how far each resolved triangle is scaled, relative to the mean."""
        real = self[self.resolved]
        sides = (real.xyz[:, 1:] - real.xyz[:, :1]).transpose(0, 2, 1)
        flat = ((real.uv[:, 1:] - real.uv[:, :1]) * size).transpose(0, 2, 1)
        return np.linalg.svd(flat @ np.linalg.pinv(sides), compute_uv=False) / self.density(size)

    @property
    def stretch(self):
        inverse = (self.singular_values() ** -2.0).mean(axis=1)
        return np.sqrt(np.average(inverse, weights=self.area[self.resolved]))

    def upness(self, direction=(0, 0, 1)):
        """For each triangle, the cosine between a direction and where +V leads on the surface."""
        sides = (self.xyz[:, 1:] - self.xyz[:, :1]).transpose(0, 2, 1)
        along_v = (sides @ np.linalg.inv((self.uv[:, 1:] - self.uv[:, :1]).transpose(0, 2, 1)))[
            ..., 1
        ]
        return along_v @ direction / np.linalg.norm(along_v, axis=1)

    def overlap(self):
        """The area under two triangles or more, as a share of the area covered."""
        triangles = shapely.polygons(self.uv[self.uv_area != 0])
        a, b = shapely.STRtree(triangles).query(triangles)
        a, b = triangles[a[a < b]], triangles[b[a < b]]
        inside = ~shapely.touches(a, b)
        return shapely.area(shapely.intersection(a[inside], b[inside])).sum() / self.coverage

    def gap(self, size=(2048, 2048)):
        """The least distance between two islands, in pixels."""
        order = np.argsort(self.island, kind="stable")
        triangles = shapely.convex_hull(shapely.multipoints(self.uv[order] * size))
        islands = shapely.geometrycollections(triangles, indices=self.island[order])
        tree = shapely.STRtree(islands)
        a, b = tree.query(islands, predicate="dwithin", distance=70)
        return shapely.distance(islands[a[a < b]], islands[b[a < b]]).min(initial=np.inf)

    def border(self, size=(2048, 2048)):
        """The least distance to the edge of the texture, in pixels."""
        return (np.minimum(self.uv, 1 - self.uv) * size).min()

    def assert_valid(self):
        assert np.isfinite(self.uv).all()
        assert self.coverage > 0
        expected = self.area * self.density((1, 1)) ** 2
        assert (self.uv_area > 1e-3 * expected)[self.resolved].all(), "flipped or collapsed"
        assert self.overlap() < 1e-7
