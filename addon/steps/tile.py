"""The Tile step."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from ..errors import TexelStackError
from ..kernels.arrays import Floats, Indices, as_points
from ..kernels.layout import Trait
from ..kernels.mesh import Active, Mesh, Read
from ..kernels.outside import ROTATION, Want
from ..kernels.projection import cells
from .reading import numbers_on
from .settings import Size, setting
from .step import Job, UvStep

_CELL = {"limits": (0, 1 << 20), "needs": ("by", "direction")}
_STEEP = 0.7072  # a slope of 45 degrees is still a side


@dataclass(frozen=True, kw_only=True)
class Tile(UvStep):
    """Give each face one cell of an atlas grid, upright.
    Cells count from 0 at the top left, row by row."""

    type = operator = "tile"
    label = "Tile"
    icon = "MESH_GRID"

    grid: Size = setting((4, 4), "Columns and rows of the atlas", limits=(1, 1024))
    by: str = setting(
        "direction",
        "What chooses a face's cell",
        label="Cell By",
        choices={
            "direction": "Whether it is a top, a side or a bottom",
            "material": "The number of its material slot",
            "attribute": "The number in a face attribute",
        },
    )
    attribute: str = setting(
        "tile",
        "A face attribute that holds the cell",
        lookup="attribute",
        needs=("by", "attribute"),
    )
    top: int = setting(0, "The cell of faces that look up", **_CELL)
    side: int = setting(1, "The cell of faces that look sideways", **_CELL)
    bottom: int = setting(2, "The cell of faces that look down", **_CELL)
    inset: float = setting(
        0.5,
        "Pixels to keep from the cell's border, against bleeding",
        limits=(0, 4096),
        unit="pixels",
    )

    def reads(self, active: Active) -> Iterable[Read]:
        """The map, and the cells."""
        return [*super().reads(active), *[Read(self.attribute, "FACE")] * (self.by == "attribute")]

    def wants(self) -> Iterable[Want]:
        """Which way is up."""
        return [ROTATION]

    def run(self, mesh: Mesh, job: Job) -> Mesh:
        """Fit every face to its cell."""
        layout, faces = self.layout(mesh, create=True), mesh.in_space(True)
        (columns, rows), cell = self.grid, self._cells(mesh, faces.normal[2])
        if len(wrong := cell[layout.faces & ((cell < 0) | (cell >= columns * rows))]):
            raise TexelStackError(f"A grid of {columns} x {rows} has no cell {wrong[0]:g}")
        width, height = layout.size[0] / columns, layout.size[1] / rows
        if 2 * self.inset >= min(width, height):
            raise TexelStackError(f"The inset leaves nothing of cells of {width:g} x {height:g} px")
        row, column = np.divmod(cell, columns)
        low = as_points(column * width + self.inset, (rows - 1 - row) * height + self.inset)
        points = cells(faces)
        points.real *= width - 2 * self.inset
        points.imag *= height - 2 * self.inset
        points += low[mesh.topology.corner_face]
        layout = layout.with_points(points)
        return self.written(mesh, layout.with_traits(Trait.ALIGNED))

    def _cells(self, mesh: Mesh, rise: Floats) -> Indices:
        if self.by == "direction":
            return np.select([rise > _STEEP, rise < -_STEEP], [self.top, self.bottom], self.side)
        return (
            mesh.material_index()
            if self.by == "material"
            else np.round(numbers_on(mesh, self.attribute, "FACE"))
        )
