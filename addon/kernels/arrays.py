"""Array types, and the sort-and-group primitives that stand in for loops."""

import hashlib
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

# The aliases tell the reader what an array holds. numpy's stubs lose dtypes in arithmetic,
# so they do not constrain it.
Array = NDArray[Any]
Floats = NDArray[Any]
Indices = NDArray[Any]
Mask = NDArray[Any]
Points = NDArray[Any]  # points of the plane as complex numbers, u + iv
Hashes = NDArray[Any]  # uint64

TINY = 1e-300  # added to a divisor that may be zero
_BLOCK = 8192


def keep_freed_memory() -> None:
    """Spare the page faults of large temporary arrays, which take a third of our time on Linux.

    Until glibc has freed one block this large, it hands every freed array back to the system
    (M_MMAP_THRESHOLD in mallopt(3)). No page of the block is touched.
    """
    np.empty(31 << 20, np.uint8)


def blockwise(compute: Callable[..., Array], *arrays: Array) -> Array:
    """An elementwise function of some arrays, on a few thousand of their last axis at a time.

    Its intermediate arrays then stay in the cache and need no fresh memory, which takes less
    than half the time on large meshes.
    """
    count = arrays[0].shape[-1]
    if count <= 2 * _BLOCK:
        return compute(*arrays)
    for start in range(0, count, _BLOCK):
        part = compute(*(each[..., start : start + _BLOCK] for each in arrays))
        if not start:
            whole = np.empty((*part.shape[:-1], count), part.dtype)
        whole[..., start : start + _BLOCK] = part
    return whole


def starts(counts: Indices) -> Indices:
    """Where each of several consecutive runs begins."""
    return np.cumsum(counts) - counts


def spread(counts: Indices) -> tuple[Indices, Indices]:
    """Repeat each index `counts` times, and number the repeats from zero."""
    owner = np.repeat(np.arange(len(counts)), counts)
    return owner, np.arange(len(owner)) - starts(counts)[owner]


def ranges(first: Indices, counts: Indices) -> Indices:
    """The ranges `first[i]:first[i] + counts[i]`, one after another."""
    return np.repeat(first - starts(counts), counts) + np.arange(counts.sum())


def marked(indices: Indices, count: int) -> Mask:
    """A (count,) mask that is true at `indices`."""
    mask = np.zeros(count, bool)
    mask[indices] = True
    return mask


def renumber(labels: Indices, count: int) -> tuple[Indices, int]:
    """Close the gaps in labels below `count`, keeping their order."""
    rank = np.cumsum(marked(labels, count))
    return rank[labels] - 1, int(rank[-1]) if count else 0


def inverse(order: Indices) -> Indices:
    """The permutation that undoes `order`."""
    rank = np.empty_like(order)
    rank[order] = np.arange(len(order))
    return rank


def order_by(group: Indices, count: int) -> Indices:
    """A stable sort by group. numpy uses a radix sort only for 16-bit keys."""
    return np.argsort(group.astype(np.uint16) if count <= 1 << 16 else group, kind="stable")


def group_sum(group: Indices, values: Array, count: int) -> Array:
    """Sum real or complex values into (count,) groups."""
    if np.iscomplexobj(values):
        return as_points(*(np.bincount(group, part, count) for part in (values.real, values.imag)))
    return np.bincount(group, values, count)


def group_means(group: Indices, rows: Floats, count: int) -> Floats:
    """The (rows, count) means of (rows, n) values; zero for an empty group."""
    members = np.bincount(group, minlength=count).clip(1)
    return np.stack([np.bincount(group, row, count) / members for row in rows])


def group_max(group: Indices, values: Array, count: int, empty: float = -np.inf) -> Array:
    """The largest value in each of (count,) groups."""
    largest = np.full(count, empty, values.dtype)
    np.maximum.at(largest, group, values)
    return largest


def group_min(group: Indices, values: Array, count: int) -> Floats:
    """The smallest value in each of (count,) groups."""
    smallest = np.full(count, np.inf, values.dtype)
    np.minimum.at(smallest, group, values)
    return smallest


def group_first(group: Indices, count: int) -> Indices:
    """The first member of each group, or -1."""
    first = np.full(count, len(group))
    np.minimum.at(first, group, np.arange(len(group)))
    return np.where(first < len(group), first, -1)


def group_argmax(group: Indices, values: Floats, count: int) -> Indices:
    """The first member with the largest value in each group, or -1."""
    winners = np.flatnonzero(values == group_max(group, values, count)[group])
    return np.append(winners, -1)[group_first(group[winners], count)]


def group_bounds(group: Indices, points: Points, count: int) -> tuple[Points, Points]:
    """The lower left and upper right corner of each group's bounding box."""
    x, y = points.real, points.imag
    return (
        as_points(group_min(group, x, count), group_min(group, y, count)),
        as_points(group_max(group, x, count), group_max(group, y, count)),
    )


def as_points(x: Floats, y: Floats) -> Points:
    """Plane points from their coordinates."""
    points = np.empty(x.shape, complex)
    points.real, points.imag = x, y
    return points


def cross(a: Points, b: Points) -> Floats:
    """Twice the signed area that two plane vectors span."""
    return a.real * b.imag - a.imag * b.real


def squared(points: Points) -> Floats:
    """Squared lengths of plane vectors."""
    return points.real**2 + points.imag**2


def unit(points: Points) -> Points:
    """Plane vectors at length one; zero becomes 1."""
    length = np.abs(points)
    return np.where(length > 0, points * (1 / (length + TINY)), 1)


def dot3(a: Floats, b: Floats) -> Floats:
    """Dot products of (3, ...) vectors."""
    total = a[0] * b[0]
    total += a[1] * b[1]
    total += a[2] * b[2]
    return total


def cross3(a: Floats, b: Floats) -> Floats:
    """Cross products of (3, ...) vectors."""
    return np.array(
        [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
    )


def unit3(vectors: Floats) -> Floats:
    """(3, ...) vectors at length one; zero stays zero."""
    return vectors / (np.sqrt(dot3(vectors, vectors)) + TINY)


def mix(values: Array) -> Hashes:
    """Scramble integers into 64 even bits (the finalizer of SplitMix64)."""
    bits = values.astype(np.uint64) + np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        bits ^= bits >> np.uint64(shift)
        bits *= np.uint64(factor)
    return bits ^ (bits >> np.uint64(31))


def mix_floats(columns: Floats) -> Hashes:
    """One hash for each column of a (rows, n) float array; the two zeros are equal."""
    bits = np.zeros(columns.shape[1], np.uint64)
    for row in columns:
        bits = mix(bits ^ (row.astype(np.float64) + 0.0).view(np.uint64))
    return bits


def chance(values: Indices) -> Floats:
    """A repeatable number from 0 to 1 for each integer."""
    return (mix(values) >> np.uint64(11)).view(np.int64) * 2.0**-53


def digest(*parts: object) -> str:
    """A content key for arrays and for values with a faithful repr."""
    sha = hashlib.sha1(usedforsecurity=False)
    for part in parts:
        if isinstance(part, np.ndarray):
            sha.update(repr(part.shape).encode())
            sha.update(np.ascontiguousarray(part).data)
        else:
            sha.update(repr(part).encode())
    return sha.hexdigest()
