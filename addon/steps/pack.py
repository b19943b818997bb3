"""The Pack step."""

from dataclasses import dataclass

from ..kernels.mesh import Mesh
from ..kernels.pack.pack import pack
from .settings import setting
from .step import Job, UvStep


@dataclass(frozen=True, kw_only=True)
class Pack(UvStep):
    """Arrange the islands in the texture, as large as they fit."""

    type = operator = "pack"
    label = "Pack"
    icon = "PACKAGE"

    margin: float = setting(4.0, "Pixels between islands", limits=(0, 4096), unit="pixels")
    effort: str = setting(
        "good", "How hard to try", choices={"fast": "a", "good": "b", "best": "c"}
    )

    def run(self, mesh: Mesh, job: Job) -> Mesh:
        layout = self.layout(mesh)
        return self.written(mesh, pack(layout, self.margin, not layout.islands.aligned))
