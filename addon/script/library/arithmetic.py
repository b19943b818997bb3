"""Arithmetic

These work on each component of a vector. Angles are in radians.
"""

from collections.abc import Callable
from functools import reduce
from typing import Any

import numpy as np

from ...kernels.arrays import Floats
from ..table import Each, entry
from ..values import Vector, constant


def _list_simple(name: str, function: Callable[[Any], Any], description: str, example: str) -> None:
    def simple(value: Each) -> Floats:
        return function(value)

    simple.__doc__ = f"{description}\n\nr = {example}"
    entry(name=name, cost=5)(simple)


for _simple in (
    ("abs", np.abs, "The value without its sign.", "abs(x)"),
    ("sign", np.sign, "-1, 0 or 1.", "sign(x)"),
    ("floor", np.floor, "The next whole number down.", "floor(z * 4) / 4"),
    ("ceil", np.ceil, "The next whole number up.", "ceil(z * 4) / 4"),
    (
        "round",
        lambda x: np.floor(x + 0.5),
        "The nearest whole number. Halves go up.",
        "round(bounds.z)",
    ),
    (
        "fract",
        lambda x: x - np.floor(x),
        "What is left above the next whole number down.",
        "fract(z * 2)",
    ),
    ("saturate", lambda x: x.clip(0, 1), "The value, kept from 0 to 1.", "saturate(z)"),
    ("sqrt", np.sqrt, "The square root.", "sqrt(bounds.z)"),
    ("exp", np.exp, "e to this power.", "exp(-length(local))"),
    ("log", np.log, "The natural logarithm.", "log(1 + bounds.z)"),
    ("log2", np.log2, "The logarithm to base 2.", "log2(1 + bounds.z)"),
    ("sin", np.sin, "The sine.", "sin(pi * bounds.x)"),
    ("cos", np.cos, "The cosine.", "0.5 + cos(z * 10) / 2"),
    ("tan", np.tan, "The tangent.", "tan(bounds.z)"),
    (
        "asin",
        lambda x: np.arcsin(x.clip(-1, 1)),
        "The angle with this sine.",
        "0.5 + asin(normal.z) / pi",
    ),
    (
        "acos",
        lambda x: np.arccos(x.clip(-1, 1)),
        "The angle with this cosine.",
        "acos(normal.z) / pi",
    ),
    ("atan", np.arctan, "The angle with this tangent.", "atan(z)"),
    ("radians", np.radians, "Degrees as radians.", "normal.z > cos(radians(30))"),
    ("degrees", np.degrees, "Radians as degrees.", "degrees(acos(normal.z)) < 30"),
):
    _list_simple(*_simple)


@entry(cost=5)
def atan2(y: Each, x: Each) -> Floats:
    """The angle of the point (x, y), from -pi to pi.

    r = 0.5 + atan2(local.y, local.x) / (2 * pi)
    """
    return np.arctan2(y, x)


@entry(cost=5)
def pow_(value: Each, exponent: Each) -> Floats:
    """The same as `value ** exponent`.

    r = pow(bounds.z, 2)
    """
    return value**exponent


@entry()
def min_(first: Each, second: Each, *more: Each) -> Floats:
    """The least of them.

    a = min(r, g, b)
    """
    return reduce(np.minimum, (first, second, *more))


@entry()
def max_(first: Each, second: Each, *more: Each) -> Floats:
    """The greatest of them.

    r = max(normal.z, 0)
    """
    return reduce(np.maximum, (first, second, *more))


@entry()
def pi() -> Vector:
    """Half a turn.

    a = sin(pi * v)
    """
    return constant(np.pi)
