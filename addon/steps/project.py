"""The Project step."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from ..kernels import projection
from ..kernels.arrays import Mask, Points, as_points
from ..kernels.density import near_origin
from ..kernels.layout import Trait
from ..kernels.mesh import Mesh
from ..kernels.outside import LOCATION, ROTATION, Want
from .settings import setting
from .step import Job, UvStep

_AIMED = ("shape", "planar", "cylindrical", "spherical")


@dataclass(frozen=True, kw_only=True)
class Project(UvStep):
    """Project UVs from a box, a plane, a cylinder or a sphere."""

    type = operator = "project"
    label = "Project"
    icon = "MOD_UVPROJECT"

    shape: str = setting(
        "box",
        "What to project from",
        choices={
            "box": "Each face from the side that it faces most",
            "planar": "All faces along the axis",
            "cylindrical": "Around the axis, with flat caps",
            "spherical": "By longitude and latitude",
        },
    )
    axis: str = setting(
        "z",
        "The axis to look along, or to wrap around",
        choices=dict.fromkeys("xyz", ""),
        needs=_AIMED,
    )
    space: str = setting(
        "world",
        "Whose axes to use",
        choices={
            "world": "The texture continues from one object to the next",
            "local": "The texture moves with the object",
        },
    )
    density: float = setting(512.0, "Pixels per meter", limits=(1e-3, 1e7), unit="density")
    fit: bool = setting(
        False, "Fill the texture once, whatever the density", label="Fit to Texture", needs=_AIMED
    )

    def wants(self) -> Iterable[Want]:
        """Where the object stands."""
        return [ROTATION, LOCATION] if self.space == "world" else []

    def run(self, mesh: Mesh, job: Job) -> Mesh:
        """Project, and move islands that are far out towards the origin by whole tiles."""
        layout, faces = self.layout(mesh, create=True), mesh.in_space(self.space == "world")
        if self.space == "world":
            faces = faces._replace(point=faces.point + mesh.outside[LOCATION].value[:, None])
        if self.shape == "box":
            points = projection.box(faces._replace(point=faces.point * self.density))
        else:
            points = self._aimed(
                faces.turned(projection.VIEWS[self.axis]), layout.faces, layout.size
            )
        layout = layout.with_points(points).with_traits(Trait.ALIGNED | Trait.TILING)
        # From -1 to 1, half floats are as fine as in the first tile.
        pixels, tile = points.view(float), min(layout.size)
        near = -tile <= pixels.min() and pixels.max() <= tile
        return self.written(mesh, layout if near else near_origin(layout))

    def _aimed(self, faces: projection.Faces, chosen: Mask, size: tuple[int, int]) -> Points:
        inside = faces.topology.corners_of(chosen)
        if self.shape == "planar":
            points = projection.planar(faces)
            return _fitted(points, inside, size) if self.fit else points * self.density
        points, cap, radius = projection.wrapped(faces, chosen, self.shape == "spherical")
        if not self.fit:
            return points * self.density
        sides = as_points(
            (0.5 + points.real / (2 * np.pi * radius or 1)) * size[0],
            _fitted(points, inside & ~cap, size).imag,
        )
        return np.where(cap, _fitted(points, inside & cap, size), sides)


def _fitted(points: Points, measured: Mask, size: tuple[int, int]) -> Points:
    if not measured.any():
        return points
    x, y = (
        (each - each[measured].min()) / (np.ptp(each[measured]) or 1)
        for each in (points.real, points.imag)
    )
    return as_points(x * size[0], y * size[1])
