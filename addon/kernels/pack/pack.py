"""Packing a layout's islands into the texture."""

import numpy as np

from ...errors import TexelStackError
from ..arrays import group_bounds
from ..layout import Layout
from .boxes import BoxPacker, largest_scale
from .orient import box_turns


def pack(layout: Layout, margin: float, may_turn: bool) -> Layout:
    islands = layout.islands
    start, end = layout.points[islands.outline]
    island, count = islands.outline_island, islands.count
    turn = (
        box_turns(start, end, island, count)
        if may_turn and not islands.boxed
        else np.ones(count, complex)
    )
    low, high = group_bounds(island, start * turn[island], count)
    size = high - low
    margin += 1e-3
    packer = BoxPacker(size, may_turn)
    hi = largest_scale(size, margin, layout.size, may_turn)
    lo = 0
    best = None
    scale = hi * 0.95
    for _ in range(7):
        found = packer.pack(scale, margin, layout.size)
        if found:
            best, lo = found, scale
        else:
            hi = scale
        scale = (lo + hi) / 2 if lo else hi * 0.9
    if best is None:
        raise TexelStackError("no fit")
    quarter = np.where(best.turned, 1j, 1)
    shift = (
        best.corner
        + margin * (0.5 + 0.5j)
        + np.where(best.turned, size.imag, 0) * lo
        - low * quarter * lo
    )
    return layout.moved(turn * quarter * lo, shift, boxed=False)
