"""The UV Script step."""

from dataclasses import dataclass, replace

import numpy as np

from ..kernels.layout import Trait, to_pixels
from ..kernels.mesh import Mesh
from ..script.program import UV
from ..script.values import CORNER, spread
from .scripted import ScriptStep, preset_setting
from .settings import setting
from .step import Job, Promise


@dataclass(frozen=True, kw_only=True)
class UvScript(ScriptStep):
    """Set a UV map with a script that assigns u, v or uv."""

    type = operator = "uv_script"
    label = "UV Script"
    icon = "UV_DATA"
    output = UV
    example = "uv = position.xy"

    uv_map: str = setting(
        "",
        "The UV map to work on; empty for the active one, or UVMap if there is none",
        label="UV Map",
        lookup="uv_map",
    )
    preset: str = preset_setting("uv_script")
    attribute: str = setting(
        "",
        "The color attribute that rgba reads; empty for the active one",
        lookup="color",
        advanced=True,
    )

    def promised(self, before: Promise) -> Promise:
        """A script that looks at no UVs may be storing anything."""
        return replace(
            super().promised(before), data=not (self.program and UV in self.program.channels)
        )

    def run(self, mesh: Mesh, job: Job) -> Mesh:
        """A new map starts at zero."""
        layout, corners = self.layout(mesh, create=True), self.corners(mesh)
        uv, assigned = layout.uv(), self.assigned(mesh, job)
        for channel, field in assigned.items():
            np.copyto(
                uv[:, channel],
                spread(field, CORNER, mesh.topology),
                where=True if corners is None else corners,
            )
        layout = replace(layout, points=to_pixels(uv, layout.size), known=None)
        return self.written(mesh, layout.with_traits(Trait(0))) if assigned else mesh
