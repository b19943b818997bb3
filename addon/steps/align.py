"""The Align step."""

from dataclasses import dataclass

import numpy as np

from ..errors import TexelStackError
from ..kernels.align import upright_turns
from ..kernels.density import near_origin
from ..kernels.layout import Trait
from ..kernels.mesh import Mesh
from .settings import Vector3, setting
from .step import Job, UvStep


@dataclass(frozen=True, kw_only=True)
class Align(UvStep):
    """Turn each island so that a world direction points up in the texture."""

    type = operator = "align"
    label = "Align"
    icon = "ORIENTATION_GLOBAL"
    uses_rotation = True

    direction: Vector3 = setting((0.0, 0.0, 1.0), "The world direction that becomes +V")

    def run(self, mesh: Mesh, job: Job) -> Mesh:
        """Turn islands about their centers."""
        if not any(self.direction):
            raise TexelStackError("The direction is zero. Give it an axis, such as 0, 0, 1")
        layout = self.layout(mesh)
        turn = upright_turns(layout, mesh.linear, np.array(self.direction))
        low, high = layout.bounds()
        layout = layout.moved(turn, (low + high) / 2 * (1 - turn))
        layout = layout.with_traits(Trait.ALIGNED | Trait.TILING, Trait(0))
        return self.written(mesh, near_origin(layout))
