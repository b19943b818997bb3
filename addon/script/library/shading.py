"""Blending and vectors"""

from collections.abc import Callable
from typing import Literal

import numpy as np

from ...errors import TexelStackError
from ...kernels.arrays import TINY, Floats, cross3
from ..table import Each, Rows, Rows3, entry, plain


@entry()
def mix(first: Each, second: Each, share: Each) -> Floats:
    """From the first value at 0 to the second at 1.

    rgb = mix((0.3, 0.2, 0.1), (1, 1, 1), bounds.z)
    """
    return first * (1 - share) + second * share


@entry()
def clamp(value: Each, low: Each = plain(0), high: Each = plain(1)) -> Floats:
    """The value, kept from `low` to `high`.

    r = clamp(z, 0.2, 0.8)
    """
    return np.minimum(np.maximum(value, low), high)


@entry()
def step(edge: Each, value: Each) -> Floats:
    """0 below the edge, and 1 from there on.

    r = step(0.5, normal.z)
    """
    return value >= edge


@entry(cost=8)
def smoothstep(start: Each, end: Each, value: Each) -> Floats:
    """A smooth rise from 0 at `start` to 1 at `end`.

    r = smoothstep(0, 2, z)
    """
    share = _share(value, start, end).clip(0, 1)
    return share * share * (3 - 2 * share)


@entry(cost=8)
def remap(
    value: Each, start: Each, end: Each, low: Each = plain(0), high: Each = plain(1)
) -> Floats:
    """From `low` at `start` to `high` at `end`, and no further.

    r = remap(z, -1, 1, 0.2, 1)
    """
    return mix(low, high, _share(value, start, end).clip(0, 1))


@entry(cost=30)
def ramp(value: Each, *stops: Each) -> Floats:
    """A gradient through stops, each a position and then a number or a color.

    rgb = ramp(bounds.z, 0, (0, 0.3, 0), 0.7, (0.5, 0.4, 0.3), 1, (1, 1, 1))
    """
    if len(stops) % 2 or len(stops) < 4:
        raise TexelStackError("`ramp` needs two or more stops, each a position and then a value")
    places, result = stops[::2], stops[1]
    for start, end, color in zip(places, places[1:], stops[3::2], strict=False):
        if (end < start).any():
            raise TexelStackError("The stops of `ramp` must be in rising order")
        result = mix(result, color, _share(value, start, end).clip(0, 1))
    return result


@entry(cost=15)
def ease(
    value: Each,
    curve: Literal["sine", "quad", "cubic", "quart", "expo", "circle"] = "cubic",
    ends: Literal["in", "out", "both"] = "both",
) -> Floats:
    """A value from 0 to 1, slowed at its start (`in`), at its end (`out`) or at both.

    r = ease(bounds.z, "quad", "in")
    """
    curves: dict[str, Callable[[Floats], Floats]] = {
        "sine": lambda t: 1 - np.cos(t * np.pi / 2),
        "quad": lambda t: t**2,
        "cubic": lambda t: t**3,
        "quart": lambda t: t**4,
        "expo": lambda t: (2 ** (10 * t) - 1) / 1023,
        "circle": lambda t: 1 - np.sqrt(1 - t**2),
    }
    rise, share = curves[curve], value.clip(0, 1)
    if ends != "both":
        return rise(share) if ends == "in" else 1 - rise(1 - share)
    half = rise(1 - np.abs(2 * share - 1)) / 2
    return np.where(share < 0.5, half, 1 - half)


@entry(cost=6)
def dot(first: Rows, second: Rows) -> Floats:
    """The dot product.

    r = dot(normal, (0, 0.6, 0.8))
    """
    if len(first) != len(second):
        raise TexelStackError(f"The vectors have {len(first)} and {len(second)} numbers")
    return (first * second).sum(axis=0)


@entry(cost=10)
def cross(first: Rows3, second: Rows3) -> Floats:
    """The cross product.

    rgb = 0.5 + cross(normal, (0, 0, 1)) / 2
    """
    return cross3(first, second)


@entry(cost=6)
def length(vector: Rows) -> Floats:
    """The length of a vector.

    r = length(local.xy)
    """
    return np.sqrt(dot(vector, vector))


@entry(cost=10)
def distance(first: Rows, second: Rows) -> Floats:
    """The distance between two points.

    r = distance(position, center(part))
    """
    if len(first) != len(second):
        raise TexelStackError(f"The points have {len(first)} and {len(second)} numbers")
    return length(first - second)


@entry(cost=10)
def normalize(vector: Rows) -> Floats:
    """The vector at length 1. Zero stays zero.

    rgb = 0.5 + normalize(local) / 2
    """
    return vector / (length(vector) + TINY)


def _share(value: Floats, start: Floats, end: Floats) -> Floats:
    """How far from `start` to `end` the value is. If they are equal, it is a step."""
    span = end - start
    return (
        (value - start) / span
        if span.all()
        else np.where(span == 0, value >= start, (value - start) / span)
    )
