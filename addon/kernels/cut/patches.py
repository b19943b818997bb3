"""Small, nearly flat patches: the pieces from which charts are built."""

import numpy as np

from ..arrays import TINY, Floats, Indices, dot3, group_argmax
from ..graph import components, regular_components
from ..surface import Surface

_COPLANAR = np.cos(2e-4)
_ALIKE = np.cos(np.radians(13))  # between the normals of two patches that may join
_FLAT = 0.988  # a patch grows while its mean normal is at least this long
_SNUG = 0.2  # keeps patches from running along a bent pipe, where they could not be sewn around it
_ROUNDS = 7


def patches(surface: Surface) -> Indices:
    """The patch of each triangle. In each round every patch joins its best neighbor."""
    sides = surface.inner_edges
    near, far = surface.across(sides)
    cosine = dot3(surface.face_normal.take(near, axis=1), surface.face_normal.take(far, axis=1))
    face, faces = surface.faces
    level = cosine > _COPLANAR
    merged, count = components(face[near[level]], face[far[level]], faces)
    patch = merged[face]

    smooth = np.flatnonzero(~level & (cosine > _ALIKE))
    a: Indices = patch[near[smooth]]
    b: Indices = patch[far[smooth]]
    shared: Floats = surface.length.ravel()[sides[smooth]] * (
        1 + 0.002 * surface.jitter_at(sides[smooth])
    )
    if surface.avoid is not None:
        shared *= 1 + 10 * surface.avoid.ravel()[sides[smooth]]
    sums = np.vstack([surface.normal, np.sqrt(dot3(surface.normal, surface.normal))])
    sums = np.stack([np.bincount(patch, row, count) for row in sums])
    renamed: Indices = np.arange(count)

    for _ in range(_ROUNDS):
        apart = a != b
        pairs, pair = np.unique(
            np.minimum(a, b)[apart] * count + np.maximum(a, b)[apart], return_inverse=True
        )
        a, b, shared = pairs // count, pairs % count, np.bincount(pair, shared[apart])
        length = np.sqrt(dot3(sums, sums)) + TINY
        normal, growing = sums[:3] / length, length > _FLAT * sums[3]
        cosine = dot3(normal.take(a, axis=1), normal.take(b, axis=1))
        # Long shared borders and small neighbors keep patches round.
        snug = shared / np.sqrt(sums[3, a] + sums[3, b] + TINY)
        fit = np.flatnonzero((cosine > _ALIKE) & growing[a] & growing[b] & (snug > _SNUG))
        if not len(fit):
            break
        score = np.tile(snug[fit] * (cosine[fit] - _ALIKE), 2)
        best = group_argmax(np.r_[a[fit], b[fit]], score, count)
        partner = np.where(best < 0, np.arange(count), np.r_[b[fit], a[fit]][best])
        merged, count = regular_components(partner[None])
        a, b, renamed = merged[a], merged[b], merged[renamed]
        sums = np.stack([np.bincount(merged, row, count) for row in sums])
    return renamed[patch]
