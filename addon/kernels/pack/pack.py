"""Packing the islands of one or several layouts into a texture."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ...errors import TexelStackError
from ...limits import LARGEST_TEXTURE, MOST_TILES
from ..arrays import TINY, Floats, Indices, Points, as_points
from ..density import areas
from ..layout import Layout, Trait
from ..work import Work, within
from .cutter import cut_awkward
from .orient import box_turns
from .search import EFFORTS, fewest_tiles, filling, largest_boxes, largest_shapes
from .shapes import Packing, Shapes, Sheet
from .stacks import overlapping

_TILES_ACROSS = 10  # as UDIM numbers them
_CLEARLY = 1.015  # the gain in scale that is worth more seams


@dataclass(frozen=True)
class Rules:
    """What the user asks of a packing."""

    margin: float
    effort: str = "good"
    rotate: str = "any"
    keep_density: bool = False
    udim: bool = False
    keep_overlaps: bool = False
    cut: bool = True


class Item(NamedTuple):
    """A layout to pack."""

    layout: Layout
    weight: Floats | None = None  # (faces,) how many times the others' density each should get


class _Pieces(NamedTuple):
    """The shapes of some layouts, and how they came from the islands."""

    layouts: Sequence[Layout]
    shapes: Shapes
    shape: Indices  # of each island, layout by layout
    factor: Points  # from each island to its shape


def pack(items: Sequence[Item], rules: Rules) -> Work[list[Layout]]:
    """Pack layouts of one texture size together. Raises TexelStackError if they cannot fit."""
    width, height = items[0].layout.size
    # A little more than the margin, which float32 coordinates could otherwise round below.
    sheet = Sheet(width, height, rules.margin + 5e-7 * max(width, height) * (1 + 9 * rules.udim))
    if any(item.layout.has(Trait.ALIGNED).any() for item in items):
        rules = replace(rules, rotate="none")
    pieces = _pieces(items, rules)
    if rules.keep_density:
        sheet = sheet._replace(tiles=MOST_TILES if rules.udim else 1)
        return _placed(pieces, (yield from _at_own_scale(pieces.shapes, sheet, rules)))

    cut = _with_cuts(items, pieces, sheet, rules)
    packing = yield from within(_largest(cut.shapes, sheet, rules), 0, 1 if cut is pieces else 0.7)
    if cut is not pieces:
        uncut = yield from within(
            _above(pieces.shapes, sheet, rules, packing.scale / _CLEARLY), 0.7, 1
        )
        if uncut:
            return _placed(pieces, uncut)
    return _placed(cut, packing)


def _pieces(items: Sequence[Item], rules: Rules) -> _Pieces:
    several, factors, labels, count = [], [], [], 0
    for layout, weight in items:
        islands = layout.islands
        start, end = layout.points[islands.outline]
        shapes = Shapes(start, end, islands.outline_island, islands.count)
        label, boxed = np.arange(islands.count), islands.boxed
        if rules.keep_overlaps and not layout.has(Trait.UNWRAPPED).all():
            label, stacks = overlapping(shapes)
            shapes = shapes.merged(label, stacks)
        factor = np.ones(shapes.count, complex)
        if rules.rotate == "any" and not boxed:
            factor = box_turns(shapes.start, shapes.end, shapes.shape, shapes.count)
        elif rules.rotate != "none":
            factor[shapes.size.imag > shapes.size.real] = 1j
        if weight is not None:
            area = layout.geometry.triangle_area + TINY
            weighted = islands.sums(weight[layout.geometry.topology.triangle_face] * area)
            factor *= np.bincount(label, weighted) / np.bincount(label, islands.sums(area))
        if len(items) > 1 and not rules.keep_density:
            texels, surface = areas(layout)
            factor *= np.sqrt(surface / texels)
        several.append(shapes.turned(factor))
        factors.append(factor[label])
        labels.append(label + count)
        count += shapes.count
    layouts = [item.layout for item in items]
    return _Pieces(layouts, Shapes.joined(several), np.concatenate(labels), np.concatenate(factors))


def _with_cuts(items: Sequence[Item], pieces: _Pieces, sheet: Sheet, rules: Rules) -> _Pieces:
    """The pieces after cutting awkward islands, or the same object if none was cut."""
    if not (rules.cut and any(map(_may_cut, pieces.layouts))):
        return pieces
    scales = _by_layout(pieces, np.abs(pieces.factor) * filling(pieces.shapes, sheet, 0.8))
    cut = [
        cut_awkward(layout, scale, sheet, rules.rotate != "none") if _may_cut(layout) else layout
        for layout, scale in zip(pieces.layouts, scales, strict=True)
    ]
    if all(new is old for new, old in zip(cut, pieces.layouts, strict=True)):
        return pieces
    items = [item._replace(layout=layout) for item, layout in zip(items, cut, strict=True)]
    return _pieces(items, rules)


def _may_cut(layout: Layout) -> bool:
    return bool(layout.has(Trait.AUTOMATIC).all())


def _largest(shapes: Shapes, sheet: Sheet, rules: Rules) -> Work[Packing]:
    boxes = largest_boxes(shapes, sheet, rules.rotate != "none")
    if boxes is None:
        raise TexelStackError(
            f"{shapes.count:,} islands cannot be {rules.margin:g} px apart in a {sheet.width} x "
            f"{sheet.height} texture. Use a smaller margin or a larger texture"
        )
    if rules.effort == "fast":
        return boxes
    nested = yield from largest_shapes(
        shapes, sheet, rules.rotate, EFFORTS[rules.effort], boxes.scale
    )
    return nested or boxes


def _above(shapes: Shapes, sheet: Sheet, rules: Rules, floor: float) -> Work[Packing | None]:
    """A packing with a scale above `floor`, if one is readily found."""
    boxes = largest_boxes(shapes, sheet, rules.rotate != "none")
    boxes = boxes if boxes and boxes.scale > floor else None
    if rules.effort == "fast":
        return boxes
    floor, effort = boxes.scale if boxes else floor, EFFORTS[rules.effort]
    nested = yield from largest_shapes(shapes, sheet, rules.rotate, effort, floor, hopeful=False)
    return nested or boxes


def _at_own_scale(shapes: Shapes, sheet: Sheet, rules: Rules) -> Work[Packing]:
    effort = EFFORTS.get(rules.effort)
    if packing := (yield from fewest_tiles(shapes, sheet, rules.rotate, effort)):
        return packing
    where = f"{MOST_TILES} tiles of " if rules.udim else ""
    fault = f"At this density the islands do not fit in {where}{sheet.width} x {sheet.height}"
    width, height = (1 << side.bit_length() for side in sheet[:2])
    while max(width, height) <= LARGEST_TEXTURE:
        larger = sheet._replace(width=width, height=height)
        if (yield from fewest_tiles(shapes, larger, rules.rotate, effort)):
            raise TexelStackError(f"{fault}. They fit in {width} x {height}")
        width, height = 2 * width, 2 * height
    raise TexelStackError(f"{fault}, nor in any texture. Use a lower density")


def _placed(pieces: _Pieces, packing: Packing) -> list[Layout]:
    width, height = pieces.layouts[0].size
    row, column = np.divmod(packing.tile, _TILES_ACROSS)
    shift = (packing.shift + as_points(column * float(width), row * float(height)))[pieces.shape]
    factor = pieces.factor * packing.scale * packing.turn[pieces.shape]
    moves = zip(pieces.layouts, _by_layout(pieces, factor), _by_layout(pieces, shift), strict=True)
    return [
        layout.moved(turn, shift).with_traits(Trait(0), Trait.TILING)
        for layout, turn, shift in moves
    ]


def _by_layout(pieces: _Pieces, per_island: Floats) -> list[Floats]:
    return np.split(per_island, np.cumsum([each.islands.count for each in pieces.layouts])[:-1])
