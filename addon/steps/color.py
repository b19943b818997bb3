"""The Color step."""

from dataclasses import dataclass

import numpy as np

from ..kernels.arrays import Floats
from ..kernels.color import BYTE, stored_values
from ..kernels.mesh import ANY, Active, Attribute, Mesh, Read
from ..script.program import COLOR
from ..script.values import CONSTANT, CORNER, POINT, Field, spread
from .scripted import ScriptStep, preset_setting
from .settings import setting
from .step import Job, Promise


@dataclass(frozen=True, kw_only=True)
class Color(ScriptStep):
    """Set vertex colors with a script that assigns r, g, b, a, rgb or rgba."""

    type = operator = "color"
    label = "Color"
    icon = "VPAINT_HLT"
    output = COLOR
    example = "r = bounds.z"

    attribute: str = setting(
        "",
        "The color attribute to work on; empty for the active one, or Color if there is none",
        lookup="color",
    )
    preset: str = preset_setting("color")

    def promised(self, before: Promise) -> Promise:
        """It leaves UVs alone."""
        return before

    def paints_over(self, active: Active) -> str:
        """With all four channels, on all faces."""
        name, program = self.attribute or active.color, self.program
        if not program or self.material or COLOR in program.channels or len(program.assigned) < 4:
            return ""
        return "" if Read(name, ANY) in self.needs else name

    def run(self, mesh: Mesh, job: Job) -> Mesh:
        """Store the assigned channels, and keep every bit of the others."""
        topology, corners = mesh.topology, self.corners(mesh)
        old = self.colors(mesh) or Attribute(CORNER, BYTE, np.ones((1, 4), np.float32))
        with np.errstate(invalid="ignore"):
            new = {
                channel: Field(field.domain, stored_values(field.values, old.kind, channel))
                for channel, field in self.assigned(mesh, job).items()
            }
        if not new:
            return mesh
        on_points = corners is None and all(
            each.domain in (POINT, CONSTANT) for each in new.values()
        )
        domain = POINT if on_points and old.domain == POINT else CORNER
        values = np.empty(
            (len(old.values) if domain == POINT else len(topology.corner_vertex), 4), np.float32
        )
        values[:] = spread(Field(old.domain, old.values), domain, topology)
        for channel, field in new.items():
            np.copyto(
                values[:, channel],
                spread(field, domain, topology),
                where=True if corners is None else corners,
            )
        if (
            old.domain != domain
            and old.domain == POINT
            and (fewer := _on_points(mesh, old.values, values)) is not None
        ):
            domain, values = POINT, fewer
        return mesh.with_attribute(self.color_name(mesh), Attribute(domain, old.kind, values))


def _on_points(mesh: Mesh, before: Floats, on_corners: Floats) -> Floats | None:
    """The same colors on vertices, unless the corners of some vertex differ."""
    vertex, values = mesh.topology.corner_vertex, before.copy()
    values[vertex] = on_corners
    return values if np.array_equal(values.take(vertex, axis=0), on_corners) else None
