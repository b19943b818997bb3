"""A small picture of a UV layout."""

from contextlib import suppress

import numpy as np

from ..errors import TexelStackError
from .arrays import Floats, Indices, Mask, as_points
from .audit import triangles_at
from .color import from_hsv
from .layout import Layout

FAULT = (0.9, 0.12, 0.15)
_TEXTURE, _BEYOND = (0.13, 0.14, 0.16), (0.24, 0.25, 0.27)


def island_colors(island: Indices) -> Floats:
    """(3, n) colors that tell islands apart. None is as red as a fault."""
    return from_hsv(
        np.stack(
            [0.1 + island * 0.618 % 1 * 0.7, 0.35 + island % 3 * 0.1, 0.95 - island % 4 * 0.07]
        )
    )


def picture(layout: Layout, faulty: Mask, size: int) -> Floats:
    """(size, size, 3) the first tile and all islands, bottom row first, with some faces in red."""
    topology, uv = layout.geometry.topology, layout.uv()
    low = np.minimum(uv.min(axis=0), 0)
    side = (np.maximum(uv.max(axis=0), 1) - low).max()
    v, u = (np.mgrid[:size, :size].reshape(2, -1) + 0.5) / size * side + low[::-1, None]
    pixels = np.where(((u > 0) & (u < 1) & (v > 0) & (v < 1))[:, None], _TEXTURE, _BEYOND)
    colors = island_colors(np.arange(layout.islands.count + 1)).T
    with suppress(TexelStackError):  # Too many layers to draw leave the tile empty.
        for pixel, triangle in triangles_at(
            as_points(u, v), as_points(*uv.T), topology.side_corner
        ):
            pixels[pixel] = colors[layout.islands.triangle_island[triangle]]
            pixels[pixel[faulty[topology.triangle_face[triangle]]]] = FAULT
    return pixels.reshape(size, size, 3)
