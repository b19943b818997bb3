"""The Texel Density step."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from ..kernels.density import near_origin, scaled_islands, scaled_whole
from ..kernels.layout import Layout
from ..kernels.mesh import Mesh
from ..kernels.outside import TEXTURES, Want
from .anchored import AnchoredStep
from .reading import by_texture, layout_of
from .settings import setting
from .step import Job, Promise


@dataclass(frozen=True, kw_only=True)
class TexelDensity(AnchoredStep):
    """Scale UVs so that a meter of surface gets a set number of pixels."""

    type = "texel_density"
    label = "Texel Density"
    icon = "TEXTURE"
    operator = "set_density"

    density: float = setting(512.0, "Pixels per meter", limits=(1e-3, 1e7), unit="density")
    per_island: bool = setting(
        False, "Give every island the density, not just the layout as a whole"
    )
    from_image: bool = setting(
        False,
        "Take the texture size from each material's image, where it has one",
        label="Size from Images",
    )

    def wants(self) -> Iterable[Want]:
        """The sizes of the images."""
        return [TEXTURES] * self.from_image

    def promised(self, before: Promise) -> Promise:
        """The density, if all faces get it on one texture."""
        return replace(
            super().promised(before),
            density=0 if self.material or self.from_image else self.density,
        )

    def run(self, mesh: Mesh, job: Job) -> Mesh:
        """Scale the faces of each texture."""
        whole = self.layout(mesh)
        for size, faces in by_texture(mesh, whole, self.from_image):
            layout = layout_of(mesh, self.map_name(mesh), size, faces) if self.from_image else whole
            mesh = self.written(mesh, self._scaled(mesh, layout))
        return mesh

    def _scaled(self, mesh: Mesh, layout: Layout) -> Layout:
        texels, surface = self.check_areas(mesh, layout)
        whole = self.density * (surface / texels) ** 0.5
        if not self.per_island and abs(whole - 1) < 5e-7:
            return layout
        anchor = self.anchor_in(layout)
        layout = (
            scaled_islands(layout, self.density, whole, anchor)
            if self.per_island
            else scaled_whole(layout, whole, anchor)
        )
        return near_origin(layout) if self.anchor == "origin" else layout
