"""The Radial step."""

from dataclasses import dataclass

from ..kernels.arrays import as_points
from ..kernels.layout import Trait
from ..kernels.mesh import Mesh
from ..kernels.radial import onto_discs
from .step import Job, UvStep


@dataclass(frozen=True, kw_only=True)
class Radial(UvStep):
    """Map each disc, blob or cap onto the circle that fills the texture."""

    type = operator = "radial"
    label = "Radial"
    icon = "MESH_CIRCLE"

    def run(self, mesh: Mesh, job: Job) -> Mesh:
        """Rim vertices keep their angles, so the texture is not squeezed as the shape deforms."""
        layout = self.layout(mesh, create=True)
        disc, (width, height) = onto_discs(mesh.geometry, layout.faces), layout.size
        points = as_points((1 + disc.real) * width / 2, (1 + disc.imag) * height / 2)
        return self.written(mesh, layout.with_points(points).with_traits(Trait.ALIGNED))
