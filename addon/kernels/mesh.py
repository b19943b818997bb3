"""The value that steps pass along."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ..errors import TexelStackError
from .arrays import Array, Floats, Indices, Mask, unit3
from .geometry import Geometry, transformed, triangle_normals
from .outside import Found, Want
from .projection import Faces
from .topology import Topology

if TYPE_CHECKING:
    from .layout import Islands

SEAM = "uv_seam"
SHARP = "sharp_edge"
MATERIAL = "material_index"
FACE_SETS = ".sculpt_face_set"
# What Blender does not hold as attributes, but a step may read as if it did.
NORMAL, INSTANCE, INSTANCE_ORIGIN, SELECTED = (
    "texel_stack." + name for name in ("normal", "instance", "origin", "selected")
)
ANY = "ANY"


class Read(NamedTuple):
    """An attribute that a step looks at, and the domain on which it wants it, or ANY."""

    name: str
    domain: str


class Active(NamedTuple):
    """The names that steps use when they are given none."""

    uv: str = "UVMap"
    color: str = "Color"


class Attribute(NamedTuple):
    """Values on one domain, with Blender's names for the domain and the data type."""

    domain: str
    kind: str
    values: Array  # (elements,) or (elements, width)


class Cuts(NamedTuple):
    """Where the next Unwrap cuts."""

    edges: Mask  # (edges,)
    stretch: float | None = None  # with automatic seams, the stretch that they aim to stay under
    used: bool = False  # by an Unwrap, so that the next Seams step starts afresh


@dataclass(frozen=True, eq=False)
class Mesh:
    """A mesh as arrays, and what the steps so far have made of it. Never changed in place."""

    geometry: Geometry
    linear: Floats  # (3, 3) from local space to world space in meters
    attributes: Mapping[str, Attribute] = field(default_factory=dict)
    pins: Mapping[str, Mask] = field(default_factory=dict)  # (corners,) for each UV map with any
    materials: tuple[str, ...] = ()  # by slot; empty for an empty slot
    active: Active = Active()
    uv_maps: tuple[str, ...] = ()  # the names of all that it came with
    key: str = ""  # a digest of the mesh before any step, whichever way it is turned
    outside: Mapping[Want, Found] = field(default_factory=dict)
    names: tuple[str, ...] = ()  # of its attributes and vertex groups, for suggestions
    selection: Mask | None = None  # (faces,) the only ones that steps may touch
    cuts: Cuts | None = None
    islands: Mapping[str, Islands] = field(default_factory=dict)  # of UV maps, where known
    traits: Mapping[str, Indices] = field(default_factory=dict)  # of UV maps; see Layout
    written: tuple[str, ...] = ()  # the attributes that steps changed, in order

    @property
    def topology(self) -> Topology:
        """How the mesh is connected."""
        return self.geometry.topology

    def edge_flags(self, name: str) -> Mask:
        """(edges,) one of Blender's own flags, which it leaves out when no edge has it."""
        found = self.attributes.get(name)
        return np.zeros(len(self.topology.edge_vertices), bool) if found is None else found.values

    def material_index(self) -> Indices:
        """(faces,) each one's slot. Blender draws an index past the end with the last slot."""
        found = self.attributes.get(MATERIAL)
        index = np.zeros(self.topology.face_count, int) if found is None else found.values
        return index.clip(0, max(len(self.materials) - 1, 0))

    def material_faces(self, name: str) -> Mask:
        """(faces,) those with the named material."""
        if name not in self.materials:
            raise TexelStackError(f'There is no material "{name}" on this object')
        return np.array([slot == name for slot in self.materials])[self.material_index()]

    def in_space(self, world: bool) -> Faces:
        """The faces in meters from the object's origin, along the world's axes or its own."""
        topology, matrix = self.topology, self.linear if world else self.geometry.stretch
        point = transformed(matrix, self.geometry.position)
        normals = triangle_normals(point, topology.side_vertex)
        summed = np.stack([np.bincount(topology.triangle_face, row) for row in normals])
        normal = unit3(-summed if np.linalg.det(matrix) < 0 else summed)
        return Faces(topology, point, normal)

    def with_attribute(self, name: str, attribute: Attribute) -> Mesh:
        """The mesh with an attribute added or replaced."""
        return replace(
            self,
            attributes={**self.attributes, name: attribute},
            islands={other: known for other, known in self.islands.items() if other != name},
            written=tuple(dict.fromkeys((*self.written, name))),
        )
