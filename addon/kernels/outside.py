"""What a step may ask for from beyond its own mesh."""

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

from .arrays import Floats, Indices


class Want(NamedTuple):
    """Something that a step depends on. The first four kinds are of its own object."""

    kind: Literal["rotation", "location", "name", "textures", "object", "shape", "image"]
    name: str = ""


ROTATION, LOCATION, NAME = Want("rotation"), Want("location"), Want("name")
TEXTURES = Want("textures")  # the size of the image of each material that has one


class Found(NamedTuple):
    """The answer to a Want."""

    key: str  # a digest of the content
    value: Any = None
    fault: str = ""  # why there is no value


class Placement(NamedTuple):
    """Where an object stands, and what it adds as a light or a camera."""

    matrix: Floats  # (4, 4) from its own space to world space in meters
    kind: str  # Blender's type of the light or, for all else, of the object
    color: tuple[float, ...] = (1.0, 1.0, 1.0)  # linear
    view: Floats | None = None  # (4, 4) from world space to a camera's clip space


class Shape(NamedTuple):
    """Another object's faces in world space."""

    point: Floats  # (3, vertices)
    vertices: Indices  # (3, triangles)
    corners: Indices  # (3, triangles)
    attributes: Mapping[str, Any]  # its active UV map and all its colors, each an Attribute
    uv: str
    color: str
