"""Voxel terrain."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..errors import TexelStackError
from ..kernels import noise
from ..kernels.arrays import Floats, Indices, Mask, chance, order_by
from ..kernels.blocks import Sides, count_sides, exposed_sides, welded
from ..kernels.mesh import Attribute
from ..kernels.sampling import sample
from ..limits import MOST_BLOCKS, MOST_CHUNKS, MOST_FACES
from ..steps.settings import setting
from .generator import Generator, Made

GRASS, GRASS_SIDE, DIRT, STONE = range(4)  # the cells of the atlas
_SOIL = 3  # blocks
_CAVE_STEP = 4  # blocks between the places where the caves' noise is taken
_CELL = 16  # pixels
_SHADE = """strength = slider(0.45)  # How dark the corners are
rgb = mix(1, attribute("openness"), strength)
"""


@dataclass(frozen=True, kw_only=True)
class VoxelTerrain(Generator):
    """Add a landscape of grass, dirt and stone blocks."""

    operator = "add_voxel_terrain"
    label = "Voxel Terrain"
    icon = "MESH_GRID"

    size: tuple[int, int, int] = setting((48, 48, 20), "Blocks along X, Y and Z", limits=(1, 2048))
    block: float = setting(
        1.0, "The size of a block in meters", label="Block Size", limits=(1e-3, 1e3)
    )
    hills: float = setting(
        28.0, "Blocks from one hill to the next", label="Hill Size", limits=(1, 1e4)
    )
    octaves: int = setting(3, "Layers of ever finer noise", limits=(1, 8))
    caves: float = setting(0.0, "How wide the caves are; 0 for none", limits=(0, 1), unit="factor")
    heightmap: str = setting(
        "", "An image to take the heights from, in place of noise", lookup="image"
    )
    filter: str = setting(
        "bicubic",
        "How to read between its pixels",
        choices={"bilinear": "", "bicubic": ""},
        needs="heightmap",
    )
    chunk: int = setting(
        0,
        "Blocks across each of several objects; 0 for one object",
        label="Chunk Size",
        limits=(0, 2048),
    )

    def make(self, source: Floats | None) -> list[Made]:
        """One mesh for each chunk. Faces are found for the whole terrain, so none lies between
        two."""
        width, depth, layers = self.size
        span = self.chunk or max(width, depth)
        rows = -(-depth // span)
        _limit(width * depth * layers, MOST_BLOCKS, "blocks")
        _limit(-(-width // span) * rows, MOST_CHUNKS, "chunks")
        height = self._heights(source)
        solid = np.arange(layers, dtype=np.int16) < height[..., None]
        if self.caves:
            solid[..., 1:] &= ~self._caves()[..., 1:]
        _limit(count_sides(solid), MOST_FACES, "faces")
        sides = exposed_sides(solid)
        x, y, z = sides.block
        cell = _cells(height[x, y] - 1 - z, sides.direction)
        if not self.chunk:
            return [self._mesh(sides, cell, slice(None))]
        chunk = x // span * rows + y // span
        order = order_by(chunk, MOST_CHUNKS)
        return [
            self._mesh(sides, cell, faces)
            for faces in np.split(order, np.flatnonzero(np.diff(chunk[order])) + 1)
        ]

    def recipe(self) -> dict[str, Any]:
        """The atlas, and occlusion."""
        tile = {"type": "tile", "by": "attribute", "grid": [2, 2], "inset": 0.02}
        return {
            "texture_size": [2 * _CELL] * 2,
            "steps": [tile, {"type": "color", "script": _SHADE}],
        }

    def _heights(self, pixels: Floats | None) -> Indices:
        width, depth, layers = self.size
        x, y = np.mgrid[:width, :depth].reshape(2, -1) + 0.5
        if pixels is None:
            places = np.stack([x, y, 0 * x + 0.37 * self.hills]) / self.hills
            level = 0.5 + 1.8 * (
                noise.fractal(noise.perlin, places, self.octaves, 0.45, self.seed) - 0.5
            )
        else:
            filter_: Any = self.filter
            level = np.nan_to_num(
                sample(pixels, x / width, y / depth, filter_, "clamp")[:3].mean(axis=0)
            )
        return (1 + np.rint(level.clip(0, 1) * (layers - 1))).astype(np.int16).reshape(width, depth)

    def _caves(self) -> Mask:
        """Tunnels run where two noises are both near their middle."""
        coarse = [side // _CAVE_STEP + 2 for side in self.size]
        places = (
            np.indices(coarse).reshape(3, -1) * _CAVE_STEP / np.array([[22], [22], [14]]) + 0.31
        )
        hollow = np.ones(self.size, bool)
        for seed in (1, 2):
            field = (
                noise.fractal(noise.perlin, places, 1, 1, 3 * self.seed + seed)
                .reshape(coarse)
                .astype("f")
                - 0.5
            )
            for axis in (2, 1, 0):
                index, share = np.divmod(np.arange(self.size[axis]), _CAVE_STEP)
                slope = np.diff(field, axis=axis).take(index, axis) / _CAVE_STEP
                field = field.take(index, axis) + slope * share.astype("f").reshape(
                    -1, *[1] * (2 - axis)
                )
            hollow &= np.abs(field) < 0.1 * self.caves
        return hollow

    def _mesh(self, sides: Sides, cell: Indices, faces: Any) -> Made:
        point, quads = welded(sides.corner[faces], self.size)
        openness = sides.openness[faces]
        # Quads are split from their first corner. Along the lighter diagonal, shading is even.
        turned = np.flatnonzero(openness[:, 0] + openness[:, 2] < openness[:, 1] + openness[:, 3])
        quads[turned], openness[turned] = (
            np.roll(each[turned], 1, axis=1) for each in (quads, openness)
        )
        attributes = {
            "tile": Attribute("FACE", "INT", cell[faces]),
            "openness": Attribute("CORNER", "FLOAT", openness.ravel()),
        }
        return Made(
            (point - (self.size[0] // 2, self.size[1] // 2, 0)) * self.block,
            quads,
            attributes,
            smooth=False,
        )


def atlas() -> Floats:
    """(height, width, 4) pixel art of the four cells, bottom row first."""
    row, column = np.mgrid[: 2 * _CELL, : 2 * _CELL]
    cell = (1 - row // _CELL) * 2 + column // _CELL
    fringe = row % _CELL >= _CELL - 3 - (3 * chance(column))
    kind = np.where(cell == GRASS_SIDE, np.where(fringe, GRASS, DIRT), cell)
    color = np.array([(0.42, 0.66, 0.26), (0, 0, 0), (0.53, 0.38, 0.26), (0.54, 0.55, 0.58)])[kind]
    grain = 0.86 + 0.07 * np.floor(
        4 * chance(row * 2 * _CELL + np.where(kind == STONE, column // 3, column))
    )
    return np.dstack([color * grain[..., None], np.ones(cell.shape)])


def _cells(buried: Indices, direction: Indices) -> Indices:
    turf = np.array([GRASS_SIDE] * 4 + [DIRT, GRASS])[direction]
    return np.where(buried == 0, turf, np.where(buried <= _SOIL, DIRT, STONE))


def _limit(count: int, most: int, noun: str) -> None:
    if count > most:
        raise TexelStackError(
            f"This terrain would have {count:,} {noun}, and the limit is {most:,}"
        )
