"""Finding the largest scale at which shapes fit, or the fewest tiles at their own scale."""

from typing import NamedTuple

import numpy as np

from ..work import Work, within
from .boxes import BoxPacker
from .nest import Care, Nester
from .shapes import Packing, Shapes, Sheet


class Effort(NamedTuple):
    """A budget, counted in work and not in seconds, so that every machine gets one result."""

    care: Care
    work: float
    tries: int
    misses: int  # in a row, that end the search


# "fast" packs boxes only.
EFFORTS = {
    "good": Effort(Care(rows=1024, shapes=350, angles=2, large=0.015, patience=6), 18e6, 12, 4),
    "best": Effort(Care(rows=2048, shapes=1500, angles=4, large=0.003, patience=16), 170e6, 90, 30),
}


def filling(shapes: Shapes, sheet: Sheet, share: float) -> float:
    """The scale at which shapes, grown by half the margin, cover a share of the sheet."""
    return _filling(shapes.area.sum(), shapes.perimeter.sum() / 2, shapes.count, sheet, share)


def largest_boxes(shapes: Shapes, sheet: Sheet, may_turn: bool) -> Packing | None:
    """The largest packing of bounding boxes found, or None if even the margins do not fit."""
    size = shapes.size
    width, height = sheet.width - sheet.margin, sheet.height - sheet.margin
    if may_turn:
        width, height = max(width, height), min(width, height)
    by_area = _filling(
        (size.real * size.imag).sum(), (size.real + size.imag).sum(), len(size), sheet, 1
    )
    if min(width, height, by_area) <= 0:
        return None
    high = min(by_area, 1 / max(size.real.max() / width, size.imag.max() / height)) * (1 - 1e-9)
    packer = BoxPacker(shapes, may_turn)
    best, step = packer.pack(high, sheet), 0.04
    while step < 1e3 and (best is None or high > best.scale * 1.004):
        scale = (best.scale + high) / 2 if best else high / (1 + step)
        if found := packer.pack(scale, sheet):
            best = found
        else:
            high, step = scale, step * (1 if best else 2)
    return best


def largest_shapes(
    shapes: Shapes, sheet: Sheet, rotate: str, effort: Effort, floor: float, hopeful: bool = True
) -> Work[Packing | None]:
    """The largest packing of true shapes found, or None if none is above the scale `floor`.

    Whether shapes fit is partly luck, so this is no bisection: a failure lowers the aim by what
    was left over, and a success raises it by the room that was spare. Unless `hopeful`, the
    search starts at the floor.
    """
    reach = np.hypot(*sheet[:2]) if rotate == "any" else max(sheet[:2])
    longest = np.maximum(shapes.size.real, shapes.size.imag).max()
    ceiling = failed = min(filling(shapes, sheet, 0.985), (reach - sheet.margin) / longest)
    if ceiling <= floor * 1.003:
        return None
    boxiness = shapes.area.sum() / max((shapes.size.real * shapes.size.imag).sum(), 1e-300)
    likely = np.clip(filling(shapes, sheet, 0.57 + 0.4 * boxiness), floor * 1.01, floor * 1.35)
    scale = float(min(likely if hopeful else floor * 1.003, (floor + 3 * ceiling) / 4))
    nester = Nester(shapes, sheet, rotate, effort.care, scale)

    best, spent, seed, misses = None, 0, 0, 0
    for tries in range(effort.tries):
        done = max(spent / effort.work, tries / effort.tries)
        settled = best or seed or not hopeful
        if done >= (1 if settled else 2.5) or (settled and misses >= effort.misses):
            break
        packing, share, work = yield from within(nester.attempt(scale, seed), min(done, 1), 1)
        spent += work
        if packing:
            best, floor, misses = packing, scale, 0
            scale *= max(share**-0.4, 1.02 if failed > scale * 1.02 else 1.008)
            scale = min(scale, (floor + 3 * ceiling) / 4)
        else:
            failed, misses = scale, misses + 1
            scale *= max(share**0.25 * 0.995, 1 - 0.012 * 1.7**misses)
            if scale < floor * 1.004:
                scale, seed = floor * 1.006, seed + 1
    return best


def fewest_tiles(
    shapes: Shapes, sheet: Sheet, rotate: str, effort: Effort | None
) -> Work[Packing | None]:
    """A packing at scale 1 on as few of the sheet's tiles as were found to do, or None."""
    least = int(np.ceil(shapes.area.sum() / (sheet.width * sheet.height)))
    if least > sheet.tiles or sheet.margin >= min(sheet[:2]):
        return None
    best = BoxPacker(shapes, rotate != "none").pack(1, sheet)
    tiles = int(best.tile.max()) if best else sheet.tiles
    if effort is None or tiles < max(least, 1):
        return best
    nester = Nester(shapes, sheet._replace(tiles=tiles), rotate, effort.care, 1)
    for seed in range(3):
        packing, _, _ = yield from within(nester.attempt(1, seed), seed / 3, 1)
        if packing:
            return packing
    return best


def _filling(area: float, half_perimeter: float, count: int, sheet: Sheet, share: float) -> float:
    room = share * sheet.width * sheet.height - count * sheet.margin**2
    rim = sheet.margin * half_perimeter
    if room <= 0:
        return 0
    return float(2 * room / (rim + np.sqrt(rim**2 + 4 * area * room))) if rim or area else np.inf
