"""Rolling triangles out onto the plane along a spanning tree. Exact where nothing is curved."""

import numpy as np

from ..arrays import Floats, Points, group_first
from ..graph import breadth_first, path_sums, regular_adjacency
from ..surface import Surface
from ..topology import following
from .metric import Metric


class Unfolding:
    """A breadth-first tree over the triangles of every island."""

    def __init__(self, surface: Surface, metric: Metric) -> None:
        self._metric = metric
        own = np.arange(surface.size)
        roots = group_first(*surface.islands)
        _, self._parent = breadth_first(regular_adjacency(surface.neighbor, roots))
        self._parent[roots] = roots
        self._hangs = self._parent != own
        facing = surface.neighbor == self._parent
        self._side = own + surface.size * np.where(facing[0], 0, np.where(facing[1], 1, 2))
        self._back = surface.twin.ravel()[self._side]

    def rotations(self, extra: Floats | None = None) -> Points:
        """How each triangle is turned; entering it across a side turns it by `extra` more."""
        heading = self._metric.heading.ravel()
        step = heading[self._back] + np.pi - heading[self._side]
        if extra is not None:
            step += extra.ravel()[self._side]
        return np.exp(1j * path_sums(self._parent, step * self._hangs))

    def corners(self) -> Points:
        """(3, triangles) corners of rigid triangles, which part wherever the surface is curved."""
        corner = self._metric.corner * self.rotations()
        step = following(corner).ravel()[self._back] - corner.ravel()[self._side]
        return corner + path_sums(self._parent, step * self._hangs)
