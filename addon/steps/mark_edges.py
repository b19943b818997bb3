"""The Mark Edges step."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from ..errors import TexelStackError
from ..kernels.arrays import Mask
from ..kernels.cut.rules import edges_around
from ..kernels.mesh import ANY, FACE_SETS, SEAM, SHARP, Active, Attribute, Mesh, Read
from .edges import edges_of
from .settings import setting
from .step import Job, Step

_OWN = {
    "seams": SEAM,
    "sharp": SHARP,
    "crease": "crease_edge",
    "bevel_weight": "bevel_weight_edge",
    "face_sets": FACE_SETS,
}


@dataclass(frozen=True, kw_only=True)
class MarkEdges(Step):
    """Write edges out as seams, as sharp edges or as an attribute, for later steps and
    modifiers."""

    type = operator = "mark_edges"
    label = "Mark Edges"
    icon = "EDGE_SEAM"

    source: str = setting(
        "uv_borders",
        "Where the edges come from",
        label="From",
        choices={
            "uv_borders": "The island borders of a UV map: after Unwrap, all the stack's cuts",
            "cuts": "The edges that the Seams steps above chose",
            "attribute": "An edge attribute, a vertex group, or the borders of a face attribute",
            "seams": "Marked seams",
            "sharp": "Sharp edges",
            "crease": "Creases",
            "bevel_weight": "Bevel weights",
            "face_sets": "The borders of sculpt face sets",
        },
    )
    uv_map: str = setting(
        "",
        "The UV map to read; empty for the active one",
        label="UV Map",
        lookup="uv_map",
        needs=("source", "uv_borders"),
    )
    attribute: str = setting(
        "",
        "The attribute or vertex group to read",
        lookup="attribute",
        needs=("source", "attribute"),
    )
    threshold: float = setting(
        0.5, "Numbers above this count", needs=("source", "attribute", "crease", "bevel_weight")
    )
    target: str = setting(
        "seams",
        "What the edges become",
        label="To",
        choices={
            "seams": "Marked seams",
            "sharp": "Sharp edges, as a normal-map bake wants on UV borders",
            "attribute": "An edge attribute",
        },
    )
    output: str = setting(
        "seams", "The edge attribute to write", lookup="output", needs=("target", "attribute")
    )
    mode: str = setting(
        "replace",
        "What becomes of the edges that are marked already",
        choices={
            "replace": "They are cleared",
            "add": "They stay",
            "subtract": "They stay, apart from these, which are cleared",
        },
    )

    def source_name(self, active: Active) -> str:
        """The attribute that is read, if any."""
        return (_OWN | {"uv_borders": self.uv_map or active.uv, "attribute": self.attribute}).get(
            self.source, ""
        )

    def reads(self, active: Active) -> Iterable[Read]:
        """The source and the target."""
        source = Read(self.source_name(active), "CORNER" if self.source == "uv_borders" else ANY)
        return [
            read
            for read in (source, Read(_OWN.get(self.target, self.output), ANY))
            if read.name not in ("", SEAM, SHARP)
        ]

    def check(self) -> None:
        """There must be names."""
        if self.source == "attribute" and not self.attribute:
            raise TexelStackError("Choose the attribute to read")
        if self.target == "attribute" and not self.output:
            raise TexelStackError("Name the attribute to write")

    def run(self, mesh: Mesh, job: Job) -> Mesh:
        """Mark the source's edges."""
        return self.marked(mesh, self.chosen(mesh))

    def chosen(self, mesh: Mesh) -> Mask:
        """(edges,) those of the source."""
        if self.source == "cuts":
            if mesh.cuts is None:
                raise TexelStackError("There is no Seams step above this one")
            return mesh.cuts.edges
        name = self.source_name(mesh.active)
        if self.source in _OWN and name not in mesh.attributes:
            return mesh.edge_flags(name)
        return edges_of(mesh, name, self.threshold)

    def marked(self, mesh: Mesh, edges: Mask) -> Mesh:
        """The mesh with edges written to the target. An attribute of numbers keeps its type."""
        name, faces = _OWN.get(self.target, self.output), self.faces(mesh)
        old = mesh.attributes.get(name) or Attribute("EDGE", "BOOLEAN", np.zeros(len(edges), bool))
        if old.domain != "EDGE" or old.values.ndim != 1:
            raise TexelStackError(f'"{name}" is no edge attribute. Choose another name')
        new = edges if self.mode == "replace" else np.where(edges, self.mode == "add", old.values)
        if not faces.all():
            new = np.where(edges_around(mesh.topology, faces), new, old.values)
        return mesh.with_attribute(name, old._replace(values=new.astype(old.values.dtype)))
