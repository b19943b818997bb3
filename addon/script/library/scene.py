"""Other objects, and images

Name them in quotes, or through an `object_field` or `image_field`, which also survives renaming.
"""

import numpy as np

from ...errors import TexelStackError, suggestion
from ...kernels import sampling
from ...kernels.arrays import Floats, unit3
from ...kernels.color import shader_values, to_srgb
from ...kernels.exposure import Triangles, ground_below
from ...kernels.outside import LOCATION, ROTATION, Shape
from ..scope import Scope
from ..table import ImageName, ObjectName, Rows, Rows3, ShapeName, entry, finite, given, plain
from ..values import FACE, Vector, constant, vector


@entry(cost=100)
def sample(
    image: ImageName,
    at: Rows = given("uv"),
    filter: sampling.Filter = "bilinear",
    wrap: sampling.Wrap = "repeat",
) -> Floats:
    """The four numbers of an image file at a UV. `filter` is nearest, bilinear or bicubic, and
    `wrap` is repeat or clamp.

    rgba = sample("Grass", uv, "bicubic")
    """
    if len(at) != 2:
        raise TexelStackError(f"`at` must be two numbers, not {len(at)}")
    return sampling.sample(image, finite(at, "at")[0], at[1], filter, wrap)


@entry(LOCATION)
def location(scope: Scope, other: ObjectName = plain("")) -> Vector:
    """Where an object stands; without a name, this one.

    r = distance(position, location("Camera")) / 20
    """
    return constant(*(scope.outside(LOCATION) if other is None else other.matrix[:3, 3]))


@entry(cost=10)
def light_direction(light: ObjectName, at: Rows3 = given("position")) -> Floats:
    """The direction towards a sun, or towards where any other object stands.

    rgb = saturate(dot(normal, light_direction("Light")))
    """
    if light.kind == "SUN":
        return np.broadcast_to(unit3(light.matrix[:3, 2:3]), at.shape)
    return unit3(light.matrix[:3, 3:] - at)


@entry()
def light_color(light: ObjectName) -> Vector:
    """The color of a light, as its picker shows it.

    rgb = light_color("Light")
    """
    return constant(*to_srgb(np.array(light.color)))


@entry(ROTATION, LOCATION, cost=60)
def in_view(scope: Scope, camera: ObjectName) -> Vector:
    """Whether the face reaches into a camera's frustum, hidden or not.
    One just off a corner may count too.

    r = in_view("Camera")
    """
    if camera.view is None:
        raise TexelStackError("`camera` must be a camera")
    topology, point = scope.mesh.topology, scope.offset + scope.outside(LOCATION)[:, None]
    clip = camera.view[:, :3] @ point + camera.view[:, 3:]
    beyond = np.packbits(np.vstack([clip[:3] < -clip[3], clip[:3] > clip[3]]), axis=0)[0]
    return vector(
        FACE, np.bitwise_and.reduceat(beyond[topology.corner_vertex], topology.face_start[:-1]) == 0
    )


@entry(cost=300)
def height_below(ground: ShapeName, at: Rows3 = given("position")) -> Floats:
    """The world height of another object's surface below a point.
    A buried point takes the surface above it, and one off the edge the nearest vertex.

    a = smoothstep(0, 0.5, z - height_below("Terrain"))
    """
    return _below(ground, at, ground.point[2:], "POINT")


@entry(cost=300)
def color_below(ground: ShapeName, at: Rows3 = given("position"), name: str = "") -> Floats:
    """The four numbers of its active color attribute there, or of the named one.

    rgb = color_below("Terrain", base(part)).rgb
    """
    colors = {key: each for key, each in ground.attributes.items() if key != ground.uv}
    found = colors.get(name or ground.color)
    if found is None:
        hint = suggestion(name, colors) or ". Paint it, or use `sample(image, uv_below(...))`"
        raise TexelStackError(f"The ground has no color attribute{f' {name!r}' * bool(name)}{hint}")
    return _below(
        ground, at, np.stack([shader_values(found, each) for each in range(4)]), found.domain
    )


@entry(cost=300)
def uv_below(ground: ShapeName, at: Rows3 = given("position")) -> Floats:
    """Its active UV map there.

    rgba = sample("Grass", uv_below("Terrain"))
    """
    if ground.uv not in ground.attributes:
        raise TexelStackError("The ground has no UV map")
    return _below(ground, at, ground.attributes[ground.uv].values.T, "CORNER")


def _below(ground: Shape, at: Floats, rows: Floats, domain: str) -> Floats:
    triangle, shares = ground_below(
        finite(at, "at").clip(-1e12, 1e12), Triangles(ground.point, ground.vertices)
    )
    elements = (ground.vertices if domain == "POINT" else ground.corners)[:, triangle]
    return (rows[:, elements] * shares).sum(axis=1)
