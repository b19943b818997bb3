"""The Seams step."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from ..kernels.arrays import Mask
from ..kernels.cut.auto import auto_seams
from ..kernels.cut.rules import bent_edges, border_edges, edges_around
from ..kernels.mesh import ANY, SEAM, SHARP, Active, Attribute, Cuts, Mesh, Read
from ..kernels.pool import Pooled
from .edges import edges_of
from .reading import numbers_on
from .settings import setting
from .step import Job, PooledStep

_LEAST_STRETCH, _MOST_STRETCH = 0.002, 0.05  # at the two ends of the slider


@dataclass(frozen=True, kw_only=True)
class Seams(PooledStep):
    """Choose the edges along which the next Unwrap cuts."""

    type = operator = "seams"
    label = "Seams"
    icon = "EDGESEL"

    marked: bool = setting(True, "Cut along edges marked as seams", label="Marked Seams")
    sharp: bool = setting(True, "Cut along edges marked as sharp", label="Sharp Edges")
    clear_sharp: bool = setting(
        False, "Remove the sharp marks, so that they cut but do not shade", needs="sharp"
    )
    by_angle: bool = setting(False, "Cut where faces meet at more than an angle", label="By Angle")
    angle: float = setting(
        60.0, "The angle between faces, in degrees", limits=(0, 180), needs="by_angle"
    )
    auto: bool = setting(
        True, "Add cuts wherever an island would stretch too much", label="Automatic"
    )
    stretch: float = setting(
        0.5,
        "The stretch that automatic seams allow: 0 gives many exact islands, 1 fewer and larger",
        limits=(0, 1),
        unit="factor",
        needs="auto",
    )
    avoid: str = setting(
        "",
        "An edge attribute, from 0 to 1, that marks where automatic seams should not run",
        lookup="attribute",
        needs="auto",
        advanced=True,
    )
    every_material: bool = setting(
        False, "Cut between all different materials", label="Between Materials", advanced=True
    )
    material_border: str = setting(
        "", "Cut around the faces with this material", lookup="material", advanced=True
    )
    attribute: str = setting(
        "",
        "Cut along an attribute on edges or a vertex group, where it is above one half, or "
        "around an attribute on faces or a UV map's islands",
        lookup="attribute",
        advanced=True,
    )

    def reads(self, active: Active) -> Iterable[Read]:
        """The named attributes."""
        return [read for read in (Read(self.attribute, ANY), Read(self.avoid, "EDGE")) if read.name]

    def run_pooled(self, mesh: Mesh, job: Job) -> Pooled[Mesh]:
        """Add this step's edges to those that earlier Seams steps chose."""
        faces, topology = self.faces(mesh), mesh.topology
        within = edges_around(topology, faces)
        edges, stretch = self._chosen(mesh) & within, None
        if mesh.cuts and not mesh.cuts.used:
            edges, stretch = edges | mesh.cuts.edges, mesh.cuts.stretch
        if self.auto:
            stretch = _LEAST_STRETCH * (_MOST_STRETCH / _LEAST_STRETCH) ** self.stretch
            avoid = numbers_on(mesh, self.avoid, "EDGE").clip(0, 1) if self.avoid else None
            added = yield from auto_seams(mesh.geometry, faces, edges, avoid, stretch, job.cache)
            edges = edges | added
        if self.sharp and self.clear_sharp:
            kept = mesh.edge_flags(SHARP) & ~within
            mesh = mesh.with_attribute(SHARP, Attribute("EDGE", "BOOLEAN", kept))
        return replace(mesh, cuts=Cuts(edges, stretch))

    def _chosen(self, mesh: Mesh) -> Mask:
        edges = np.zeros(len(mesh.topology.edge_vertices), bool)
        if self.marked:
            edges |= mesh.edge_flags(SEAM)
        if self.sharp:
            edges |= mesh.edge_flags(SHARP)
        if self.by_angle:
            edges |= bent_edges(mesh.geometry, np.radians(self.angle))
        if self.material_border:
            edges |= border_edges(mesh.geometry, mesh.material_faces(self.material_border))
        if self.every_material and mesh.materials:
            first_slot = np.array([mesh.materials.index(name) for name in mesh.materials])
            edges |= border_edges(mesh.geometry, first_slot[mesh.material_index()])
        if self.attribute:
            edges |= edges_of(mesh, self.attribute, 0.5)
        return edges
