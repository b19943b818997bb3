"""The Align step."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from ..errors import TexelStackError
from ..kernels.align import upright_turns
from ..kernels.density import near_origin
from ..kernels.layout import Trait
from ..kernels.mesh import Mesh
from ..kernels.outside import ROTATION, Want
from .settings import Vector3, setting
from .step import Job, Promise, UvStep


@dataclass(frozen=True, kw_only=True)
class Align(UvStep):
    """Turn each island so that a world direction points up in the texture."""

    type = operator = "align"
    label = "Align"
    icon = "ORIENTATION_GLOBAL"

    direction: Vector3 = setting((0.0, 0.0, 1.0), "The world direction that becomes +V")

    def wants(self) -> Iterable[Want]:
        """Which way the object is turned."""
        return [ROTATION]

    def promised(self, before: Promise) -> Promise:
        """The density stays."""
        return replace(super().promised(before), density=before.density)

    def check(self) -> None:
        """There must be a direction."""
        if not any(self.direction):
            raise TexelStackError("The direction is zero. Give it an axis, such as 0, 0, 1")

    def run(self, mesh: Mesh, job: Job) -> Mesh:
        """Turn islands about their centers."""
        layout = self.layout(mesh)
        turn = upright_turns(layout, mesh.linear, np.array(self.direction))
        low, high = layout.bounds()
        layout = layout.moved(turn, (low + high) / 2 * (1 - turn))
        layout = layout.with_traits(Trait.ALIGNED | Trait.TILING, Trait(0))
        return self.written(mesh, near_origin(layout))
