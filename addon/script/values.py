"""What expressions evaluate to.

A number stays on the smallest domain that it varies over, and is spread to corners only when it
meets one from another. A vector is a tuple of such numbers, so a swizzle copies nothing.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..errors import TexelStackError
from ..kernels.arrays import Array, Floats
from ..kernels.topology import Topology

CONSTANT, POINT, FACE, CORNER = "CONSTANT", "POINT", "FACE", "CORNER"
WIDEST = 4
_LETTERS = ("xyzw", "rgba", "uv")


@dataclass(frozen=True, eq=False)
class Field:
    """One number for each element of a domain. A constant has one element."""

    domain: str
    values: Floats
    count: int | None = None  # for ids, which are whole numbers below it


Vector = tuple[Field, ...]
Value = Vector | str


def constant(*numbers: float) -> Vector:
    """A vector that is the same everywhere."""
    return tuple(Field(CONSTANT, np.array([number], float)) for number in numbers)


def vector(domain: str, rows: Array) -> Vector:
    """From (n,) or (width, n) values."""
    return tuple(Field(domain, row) for row in np.atleast_2d(np.asarray(rows, float)))


def numbers(value: Value) -> Vector:
    """The value, which must not be text."""
    if isinstance(value, str):
        raise TexelStackError(f'A number is needed here, not the text "{value:.40}"')
    return value


def scalar(value: Value) -> Field:
    """The value, which must be one number."""
    first, *others = numbers(value)
    if others:
        raise TexelStackError(f"One number is needed here, not {len(value)}. Pick one, as in `.x`")
    return first


def widened(value: Vector, width: int) -> Vector:
    """A vector of a width. One number stands for all."""
    if len(value) not in (1, width):
        hint = f". Pick some, as in `.{_LETTERS[0][:width]}`" if len(value) > width else ""
        raise TexelStackError(f"{len(value)} numbers do not fit {width}{hint}")
    return value * (width // len(value))


def swizzle(letters: str, width: int) -> list[int]:
    """The components that letters such as `xy` or `bgr` name."""
    for alphabet in _LETTERS:
        if 0 < len(letters) <= WIDEST and set(letters) <= set(alphabet[:width]):
            return [alphabet.index(letter) for letter in letters]
    known = " or ".join(f"`{alphabet[:width]}`" for alphabet in _LETTERS[:2])
    raise TexelStackError(f"This value has no `{letters:.20}`. Use letters of {known}")


def common_domain(fields: Sequence[Field]) -> str:
    """The smallest domain that holds them all."""
    domains = {field.domain for field in fields} - {CONSTANT}
    return CORNER if len(domains) > 1 else next(iter(domains), CONSTANT)


def spread(field: Field, domain: str, topology: Topology) -> Floats:
    """A field's values on its own domain or on corners. A constant is left to broadcast."""
    if field.domain in (domain, CONSTANT):
        return field.values
    return field.values.take(
        topology.corner_vertex if field.domain == POINT else topology.corner_face, axis=0
    )
