"""Dividing an island between chosen triangles."""

import numpy as np

from ..arrays import Indices, Mask, Points, group_argmax, group_first, group_sum, marked, unit
from ..graph import shortest_paths
from ..surface import Surface
from .cost import visibility
from .smooth import smooth_cuts


def split_cuts(surface: Surface, seeds: Indices, smooth: bool) -> Mask:
    """(3, triangles) cuts that give each seed triangle the faces nearest to it.

    Creases are dear to cross, so borders gather on them. Every island of two or more faces is
    divided, even if its seeds share a face.
    """
    (face, faces), (island, count) = surface.faces, surface.islands
    face_island = island[group_first(face, faces)]
    seeded = marked(face[seeds], faces)
    alone = np.bincount(face_island, seeded, count) < 2
    spare = group_argmax(face_island, ~seeded * 1.0, count)
    seeded[spare[alone]] = True

    sides = surface.inner_edges
    near, far = (face[end] for end in surface.across(sides))
    center = surface.point.take(surface.vertex, axis=1).sum(axis=1)
    center = np.stack([np.bincount(face, axis) for axis in center]) / (3 * np.bincount(face))
    step = np.linalg.norm(center.take(near, axis=1) - center.take(far, axis=1), axis=0) + 1e-12
    # Beside a huge flat face the steps over a narrow crease would count for nothing.
    size = np.sqrt(np.bincount(island, np.linalg.norm(surface.normal, axis=0)))[face_island[near]]
    shows = visibility(surface, sides)
    step = step / shows**2 + size * np.maximum(1 - shows, 0) ** 2
    step *= 1 + 0.002 * surface.jitter_at(sides)
    forest = shortest_paths(
        np.r_[near, far], np.r_[far, near], np.r_[step, step], faces, np.flatnonzero(seeded)
    )
    cuts = surface.mask(sides[forest.source[near] != forest.source[far]])
    return smooth_cuts(surface, cuts) if smooth else cuts


def far_ends(surface: Surface, uv: Points) -> Indices:
    """Two triangles for each island, at the ends of its (3, triangles) layout's long axis."""
    island, count = surface.islands
    center = uv.sum(axis=0)
    center = center - (group_sum(island, center, count) / np.bincount(island))[island]
    along = (center * unit(np.sqrt(group_sum(island, center**2, count))).conj()[island]).real
    return np.r_[group_argmax(island, along, count), group_argmax(island, -along, count)]
