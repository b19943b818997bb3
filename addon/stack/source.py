"""A stack's input."""

from dataclasses import dataclass
from functools import cached_property

from ..kernels.arrays import Floats, Mask, digest
from ..kernels.geometry import Geometry, stretch_of
from ..kernels.mesh import Active, Attribute, Mesh
from ..kernels.outside import ROTATION, Found, Want
from ..kernels.topology import Topology


@dataclass(frozen=True, eq=False)
class Source:
    """What a stack reads of a mesh, in local space."""

    topology: Topology
    position: Floats
    attributes: dict[str, Attribute]
    pins: dict[str, Mask]
    active: Active
    uv_maps: tuple[str, ...] = ()  # all of them, read or not
    names: tuple[str, ...] = ()  # see Mesh

    @cached_property
    def key(self) -> str:
        """A digest of the content."""
        named = [(name, *found) for name, found in self.attributes.items()] + [*self.pins.items()]
        parts = (part for entry in sorted(named, key=lambda entry: entry[0]) for part in entry)
        return digest(self.topology.key, self.position, self.active, self.uv_maps, *parts)

    def placed(
        self,
        linear: Floats,
        materials: tuple[str, ...],
        outside: dict[Want, Found],
        keyed: bool = True,
    ) -> Mesh:
        """The mesh on an object. It needs no key if it is evaluated once, and alone."""
        geometry = Geometry(self.topology, self.position, stretch_of(linear))
        key = digest(self.key, geometry.stretch, materials) if keyed else ""
        return Mesh(
            geometry,
            linear,
            self.attributes,
            self.pins,
            materials,
            self.active,
            self.uv_maps,
            key,
            outside | {ROTATION: Found(digest(linear))},
            self.names,
        )
