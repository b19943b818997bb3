"""The value that steps pass along."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from .arrays import Array, Floats, Indices, Mask
from .geometry import Geometry
from .topology import Topology

if TYPE_CHECKING:
    from .layout import Islands

SEAM = "uv_seam"
SHARP = "sharp_edge"
MATERIAL = "material_index"
DEFAULT_UV_MAP = "UVMap"
MOST_UV_MAPS = 8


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
    active_uv: str = DEFAULT_UV_MAP
    uv_maps: tuple[str, ...] = ()  # the names of all that it came with
    key: str = ""  # a digest of the mesh before any step, whichever way it is turned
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

    def with_attribute(self, name: str, attribute: Attribute) -> Mesh:
        """The mesh with an attribute added or replaced."""
        return replace(
            self,
            attributes={**self.attributes, name: attribute},
            islands={other: known for other, known in self.islands.items() if other != name},
            written=tuple(dict.fromkeys((*self.written, name))),
        )
