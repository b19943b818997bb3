"""Positions, attributes and ids

World positions are in meters. `per` takes an id, its name in quotes, or any number that is equal
within each group.
"""

import re
import zlib
from collections.abc import Callable

import numpy as np

from ...errors import TexelStackError, suggestion
from ...kernels.arrays import (
    TINY,
    Floats,
    Indices,
    group_max,
    group_means,
    group_min,
    group_sum,
    unit3,
)
from ...kernels.color import COLOR_KINDS, shader_values
from ...kernels.geometry import normal_matrix, transformed
from ...kernels.mesh import ANY, INSTANCE, INSTANCE_ORIGIN, NORMAL, SELECTED, Attribute, Read
from ...kernels.outside import LOCATION, NAME, ROTATION
from ..scope import Groups, Scope
from ..table import AttributeName, entry, given
from ..values import (
    CONSTANT,
    CORNER,
    FACE,
    POINT,
    WIDEST,
    Field,
    Vector,
    common_domain,
    constant,
    vector,
)

NORMALS = Read(NORMAL, CORNER)


@entry(ROTATION, LOCATION, cost=15)
def position(scope: Scope) -> Vector:
    """The position in the world.

    rgb = fract(position)
    """
    return vector(POINT, scope.offset + scope.outside(LOCATION)[:, None])


def _list_axis(axis: int) -> None:
    def along(scope: Scope) -> Vector:
        return vector(POINT, scope.offset[axis] + scope.outside(LOCATION)[axis])

    along.__doc__ = f"The same as `position.{'xyz'[axis]}`.\n\ng = {'xyz'[axis]} / 4"
    entry(ROTATION, LOCATION, name="xyz"[axis])(along)


for _axis in range(3):
    _list_axis(_axis)


@entry()
def local(scope: Scope) -> Vector:
    """The position in the object's own space.

    r = local.z
    """
    return vector(POINT, np.ascontiguousarray(scope.mesh.geometry.position.T, float))


@entry(ROTATION, cost=40)
def bounds(scope: Scope, per: Groups = given("whole")) -> Vector:
    """The position along the world's axes, from 0 to 1 across each group's bounding box.

    r = bounds(part).z
    """
    return _across(scope, vector(POINT, scope.offset), per)


@entry(cost=40)
def local_bounds(scope: Scope, per: Groups = given("whole")) -> Vector:
    """The same along the object's own axes.

    rgb = local_bounds
    """
    return _across(scope, local(scope), per)


@entry(NORMALS, ROTATION, cost=20)
def normal(scope: Scope) -> Vector:
    """The shading normal in the world, with sharp edges and custom normals.

    g = saturate(normal.z)
    """
    return vector(CORNER, corner_normals(scope, scope.mesh.linear))


@entry(NORMALS, cost=20)
def local_normal(scope: Scope) -> Vector:
    """The same in the object's own space.

    rgb = 0.5 + local_normal / 2
    """
    return vector(CORNER, corner_normals(scope, np.eye(3)))


@entry(ROTATION, cost=30)
def face_normal(scope: Scope) -> Vector:
    """The normal of the face in the world, however it is shaded.

    r = face_normal.z > 0.7
    """
    return vector(FACE, scope.mesh.in_space(True).normal)


@entry(cost=10)
def attribute(scope: Scope, name: AttributeName) -> Vector:
    """An attribute, a UV map or a vertex group. Colors are read as the shader gets them.

    r = attribute("Group")
    """
    found = scope.mesh.attributes.get(name)
    if found is None:
        hint = suggestion(name, scope.mesh.names)
        raise TexelStackError(f'There is no attribute or vertex group "{name}".{hint}'.rstrip("."))
    return attribute_fields(scope, found)


@entry()
def material(scope: Scope, name: str = "") -> Vector:
    """The number of the material slot or, given a name, whether the face has that material.

    r = material / 255
    """
    return vector(FACE, scope.mesh.material_faces(name) if name else scope.mesh.material_index())


@entry(Read(SELECTED, ANY))
def selected(scope: Scope) -> Vector:
    """Whether the vertex is selected. Only for the one-shot operators: no stack depends on it.

    a = selected
    """
    if SELECTED not in scope.mesh.attributes:
        raise TexelStackError(
            'A stack never depends on the selection. Use a vertex group, as in `attribute("Group")`'
        )
    return vector(POINT, scope.mesh.attributes[SELECTED].values)


