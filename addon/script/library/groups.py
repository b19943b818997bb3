"""Ids and groups

`per` takes an id, its name in quotes, or any number that is equal within each group.
"""

import re
import zlib
from collections.abc import Callable

import numpy as np

from ...kernels.arrays import (
    Floats,
    Indices,
    group_max,
    group_min,
    group_sum,
)
from ...kernels.mesh import INSTANCE, Read
from ...kernels.outside import NAME
from ..scope import Groups, Scope
from ..table import entry, given
from ..values import (
    CONSTANT,
    CORNER,
    FACE,
    POINT,
    Field,
    Vector,
    common_domain,
    constant,
    vector,
)


def _list_id(name: str, domain: str) -> None:
    def numbered(scope: Scope) -> Vector:
        return _ids(domain, np.arange(scope.size(domain)), scope.size(domain))

    numbered.__doc__ = f"The id of the {name}, from 0.\n\nr = random({name})"
    entry(name=name)(numbered)


for _id in (("corner", CORNER), ("vertex", POINT), ("face", FACE)):
    _list_id(*_id)


@entry(Read("", CORNER), cost=200)
def island(scope: Scope) -> Vector:
    """The id of the island in the step's UV map.

    r = random(island)
    """
    islands = scope.layout().islands
    return _ids(FACE, islands.corner_island[scope.mesh.topology.face_start[:-1]], islands.count)


@entry(cost=50)
def part(scope: Scope) -> Vector:
    """The id of the loose part.

    r = random(part)
    """
    return _ids(POINT, *scope.neighbors.parts)


@entry(Read(INSTANCE, POINT))
def instance(scope: Scope) -> Vector:
    """The id of the node instance, from 1. It is 0 on all that reaches the stack realized.

    r = random(instance)
    """
    found = scope.mesh.attributes.get(INSTANCE)
    return _ids(POINT, found.values, int(found.values.max()) + 1) if found else whole()


@entry(NAME)
def object_(scope: Scope) -> Vector:
    """A number from the object's name. `Rock.001` has one more than `Rock`.

    r = random(object)
    """
    return constant(object_number(scope))


@entry()
def whole() -> Vector:
    """The id of the whole mesh, which is 0.

    r = z / maximum(abs(z), whole)
    """
    return _ids(CONSTANT, np.zeros(1), 1)


@entry(cost=15)
def minimum(scope: Scope, value: Vector, per: Groups = given("whole")) -> Vector:
    """The least value in each group.

    r = z - minimum(z, part)
    """
    return _reduced(scope, value, per, group_min)


@entry(cost=15)
def maximum(scope: Scope, value: Vector, per: Groups = given("whole")) -> Vector:
    """The greatest value in each group.

    r = maximum(v, island)
    """
    return _reduced(scope, value, per, group_max)


@entry(cost=15)
def mean(scope: Scope, value: Vector, per: Groups = given("whole")) -> Vector:
    """The mean of each group, over its vertices, faces or corners.

    rgb = mean(rgb, face)
    """
    return _reduced(
        scope,
        value,
        per,
        lambda group, each, size: group_sum(group, each, size) / np.bincount(group, minlength=size),
    )


def _ids(domain: str, index: Indices, count: int) -> Vector:
    """Whole numbers below `count`."""
    return (Field(domain, index.astype(float), count),)


def object_number(scope: Scope) -> int:
    """See `object_`."""
    stem, copy = re.findall(r"^(.*?)(?:\.(\d{1,9}))?\Z", scope.outside(NAME), re.DOTALL)[0]
    return zlib.crc32(stem.encode()) + int(copy or 0)


def _reduced(
    scope: Scope, value: Vector, per: Groups, reduce: Callable[[Indices, Floats, int], Floats]
) -> Vector:
    result: Vector = ()
    for field in value:
        domain = common_domain([field, Field(per.domain, per.member)])
        group = scope.group_of(per, domain)
        filled = np.bincount(group, minlength=per.size) > 0
        result += vector(
            per.domain,
            np.where(filled, reduce(group, scope.on(field, domain), per.size), 0)[per.member],
        )
    return result
