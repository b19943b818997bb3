"""From seams to a layout: flatten every part, and set the islands side by side."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from .arrays import Array, Floats, Indices, Mask, marked, mix, mix_floats, order_by, renumber
from .flatten.pins import held_by_pins
from .flatten.valid import Flattening, flatten
from .layout import Islands, Layout
from .pack.orient import box_turns
from .pack.rows import side_by_side
from .pack.shapes import Shapes
from .pack.stacks import overlapping
from .pool import Pooled
from .reuse import PartCache
from .surface import Surface
from .topology import following, next_side


class Unwrapped(NamedTuple):
    """A layout, and what it took."""

    layout: Layout
    cuts: Mask  # (edges,) those cut beyond the seams
    loosened: int = 0  # islands that their pins would fold
    parted: int = 0  # islands that have the pins of another


def unwrap(
    layout: Layout,
    seams: Mask,
    pins: Mask | None,
    wanted: Flattening,
    cache: PartCache,
    part_copies: bool,
) -> Pooled[Unwrapped]:
    """Unwrap the layout's faces at one scale, into the texture unless pins place them elsewhere."""
    geometry, topology = layout.geometry, layout.geometry.topology
    if pins is not None:
        seams = seams | _pinned_seams(layout, pins)
    parts = cache.parts(geometry, layout.faces, seams)
    surface = replace(parts.surface, point=geometry.point)
    uv, border, leader = yield from cache.results(parts, surface, wanted, _boxed)
    island, count = _islands(surface, leader)

    corner = topology.side_corner.take(parts.triangles, axis=1)
    sides = np.flatnonzero(border)
    outline = corner.ravel()[np.stack([sides, next_side(sides, surface.size)])]
    triangle_island = np.full(len(topology.triangle_face), count)
    triangle_island[parts.triangles] = island
    islands = Islands.of(geometry, triangle_island, count, outline)
    points = layout.points.copy()
    points[corner] = uv
    flat = replace(layout, points=points, known=replace(islands, boxed=True))

    added = sides[surface.twin.ravel()[sides] >= 0]
    cuts = marked(topology.corner_edge[corner.ravel()[added]], len(seams))
    if pins is None or not pins[corner].any():
        return Unwrapped(_arranged(flat), cuts)

    held = marked(islands.corner_island[pins], count + 1)[:-1]
    chosen = np.flatnonzero(held[island])
    corner = corner[:, chosen]
    natural = np.sqrt(0.5 * np.prod(layout.size) / geometry.triangle_area[parts.triangles].sum())
    placed, failed, scale = held_by_pins(
        surface.cut(border).subset(chosen),
        uv[:, chosen],
        pins[corner],
        layout.points[corner],
        natural,
    )
    points[corner] = placed
    held[held] = ~failed
    if not held.any():
        return Unwrapped(_arranged(flat), cuts, len(failed))
    copies = _copies(flat, held, pins) if part_copies else np.zeros(count, bool)
    beside = _beside_pinned(flat, held & ~copies, np.where(held, 1, scale))
    return Unwrapped(beside, cuts, int(failed.sum()), int(copies.sum()))


def _islands(surface: Surface, leader: Indices) -> tuple[Indices, int]:
    """Number islands from `Flat.leader`, on a surface whose triangles come part by part."""
    return renumber(leader + np.arange(surface.size) - surface.salt, surface.size)


def _boxed(surface: Surface, wanted: Flattening) -> tuple[Array, Array, Array]:
    """`flatten`, with each island turned to its smallest box."""
    uv, border, leader = flatten(surface, wanted)
    island, count = _islands(surface, leader)
    sides = np.flatnonzero(border)
    sides = sides[order_by(island[sides % surface.size], count)]
    start, end = uv.ravel()[sides], uv.ravel()[next_side(sides, surface.size)]
    return uv * box_turns(start, end, island[sides % surface.size], count)[island], border, leader


def _arranged(layout: Layout) -> Layout:
    (low, high), (width, height) = layout.bounds(), layout.size
    place = side_by_side(high - low, width / height)
    far = place + high - low
    scale = min(width / far.real.max(), height / far.imag.max())
    return layout.moved(np.full(len(low), scale), (place - low) * scale, boxed=True)


def _copies(layout: Layout, held: Mask, pins: Mask) -> Mask:
    """The held islands that have the very pins of an earlier one, and lie on it."""
    islands, chosen = layout.islands, np.flatnonzero(held)
    start, end = layout.points[islands.outline]
    stack, _ = overlapping(Shapes(start, end, islands.outline_island, islands.count).take(chosen))
    pinned, key = layout.points[pins], np.zeros(islands.count + 1, np.uint64)
    np.add.at(key, islands.corner_island[pins], mix_floats(np.stack([pinned.real, pinned.imag])))
    _, first = np.unique(key[chosen] + mix(stack), return_index=True)
    return held & ~marked(chosen[first], islands.count)


def _beside_pinned(layout: Layout, held: Mask, scale: Floats) -> Layout:
    """Scale each island, leave the held ones, and set the others to their right."""
    low, high = (each * scale for each in layout.bounds())
    shift = np.zeros(len(low), complex)
    if not held.all():
        start = high.real[held].max() + 0.01 * layout.size[0] + 1j * low.imag[held].min()
        shift[~held] = start + side_by_side((high - low)[~held], 1) - low[~held]
    return layout.moved(scale, shift)


def _pinned_seams(layout: Layout, pins: Mask) -> Mask:
    """(edges,) those that must open because they are pinned to two places."""
    topology, twin = layout.geometry.topology, layout.geometry.twin
    own: Indices = topology.side_corner
    other = following(own).ravel()[twin]
    apart = (twin >= 0) & pins[own] & pins[other] & (layout.points[own] != layout.points[other])
    return marked(topology.side_edge[apart], len(topology.edge_vertices))
