"""Texel density: the square root of texture area in pixels over surface area in meters."""

from dataclasses import replace

import numpy as np

from .arrays import Floats, Points, as_points
from .layout import Layout, Trait


def areas(layout: Layout) -> tuple[float, float]:
    """The area of the layout's faces in square pixels, and in square meters."""
    inside = layout.faces[layout.geometry.topology.triangle_face]
    texels, surface = np.abs(layout.signed_area), layout.geometry.triangle_area
    return float(texels.sum(where=inside)), float(surface.sum(where=inside))


def densities(texels: Floats, surface: Floats) -> Floats:
    """Pixels per meter from areas; zero where there is no surface."""
    return np.sqrt(texels / np.where(surface > 0, surface, np.inf))


def island_densities(layout: Layout) -> Floats:
    """Pixels per meter for each island; zero for one that lacks either area."""
    texels = layout.islands.sums(np.abs(layout.signed_area))
    surface = layout.islands.sums(layout.geometry.triangle_area)
    return densities(texels, surface)


def scaled_whole(layout: Layout, factor: float, anchor: complex) -> Layout:
    """The layout scaled about a point."""
    scaled = layout.with_points(layout.points * factor + anchor * (1 - factor))
    return replace(scaled, known=layout.known)


def scaled_islands(layout: Layout, target: float, whole: float, anchor: complex) -> Layout:
    """The layout scaled by `whole` about a point, then each island to a density about its
    center."""
    own = island_densities(layout)
    factor = np.divide(target, own, out=np.full_like(own, whole), where=own > 0)
    low, high = layout.bounds()
    return layout.moved(factor, (low + high) / 2 * (whole - factor) + anchor * (1 - whole))


def near_origin(layout: Layout) -> Layout:
    """Move by whole tiles towards the origin, where half floats still resolve single texels.

    Aligned islands tile, so each moves on its own. Any other layout moves as one, and only if
    it is clear of the first tile.
    """
    if layout.has(Trait.TILING).all():
        low, high = layout.bounds()
        return layout.moved(np.ones(len(low)), -_whole_tiles((low + high) / 2, layout.size))
    inside = layout.corners
    points = layout.points[inside]
    x = np.clip([layout.size[0] / 2], points.real.min(), points.real.max())
    y = np.clip([layout.size[1] / 2], points.imag.min(), points.imag.max())
    shift = _whole_tiles(as_points(x, y), layout.size)
    return replace(layout, points=layout.points - shift * inside) if shift.any() else layout


def _whole_tiles(points: Points, size: tuple[int, int]) -> Points:
    width, height = size
    return as_points(points.real // width * width, points.imag // height * height)
