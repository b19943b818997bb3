"""Positions and normals

World positions are in meters.
"""

import numpy as np

from ...kernels.arrays import (
    TINY,
    Floats,
    group_max,
    group_means,
    group_min,
    unit3,
)
from ...kernels.geometry import normal_matrix, transformed
from ...kernels.mesh import INSTANCE_ORIGIN, NORMAL, Read
from ...kernels.outside import LOCATION, ROTATION
from ..scope import Groups, Scope
from ..table import entry, given
from ..values import (
    CORNER,
    FACE,
    POINT,
    Field,
    Vector,
    common_domain,
    constant,
    vector,
)
from .groups import maximum, mean, minimum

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


def corner_normals(scope: Scope, linear: Floats) -> Floats:
    """(3, corners) shading normals of the mesh under a 3x3 matrix."""
    return unit3(transformed(normal_matrix(linear), scope.mesh.attributes[NORMAL].values))


def _across(scope: Scope, point: Vector, per: Groups) -> Vector:
    ends = zip(point, minimum(scope, point, per), maximum(scope, point, per), strict=True)
    aligned = [scope.aligned(fields) for fields in ends]
    # Rounding must not turn the thickness of a flat, turned sheet into a gradient.
    flat = 1e-6 * np.max([high - low for _, (_, low, high) in aligned], axis=0)
    return tuple(
        Field(domain, np.where(high - low > flat, (value - low) / (high - low + TINY), 0))
        for domain, (value, low, high) in aligned
    )
