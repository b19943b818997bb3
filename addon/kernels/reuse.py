"""Computing only the parts of a surface that changed since last time."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from .arrays import Array, Hashes, Indices, Mask, mix, mix_floats, order_by, ranges, starts
from .geometry import Geometry
from .pool import Compute, Order, Pooled
from .surface import Surface


@dataclass(frozen=True, eq=False)
class Parts:
    """Some faces of a mesh, cut along some edges, with their triangles part by part."""

    triangles: Indices  # of the mesh
    size: Indices  # (parts,) in triangles
    surface: Surface
    shape: Hashes  # (parts,) of how each is connected
    weights: Hashes  # (3, triangles) odd factors that tie a value to its place in the part

    @classmethod
    def of(cls, geometry: Geometry, faces: Mask, seams: Mask) -> "Parts":
        """From (faces,) and (edges,) masks."""
        topology = geometry.topology
        edge = topology.side_edge
        triangles = np.flatnonzero(faces[topology.triangle_face])
        whole = Surface.of(geometry).cut(seams[edge])
        if len(triangles) < whole.size:
            whole = whole.subset(triangles)
        part, count = whole.islands
        order, size = order_by(part, count), np.bincount(part, minlength=count)
        first = starts(size)
        salt = np.arange(len(order)) - np.repeat(first, size)
        ordered = whole.subset(order)
        surface = Surface(geometry.point, ordered.vertex, ordered.twin, ordered.diagonal, salt)

        table = mix(np.arange(3 * size.max()).reshape(-1, 3).T) | np.uint64(1)
        weights = table.take(salt, axis=1)
        link = np.append(weights, np.uint64(0))[surface.twin] >> np.uint64(29)
        shape = np.add.reduceat(((link + surface.diagonal) * weights).sum(axis=0), first)
        return cls(triangles[order], size, surface, shape + mix(size), weights)

    def hashed(self, per_side: Hashes) -> Hashes:
        """(parts,) a key for each part's connections together with a value on every side."""
        return mix(self.shape) + np.add.reduceat(
            (per_side * self.weights).sum(axis=0), starts(self.size)
        )

    def keys(self, surface: Surface) -> Hashes:
        """(parts,) a key for everything that cutting or flattening a part reads."""
        per_side = mix_floats(surface.point)[surface.vertex]
        if surface.avoid is not None:
            per_side += mix_floats(surface.avoid.reshape(1, -1)).reshape(3, -1)
        return self.hashed(per_side)

    def triangles_of(self, parts: Indices) -> Indices:
        """The places in `surface` of the given parts' triangles."""
        return ranges(starts(self.size)[parts], self.size[parts])


class PartCache:
    """Remembers the last results by part. Its size is that of one result."""

    def __init__(self) -> None:
        self._inputs: Sequence[Array] = ()
        self._parts: Parts | None = None
        self._settings: object = None
        self._keys: Hashes = np.zeros(0, np.uint64)
        self._first: Indices = np.zeros(0, np.intp)
        self._results: Sequence[Array] = ()
        self._wholes: dict[str, Array] = {}

    def remembered(self, key: str, compute: Callable[[], Array]) -> Array:
        """A result for the whole mesh. The last few are kept."""
        result = self._wholes.pop(key) if key in self._wholes else compute()
        self._wholes = dict([*self._wholes.items()][-3:]) | {key: result}
        return result

    def parts(self, geometry: Geometry, faces: Mask, seams: Mask) -> Parts:
        """`Parts.of`, reused while only positions change."""
        inputs = (np.array(geometry.topology.key), geometry.twin, faces, seams)
        if self._parts is None or not all(map(np.array_equal, inputs, self._inputs)):
            self._inputs, self._parts = inputs, Parts.of(geometry, faces, seams)
        return self._parts

    def results(
        self,
        parts: Parts,
        surface: Surface,
        settings: object,
        compute: Compute,
        wanted: Indices | None = None,
    ) -> Pooled[Sequence[Array]]:
        """What `compute` gives for the `wanted` parts of `surface`: arrays over their triangles."""
        wanted = np.arange(len(parts.size)) if wanted is None else wanted
        keys, size = parts.keys(surface)[wanted], parts.size[wanted]
        known = np.zeros(len(keys), bool)
        if settings == self._settings:
            slot = np.searchsorted(self._keys, keys) % len(self._keys)
            known = self._keys[slot] == keys
        fresh: Sequence[Array] = ()
        if not known.all():
            todo = parts.triangles_of(wanted[~known])
            changed = surface if len(todo) == surface.size else surface.subset(todo)
            fresh = yield Order(compute, settings, changed, size[~known])
        results = fresh
        if known.any():
            first = self._first[slot]
            first[~known] = self._results[0].shape[-1] + starts(size[~known])
            pools = zip(self._results, fresh, strict=True) if fresh else zip(self._results)
            source = ranges(first, size)
            results = [np.concatenate(pool, axis=-1).take(source, axis=-1) for pool in pools]
        order = np.argsort(keys)
        self._settings, self._results = settings, results
        self._keys, self._first = keys[order], starts(size)[order]
        return results
