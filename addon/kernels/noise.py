"""Noise in space. It is hashed from the lattice, so it is the same on every machine."""

from collections.abc import Callable
from itertools import product

import numpy as np

from .arrays import Array, Floats, dot3

Noise = Callable[[Floats, int], Floats]  # of (3, n) points and a seed

_BLOCK = 1 << 14  # points at a time, so that the temporaries stay in the cache
_PRIMES = np.array([[0x8DA6B343], [0xD8163841], [0xCB1AB31F]], np.uint32)
_EDGES = np.array([each for each in product((-1, 0, 1), repeat=3) if np.abs(each).sum() == 2])
# Sixteen gradients, so that four bits choose one. The last four form a tetrahedron.
_GRADIENTS = np.r_[_EDGES, [(1, 1, 0), (-1, 1, 0), (0, -1, 1), (0, -1, -1)]].T.astype(
    "f", order="C"
)


def fractal(noise: Noise, points: Floats, octaves: int, roughness: float, seed: int) -> Floats:
    """The mean of octaves, each twice as fine as the last and `roughness` times as strong."""
    weights = roughness ** np.arange(octaves)
    total = np.zeros(points.shape[1])
    for start in range(0, len(total), _BLOCK):
        block = slice(start, start + _BLOCK)
        for octave, weight in enumerate(weights / weights.sum()):
            total[block] += weight * noise(points[:, block] * 2**octave, seed * 31 + octave)
    return total


def perlin(points: Floats, seed: int) -> Floats:
    """Gradient noise from 0 to 1 (Perlin, Improving Noise, 2002)."""
    cell, within = _lattice(points)
    fade = within**3 * (within * (within * 6 - 15) + 10)
    keys, offsets = (cell, cell + _PRIMES), (within, within - 1)
    values = [
        _slope(
            _hash(keys[i][0] + keys[j][1] + keys[k][2], seed),
            offsets[i][0],
            offsets[j][1],
            offsets[k][2],
        )
        for i, j, k in product((0, 1), repeat=3)
    ]
    for share in fade[::-1]:
        values = [
            low + (high - low) * share for low, high in zip(values[::2], values[1::2], strict=True)
        ]
    return (0.5 + 0.5 * values[0]).clip(0, 1)


def simplex(points: Floats, seed: int) -> Floats:
    """Gradient noise from 0 to 1 on a lattice of tetrahedra, which has no grain along the axes."""
    cell, skewed = _lattice(points + points.sum(axis=0) / 3)
    within = skewed - skewed.sum(axis=0) / 6
    x, y, z = skewed
    rank = np.stack([(x >= y) * 1 + (x >= z), (y > x) * 1 + (y >= z), (z > x) * 1 + (z > y)])
    total = np.zeros(len(x), np.float32)
    for corner in range(4):
        step = rank >= 3 - corner
        offset = within - step + np.float32(corner / 6)
        bits = _hash((cell + step * _PRIMES).sum(axis=0, dtype=np.uint32), seed)
        total += np.square(np.square(np.maximum(0.5 - dot3(offset, offset), 0))) * _slope(
            bits, *offset
        )
    return (0.5 + 38 * total).clip(0, 1)


def worley(points: Floats, seed: int) -> Floats:
    """The distance, up to 1, to the nearest of points strewn one to a cell (Worley 1996)."""
    cell, within = _lattice(points)
    keys, offsets = (cell - _PRIMES, cell, cell + _PRIMES), (within + 1, within, within - 1)
    nearest = np.ones(points.shape[1], np.float32)
    for near in product(range(3), repeat=3):
        bits = _hash(keys[near[0]][0] + keys[near[1]][1] + keys[near[2]][2], seed)
        squared = np.zeros_like(nearest)
        for axis, side in enumerate(near):
            place = (bits >> np.uint32(10 * axis) & np.uint32(1023)).view(np.int32).astype("f")
            squared += np.square(offsets[side][axis] - place * np.float32(1 / 1024))
        np.minimum(nearest, squared, out=nearest)
    return np.sqrt(nearest)


def _lattice(points: Floats) -> tuple[Array, Floats]:
    """Each point's cell, as three terms of its key, and its place in that cell."""
    cell = np.floor(points.clip(-1e15, 1e15))
    return cell.astype(np.int64).astype(np.uint32) * _PRIMES, (points - cell).clip(0, 1).astype("f")


def _hash(key: Array, seed: int) -> Array:
    """32 even bits (the finalizer of MurmurHash3)."""
    bits = key ^ np.uint32(seed * 0x9E3779B9 & 0xFFFFFFFF)
    for shift, factor in ((16, 0x85EBCA6B), (13, 0xC2B2AE35)):
        bits ^= bits >> np.uint32(shift)
        bits *= np.uint32(factor)
    return bits ^ bits >> np.uint32(16)


def _slope(bits: Array, x: Floats, y: Floats, z: Floats) -> Floats:
    choice = (bits >> np.uint32(28)).astype(np.intp)
    return _GRADIENTS[0][choice] * x + _GRADIENTS[1][choice] * y + _GRADIENTS[2][choice] * z
