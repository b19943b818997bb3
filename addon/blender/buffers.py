"""Copying meshes to and from arrays.

`foreach_get` and `foreach_set` copy raw memory only for attributes, and only with the exact
dtype. Any other way in is tens to hundreds of times slower.
"""

from collections.abc import Iterable
from typing import Any, NamedTuple

import bpy
import numpy as np

from ..kernels.arrays import Array, Floats
from ..kernels.mesh import DEFAULT_UV_MAP, MATERIAL, SEAM, SHARP, Attribute
from ..kernels.topology import Topology
from ..stack.source import Source

POSITION = "position"
_PIN_PREFIX = ".pn."


class _Format(NamedTuple):
    field: str
    dtype: type
    width: int


_FORMATS = {
    "BOOLEAN": _Format("value", np.bool_, 1),
    "INT8": _Format("value", np.int8, 1),
    "INT": _Format("value", np.int32, 1),
    "INT32_2D": _Format("value", np.int32, 2),
    "FLOAT": _Format("value", np.float32, 1),
    "FLOAT2": _Format("vector", np.float32, 2),
    "FLOAT_VECTOR": _Format("vector", np.float32, 3),
    "FLOAT_COLOR": _Format("color", np.float32, 4),
    "BYTE_COLOR": _Format("color", np.float32, 4),
    "QUATERNION": _Format("value", np.float32, 4),
    "FLOAT4X4": _Format("value", np.float32, 16),
}


def linear_of(obj: bpy.types.Object, scene: bpy.types.Scene) -> Floats:
    """The 3x3 matrix from an object's space to world space in meters."""
    return np.array(obj.matrix_world.to_3x3()) * scene.unit_settings.scale_length


def material_names(obj: bpy.types.Object, mesh: bpy.types.Mesh | None) -> tuple[str, ...]:
    """The material in each of a mesh's slots, as the object shows it."""
    materials = dict(enumerate(mesh.materials if mesh else ()))
    for index, slot in enumerate(obj.material_slots):
        if slot.link == "OBJECT":
            materials[index] = slot.material
    slots = (materials.get(index) for index in range(max(materials, default=-1) + 1))
    return tuple(material.name if material else "" for material in slots)


def active_uv_name(mesh: bpy.types.Mesh | None) -> str:
    """The map that steps use by default. Meshes made by nodes may have maps but no active one."""
    if mesh is None or not mesh.uv_layers:
        return DEFAULT_UV_MAP
    return (mesh.uv_layers.active or mesh.uv_layers[0]).name


def read_source(mesh: bpy.types.Mesh | None, names: Iterable[str], active_uv: str) -> Source:
    """A mesh with the named attributes, and those that steps always read."""
    if mesh is None:
        none = np.zeros(0, np.int32)
        topology = Topology(
            none, none, np.zeros(1, np.int32), none.reshape(0, 2), none.reshape(0, 3)
        )
        return Source(topology, np.zeros((0, 3), np.float32), {}, {}, active_uv)
    attributes, pins = {}, {}
    for name in (SEAM, SHARP, MATERIAL, *names):
        if found := read_attribute(mesh, name):
            attributes[name] = found
        if (pinned := read_attribute(mesh, _PIN_PREFIX + name)) and pinned.values.any():
            pins[name] = pinned.values
    position = _builtin(mesh, POSITION, "FLOAT_VECTOR")
    return Source(
        read_topology(mesh), position, attributes, pins, active_uv, tuple(mesh.uv_layers.keys())
    )


def read_topology(mesh: bpy.types.Mesh) -> Topology:
    """A mesh's connections and its triangulation."""
    corner_vertex = _builtin(mesh, ".corner_vert", "INT")
    faces, corners = len(mesh.polygons), len(corner_vertex)
    if corners == 3 * faces:
        face_start = np.arange(0, corners + 1, 3, dtype=np.int32)
        triangles = np.arange(corners, dtype=np.int32)
    else:
        face_start = np.full(faces + 1, corners, np.int32)
        mesh.polygons.foreach_get("loop_start", face_start[:-1])
        triangles = np.empty(3 * len(mesh.loop_triangles), np.int32)
        mesh.loop_triangles.foreach_get("loops", triangles.view(np.uint32))
    corner_edge, edges = (
        _builtin(mesh, ".corner_edge", "INT"),
        _builtin(mesh, ".edge_verts", "INT32_2D"),
    )
    return Topology(corner_vertex, corner_edge, face_start, edges, triangles.reshape(-1, 3))


def read_attribute(mesh: bpy.types.Mesh, name: str) -> Attribute | None:
    """An attribute of numbers, or None if the mesh has none of that name."""
    found: Any = mesh.attributes.get(name)
    if found is None or found.data_type not in _FORMATS:
        return None
    field, dtype, width = _FORMATS[found.data_type]
    values: Array = np.empty(len(found.data) * width, dtype)
    found.data.foreach_get(field, values)
    values.flags.writeable = False
    return Attribute(
        found.domain, found.data_type, values if width == 1 else values.reshape(-1, width)
    )


def write_attribute(mesh: bpy.types.Mesh, name: str, attribute: Attribute) -> None:
    """Add an attribute, or replace the one of that name."""
    found: Any = mesh.attributes.get(name)
    if found is not None and (found.domain, found.data_type) != attribute[:2]:
        mesh.attributes.remove(found)
        found = None
    if found is None:
        found = mesh.attributes.new(name, attribute.kind, attribute.domain)  # type: ignore[arg-type]
    field, dtype, _ = _FORMATS[attribute.kind]
    found.data.foreach_set(field, np.ascontiguousarray(attribute.values, dtype).ravel())


def remove_attribute(mesh: bpy.types.Mesh, name: str) -> None:
    """Remove an attribute if it is there."""
    if (found := mesh.attributes.get(name)) is not None:
        mesh.attributes.remove(found)


def write_source(mesh: bpy.types.Mesh, source: Source, same_topology: bool) -> set[str]:
    """Make a mesh hold `source`, and give the names of the attributes that it then has."""
    topology = source.topology
    attributes = {
        POSITION: Attribute("POINT", "FLOAT_VECTOR", source.position),
        **source.attributes,
    }
    attributes |= {
        _PIN_PREFIX + name: Attribute("CORNER", "BOOLEAN", pins)
        for name, pins in source.pins.items()
    }
    structure = {
        ".edge_verts": Attribute("EDGE", "INT32_2D", topology.edge_vertices),
        ".corner_vert": Attribute("CORNER", "INT", topology.corner_vertex),
        ".corner_edge": Attribute("CORNER", "INT", topology.corner_edge),
    }
    if not same_topology:
        mesh.clear_geometry()
        mesh.vertices.add(len(source.position))
        mesh.edges.add(len(topology.edge_vertices))
        mesh.loops.add(len(topology.corner_vertex))
        mesh.polygons.add(topology.face_count)
        mesh.polygons.foreach_set("loop_start", topology.face_start[:-1])
    for name, attribute in (attributes if same_topology else structure | attributes).items():
        if len(attribute.values):
            write_attribute(mesh, name, attribute)
    return {*structure, *attributes}


def _builtin(mesh: bpy.types.Mesh, name: str, kind: str) -> Array:
    """A mesh without elements on a domain lacks even the required attributes there."""
    found = read_attribute(mesh, name)
    _, dtype, width = _FORMATS[kind]
    return found.values if found else np.zeros((0, width) if width > 1 else 0, dtype)
