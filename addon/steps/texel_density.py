"""The Texel Density step."""

from dataclasses import dataclass, replace

from ..kernels.density import near_origin, scaled_islands, scaled_whole
from ..kernels.mesh import Mesh
from .settings import setting
from .step import Job, Promise, UvStep


@dataclass(frozen=True, kw_only=True)
class TexelDensity(UvStep):
    """Scale UVs so that a meter of surface gets a set number of pixels."""

    type = "texel_density"
    label = "Texel Density"
    icon = "TEXTURE"
    operator = "set_density"

    density: float = setting(512.0, "Pixels per meter", limits=(1e-3, 1e7), unit="density")
    per_island: bool = setting(
        False, "Give every island the density, not just the layout as a whole", label="Per Island"
    )

    def promised(self, before: Promise) -> Promise:
        """The density, if all faces get it."""
        return replace(super().promised(before), density=0 if self.material else self.density)

    def run(self, mesh: Mesh, job: Job) -> Mesh:
        """Scale the layout, and bring it back near the origin by whole tiles."""
        layout = self.layout(mesh)
        texels, surface = self.check_areas(mesh, layout)
        if self.per_island:
            return self.written(mesh, near_origin(scaled_islands(layout, self.density)))
        if abs(texels / surface / self.density**2 - 1) < 1e-6:
            return self.written(mesh, layout)
        return self.written(mesh, near_origin(scaled_whole(layout, self.density)))