def _list_id(name: str, domain: str) -> None:
    def numbered(scope: Scope) -> Vector:
        return ids(domain, np.arange(scope.size(domain)), scope.size(domain))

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
    return ids(FACE, islands.corner_island[scope.mesh.topology.face_start[:-1]], islands.count)


@entry(cost=50)
def part(scope: Scope) -> Vector:
    """The id of the loose part.

    r = random(part)
    """
    return ids(POINT, *scope.neighbors.parts)


@entry(Read(INSTANCE, POINT))
def instance(scope: Scope) -> Vector:
    """The id of the node instance, from 1. It is 0 on all that reaches the stack realized.

    r = random(instance)
    """
    found = scope.mesh.attributes.get(INSTANCE)
    return ids(POINT, found.values, int(found.values.max()) + 1) if found else whole()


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
    return ids(CONSTANT, np.zeros(1), 1)


@entry(ROTATION, LOCATION, cost=30)
def center(scope: Scope, per: Groups = given("whole")) -> Vector:
    """The mean position of each group in the world.

    rgb = perlin(center(face))
    """
    return mean(scope, position(scope), per)


@entry(ROTATION, LOCATION, cost=60)
def base(scope: Scope, per: Groups = given("whole")) -> Vector:
    """The middle of the foot of each group in the world: a pivot for grass.

    r = distance(position, base(part))
    """
    x, y, z = position(scope)
    domain = common_domain([z, Field(per.domain, per.member)])
    group, height = scope.group_of(per, domain), scope.on(z, domain)
    low, high = group_min(group, height, per.size), group_max(group, height, per.size)
    foot = height <= (low + 0.02 * (high - low))[group]
    middle = group_means(
        group[foot], np.stack([scope.on(x, domain)[foot], scope.on(y, domain)[foot]]), per.size
    )
    return vector(
        per.domain, np.vstack([middle, np.where(np.isfinite(low), low, 0)])[:, per.member]
    )


@entry(ROTATION, LOCATION, Read(INSTANCE_ORIGIN, POINT), cost=15)
def origin(scope: Scope) -> Vector:
    """The origin of the node instance, or else of the object, in the world.

    r = distance(position, origin)
    """
    found, location = scope.mesh.attributes.get(INSTANCE_ORIGIN), scope.outside(LOCATION)
    if found is None:
        return constant(*location)
    return vector(POINT, transformed(scope.mesh.linear, found.values) + location[:, None])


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


def ids(domain: str, index: Indices, count: int) -> Vector:
    """Whole numbers below `count`."""
    return (Field(domain, index.astype(float), count),)


def object_number(scope: Scope) -> int:
    """See `object_`."""
    stem, copy = re.findall(r"^(.*?)(?:\.(\d{1,9}))?\Z", scope.outside(NAME), re.DOTALL)[0]
    return zlib.crc32(stem.encode()) + int(copy or 0)


def corner_normals(scope: Scope, linear: Floats) -> Floats:
    """(3, corners) shading normals of the mesh under a 3x3 matrix."""
    return unit3(transformed(normal_matrix(linear), scope.mesh.attributes[NORMAL].values))


def attribute_fields(scope: Scope, found: Attribute) -> Vector:
    """An attribute as a value. One on edges comes to the vertices as its greatest there."""
    if found.kind in COLOR_KINDS:
        rows = np.stack([shader_values(found, channel) for channel in range(4)])
    else:
        rows = np.ascontiguousarray(np.atleast_2d(found.values.T)[:WIDEST], float)
    if found.domain != "EDGE":
        return vector(found.domain, rows)
    ends = scope.mesh.topology.edge_vertices.T.ravel()
    rows = np.stack([group_max(ends, np.tile(row, 2), scope.size(POINT)) for row in rows])
    return vector(POINT, np.where(rows == -np.inf, 0, rows))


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


def _across(scope: Scope, point: Vector, per: Groups) -> Vector:
    ends = zip(point, minimum(scope, point, per), maximum(scope, point, per), strict=True)
    aligned = [scope.aligned(fields) for fields in ends]
    # Rounding must not turn the thickness of a flat, turned sheet into a gradient.
    flat = 1e-6 * np.max([high - low for _, (_, low, high) in aligned], axis=0)
    return tuple(
        Field(domain, np.where(high - low > flat, (value - low) / (high - low + TINY), 0))
        for domain, (value, low, high) in aligned
    )
