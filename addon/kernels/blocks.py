"""The surface of a grid of blocks."""

from typing import NamedTuple

import numpy as np

from .arrays import Floats, Indices, Mask

_ROUND = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])  # a face's corners, counterclockwise


class Sides(NamedTuple):
    """Quads between a block and the air, wound outwards."""

    block: Indices  # (3, faces)
    direction: Indices  # (faces,) 0 to 5 for -X, +X, -Y, +Y, -Z, +Z
    corner: (
        Indices  # (faces, 4) the lattice point, numbered as in an array one larger than the grid
    )
    openness: Floats  # (faces, 4) 1 in the open, down to 0 in a corner between two blocks


def count_sides(solid: Mask) -> int:
    """How many `exposed_sides` would make."""
    padded = np.pad(solid, 1).ravel()
    return sum(
        int(np.count_nonzero(padded[step:] != padded[:-step])) for step in _strides(solid, 2)
    )


def exposed_sides(solid: Mask) -> Sides:
    """Of an (x, y, z) grid with air all around it."""
    padded, strides, lattice = np.pad(solid, 1).ravel(), _strides(solid, 2), _strides(solid, 1)
    found = []
    for axis, stride in enumerate(strides):
        changes = np.flatnonzero(padded[stride:] != padded[:-stride])
        for positive in (0, 1):
            below = changes[padded[changes] == positive]
            cell, air = (below, below + stride) if positive else (below + stride, below)
            block = np.stack(np.unravel_index(cell, np.add(solid.shape, 2))) - 1
            across, steps = [(axis + 1) % 3, (axis + 2) % 3], _ROUND if positive else _ROUND[::-1]
            corner = (lattice @ block + positive * lattice[axis])[:, None] + steps @ lattice[across]
            # The three blocks that touch each corner, in the layer in front of the face.
            one, other = ((2 * steps - 1) * strides[across]).T
            a, b, between = (
                padded.take(air[:, None] + each).view(np.uint8)
                for each in (one, other, one + other)
            )
            openness = (3 - a - b - (between | a & b)) * np.float32(1 / 3)
            found.append((block, np.full(len(cell), 2 * axis + positive), corner, openness))
    blocks, *others = zip(*found, strict=True)
    return Sides(np.hstack(blocks), *map(np.concatenate, others))


def welded(corner: Indices, shape: tuple[int, ...]) -> tuple[Floats, Indices]:
    """(vertices, 3) the lattice points that some corners use, and the vertex of each corner."""
    low = int(corner.min())
    number = np.zeros(int(corner.max()) + 1 - low, np.int32)
    number[corner - low] = 1
    used = np.flatnonzero(number)
    number[used] = np.arange(len(used))
    return np.stack(np.unravel_index(used + low, np.add(shape, 1)), axis=1).astype(float), number[
        corner - low
    ]


def _strides(solid: Mask, more: int) -> Indices:
    _, y, z = np.add(solid.shape, more)
    return np.array([y * z, z, 1])
