"""The surface"""

from collections.abc import Callable
from typing import Annotated

import numpy as np

from ...errors import TexelStackError
from ...kernels import exposure
from ...kernels.arrays import Floats, digest
from ...kernels.audit import Audit
from ...kernels.density import densities
from ...kernels.exposure import Probes, Triangles
from ...kernels.mesh import NORMAL, Read
from ...kernels.outside import LOCATION
from ..scope import Scope
from ..table import ShapeName, entry, plain
from ..values import CORNER, FACE, POINT, Field, Vector, vector
from .positions import NORMALS, corner_normals

Distance = Annotated[float, (1e-6, 1e9)]
RAY_CASTERS = ("occlusion", "thickness")
_RAYS = 2000  # what casting them counts as, in passes over the mesh


@entry(cost=80)
def curvature(scope: Scope) -> Vector:
    """1 over the radius of the surface in meters: positive on ridges, and negative in hollows.

    r = 0.5 + curvature / 20
    """
    return vector(POINT, scope.neighbors.curvature())


@entry(NORMALS, cost=_RAYS)
def occlusion(scope: Scope, distance: Distance = 1, blocker: ShapeName = plain("")) -> Vector:
    """Ambient occlusion within a distance: 1 in the open and 0 where hidden.
    Another object can block rays too.

    a = occlusion(distance=0.5)
    """
    geometry = scope.mesh.geometry
    scene = Triangles(geometry.point, geometry.topology.side_vertex)
    if blocker is not None:
        to_own = geometry.stretch @ np.linalg.pinv(scope.mesh.linear)
        point = to_own @ (blocker.point - scope.outside(LOCATION)[:, None])
        scene = scene.joined(Triangles(point, blocker.vertices))
    return _cast(scope, exposure.openness, scene, distance)


@entry(NORMALS, cost=_RAYS)
def thickness(scope: Scope, distance: Distance = 1) -> Vector:
    """Meters to the far side of the mesh, up to a distance.

    r = 1 - thickness(0.5) / 0.5
    """
    geometry = scope.mesh.geometry
    return _cast(
        scope,
        exposure.thickness,
        Triangles(geometry.point, geometry.topology.side_vertex),
        distance,
    )


@entry(cost=40)
def blur(scope: Scope, value: Vector, steps: Annotated[int, (0, 1000)] = 1) -> Vector:
    """The value, smoothed over neighboring vertices.

    rgb = blur(rgb, 5)
    """
    if not steps:
        return value
    scope.spend(2 * steps * len(value))
    return tuple(
        Field(POINT, scope.neighbors.blurred(scope.on(each, POINT), steps)) for each in value
    )


@entry(cost=800)
def distance_from(scope: Scope, source: Field) -> Vector:
    """Meters along the surface from where `source` is above one half.
    Parts that it misses get the greatest distance found.

    r = distance_from(attribute("Group")) / 2
    """
    corners = scope.on(source, CORNER) > 0.5
    if not corners.any():
        raise TexelStackError(
            "`source` is nowhere above one half, so there is nothing to measure from"
        )
    distance = scope.neighbors.distance_from(scope.mesh.topology.corner_vertex[corners])
    return vector(POINT, np.minimum(distance, distance[np.isfinite(distance)].max()))


@entry(Read("", CORNER), cost=40)
def texel_density(scope: Scope) -> Vector:
    """Pixels per meter on the face, in the step's UV map.

    r = texel_density / 1024
    """
    audit = Audit(scope.layout())
    return vector(FACE, densities(audit.face_texels, audit.face_surface))


def _cast(
    scope: Scope,
    measure: Callable[[Probes, Triangles, float, int], Floats],
    scene: Triangles,
    distance: float,
) -> Vector:
    def measured() -> Floats:
        geometry = scope.mesh.geometry
        probes = Probes.of(geometry, corner_normals(scope, geometry.stretch))
        return measure(probes, scene, distance, scope.lines)[probes.corner_probe]

    normals = scope.mesh.attributes[NORMAL].values
    key = digest(measure.__name__, scope.mesh.topology.key, *scene, normals, distance, scope.lines)
    return vector(CORNER, scope.remembered(key, measured))
