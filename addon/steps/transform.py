"""The Transform step."""

from dataclasses import dataclass, replace

import numpy as np

from ..kernels.arrays import Points, as_points, chance, mix
from ..kernels.layout import Layout, Trait
from ..kernels.mesh import Mesh
from .anchored import AnchoredStep
from .settings import Vector2, setting
from .step import Job, Promise


@dataclass(frozen=True, kw_only=True)
class Transform(AnchoredStep):
    """Scale, turn and move UVs, and give each island a random offset."""

    type = operator = "transform"
    label = "Transform"
    icon = "OBJECT_ORIGIN"

    move: Vector2 = setting((0.0, 0.0), "Tiles to move along U and V")
    turn: float = setting(0.0, "Degrees to turn, counterclockwise", limits=(-360, 360))
    scale: Vector2 = setting((1.0, 1.0), "Factors along U and V", limits=(-1e6, 1e6))
    per_island: bool = setting(False, "Scale and turn each island about its own center")
    scatter: Vector2 = setting(
        (0.0, 0.0), "The most tiles that each island moves at random", label="Random Offset"
    )
    seed: int = setting(0, "Another number gives other offsets", limits=(0, 1e9))

    def promised(self, before: Promise) -> Promise:
        """Density follows the scale."""
        return replace(
            super().promised(before),
            density=before.density * abs(self.scale[0] * self.scale[1]) ** 0.5,
            data=before.data,
        )

    def run(self, mesh: Mesh, job: Job) -> Mesh:
        """Scale first, then turn, then move."""
        layout = self.layout(mesh)
        anchor: Points = np.array(self.anchor_in(layout))
        if self.per_island:
            anchor = _on_corners(layout, np.mean(layout.bounds(), axis=0))
        offset, (width, height) = layout.points - anchor, layout.size
        points = as_points(offset.real * self.scale[0], offset.imag * self.scale[1])
        points = (
            points * np.exp(1j * np.radians(self.turn)).round(15)
            + anchor
            + complex(self.move[0] * width, self.move[1] * height)
        )
        if any(self.scatter):
            u, v = chance(
                mix(np.array([[0], [1]]) + 2 * self.seed)
                + np.arange(layout.islands.count, dtype=np.uint64)
            )
            points += _on_corners(
                layout, as_points(u * self.scatter[0] * width, v * self.scatter[1] * height)
            )
        mirrored = self.scale[0] * self.scale[1] <= 0
        known = replace(layout.known, boxed=False) if layout.known and not mirrored else None
        return self.written(
            mesh,
            replace(layout.with_points(points), known=known).with_traits(
                Trait(0), Trait.AUTOMATIC if mirrored else Trait(0)
            ),
        )


def _on_corners(layout: Layout, per_island: Points) -> Points:
    return np.append(per_island, 0)[layout.islands.corner_island]
